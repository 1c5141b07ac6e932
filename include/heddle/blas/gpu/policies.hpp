// The policies of Gemm on GPUs.
#pragma once

#include <limits>
#include <string>
#include <type_traits>

#include <heddle/blas/detail/blocking.hpp>
#include <heddle/blas/gpu/kernel.hpp>
#include <heddle/blas/problem.hpp>
#include <heddle/simt/launcher.hpp>

namespace heddle::blas {
namespace detail {

/// An estimate, since none has been timed: a tile reuses what it reads as often as its side is
/// long, and loses by its padding.
inline int tile_preference(const Extents& e, int side, int depth) {
  const auto filled = [](Index size, int unit) {
    return size == 0 ? 1 : static_cast<double>(size) / static_cast<double>(round_up(size, unit));
  };
  return static_cast<int>(100 * side * filled(e.m, side) * filled(e.n, side) * filled(e.k, depth)) +
         depth;
}

template <simt::MatrixInstruction I, int Repeat, experimental::AnyProblem P>
void offer_tile(const char* name, const P& problem,
                experimental::Offers<typename P::Scalar>& offers) {
  using S = typename P::Scalar;
  using K = TileKernel<I, parts<S>, Repeat, P::k>;
  constexpr int side = Repeat * I::m;
  const Extents& e = problem.extents;
  const simt::Launcher<typename P::Space, K> launcher(problem.space, {K::max_threads});
  auto obstacle = launcher.obstacle(1);
  if (ceil_div(e.m, side) * ceil_div(e.n, side) > std::numeric_limits<int>::max()) {
    obstacle = "a matrix has too many tiles";
  }
  experimental::Kernel<S> kernel = [launcher](const Batch<S>& batch) {
    const K body{entries_of(batch.oriented())};
    launcher(body.blocks(), body);
  };
  offers.push_back({{.formulation = name,
                     .knobs = {{"instruction", heddle::detail::concat(I::m, 'x', I::n, 'x', I::k)},
                               {"repeat", std::to_string(Repeat)}},
                     .preference = tile_preference(e, side, I::k),
                     .obstacle = obstacle},
                    [kernel] { return kernel; }});
}

template <ExecutionSpace Space>
inline constexpr simt::Features features_of = {};

template <simt::GpuSpace Space>
inline constexpr simt::Features features_of<Space> = simt::Backend<Space>::features;

}  // namespace detail

/// Any GPU: a thread makes Repeat x Repeat entries of C.
template <int Repeat>
  requires(Repeat >= 1 && Repeat <= 8)
struct Fma {
  template <experimental::AnyProblem P>
  static constexpr bool supports = detail::simt::GpuSpace<typename P::Space>;

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    detail::offer_tile<detail::ScalarFma<typename P::Real>, Repeat>("FMA", problem, offers);
  }
};

/// NVIDIA's tensor cores, in double: a warp makes Repeat x Repeat tiles of 8 x 8.
template <int Repeat>
  requires(Repeat >= 1 && Repeat <= 4)
struct Dmma {
  template <experimental::AnyProblem P>
  static constexpr bool supports =
      detail::features_of<typename P::Space>.tensor_cores && sizeof(typename P::Real) == 8;

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    detail::offer_tile<detail::simt::cuda::Dmma8x8x4, Repeat>("DMMA", problem, offers);
  }
};

/// AMD's matrix cores: a wavefront makes Repeat x Repeat tiles with a Side of 16. With a Side of 4,
/// which needs double, it makes four such sets, of one matrix or several.
template <int Repeat, int Side = 16>
  requires(Repeat >= 1 && Repeat <= 4 && (Side == 4 || Side == 16))
struct Mfma {
  template <experimental::AnyProblem P>
  static constexpr bool supports = detail::features_of<typename P::Space>.matrix_cores &&
                                   (Side == 16 || sizeof(typename P::Real) == 8);

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    namespace hip = detail::simt::hip;
    using I = std::conditional_t<Side == 4, hip::Mfma4x4x4, hip::Mfma16x16x4<typename P::Real>>;
    detail::offer_tile<I, Repeat>("MFMA", problem, offers);
  }
};

namespace detail {
using GpuPolicies = OneOf<Fma<1>, Fma<2>, Fma<4>, Dmma<1>, Dmma<2>, Dmma<4>, Mfma<1, 4>, Mfma<2, 4>,
                          Mfma<1>, Mfma<2>>;
}

}  // namespace heddle::blas
