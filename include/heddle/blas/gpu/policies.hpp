// The policies of Gemm on GPUs.
#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <type_traits>

#include <heddle/blas/gpu/direct.hpp>
#include <heddle/blas/gpu/staged.hpp>
#include <heddle/blas/problem.hpp>
#include <heddle/simt/launcher.hpp>

namespace heddle::blas {
namespace detail {

namespace simt = heddle::experimental::simt;

/// An estimate, since none has been timed: a tile reuses what it reads as often as its side is
/// long, and loses by its padding.
inline int tile_preference(const Extents& e, int side, int depth) {
  const auto filled = [](Index size, int unit) {
    return size == 0 ? 1 : static_cast<double>(size) / static_cast<double>(round_up(size, unit));
  };
  return static_cast<int>(100 * side * filled(e.m, side) * filled(e.n, side) * filled(e.k, depth)) +
         depth;
}

/// K is a kernel with tiles of this side, which is made from a batch.
template <simt::Kernel K, experimental::AnyProblem P>
void offer_gpu(const P& problem, tune::Candidate candidate, int side,
               experimental::Offers<typename P::Scalar>& offers) {
  using S = typename P::Scalar;
  const Extents& e = problem.extents;
  const simt::Launcher<typename P::Space, K> launcher(
      problem.space, K::shape(simt::device_of(problem.space).warp_size));
  candidate.unsupported_reason = launcher.unsupported_reason(1);
  if (ceil_div(e.m, side) * ceil_div(e.n, side) > std::numeric_limits<int>::max())
    candidate.unsupported_reason = "a matrix has too many tiles";
  experimental::Kernel<S> kernel = [launcher](const Batch<S>& batch) {
    const K body{batch.by_entries()};
    launcher(body.blocks(), body);
  };
  offers.push_back({candidate, [kernel] { return kernel; }});
}

template <gpu::Instruction I, int Repeat, experimental::AnyProblem P>
void offer_direct(const char* name, const P& problem,
                  experimental::Offers<typename P::Scalar>& offers) {
  constexpr int side = Repeat * I::m;
  offer_gpu<gpu::DirectGemm<typename P::Scalar, I, Repeat, P::k>>(
      problem,
      {.formulation = name,
       .knobs = {{"instruction", heddle::detail::concat(I::m, 'x', I::n, 'x', I::k)},
                 {"repeat", std::to_string(Repeat)}},
       .preference = tile_preference(problem.extents, side, I::k)},
      side, offers);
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
    detail::offer_direct<detail::gpu::MultiplyAdd<typename P::Real>, Repeat>("FMA", problem,
                                                                             offers);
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
    detail::offer_direct<detail::simt::cuda::Dmma8x8x4, Repeat>("DMMA", problem, offers);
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
    detail::offer_direct<I, Repeat>("MFMA", problem, offers);
  }
};

/// Any GPU: four warps make a tile of 64 x 64 from operands in shared memory, on the matrix
/// instruction that the device has. The solvers multiply with it.
struct Staged {
  template <experimental::AnyProblem P>
  static constexpr bool supports = detail::simt::GpuSpace<typename P::Space>;

  template <experimental::AnyProblem P>
  static void offer(const P& problem, experimental::Offers<typename P::Scalar>& offers) {
    using Kernel = detail::gpu::StagedGemm<typename P::Scalar>;
    using Size = detail::gpu::WarpTile<typename P::Scalar>;
    const Extents& e = problem.extents;
    const int preference =
        std::min(e.m, e.n) < 64 ? 0 : detail::tile_preference(e, Size::rows, Size::depth);
    detail::offer_gpu<Kernel>(problem, {.formulation = "STAGED", .preference = preference},
                              Size::columns, offers);
  }
};

}  // namespace heddle::blas
