// The kernels that a Residual may choose from.
#pragma once

#include <algorithm>
#include <vector>

#include <heddle/flow/detail/faces.hpp>
#include <heddle/flow/detail/tiles.hpp>
#include <heddle/flow/problem.hpp>

namespace heddle::flow {

/// On a CPU: tiles in the cache, with this many cells along i at once; 0 fills a vector.
template <int Lanes = 0, simd::InstructionSet Isa = simd::Native>
struct AlongI {
  template <detail::AnyProblem P>
  static constexpr bool supports = detail::on_host<typename P::Space>;

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    using detail::concat;
    using T = typename P::Scalar;
    using V =
        std::conditional_t<Lanes == 1, T, simd::Pack<T, Lanes ? Lanes : simd::width<T, Isa>, Isa>>;
    constexpr int tiles[][2] = {{32, 16}, {64, 8}, {32, 8}, {16, 16}, {64, 16}};
    for (const auto& tile : tiles) {
      const int width = std::min(tile[0], problem.shape.cells[0]),
                height = std::min(tile[1], problem.shape.cells[1]);
      const tune::Candidate candidate{
          "ALONG_I", {{"lanes", concat(simd::lanes_of<V>)}, {"tile", concat(width, 'x', height)}}};
      const auto same = [&](const auto& other) { return other.candidate.knobs == candidate.knobs; };
      if (std::ranges::any_of(offers, same)) continue;
      offers.push_back({candidate, [problem, width, height] {
                          return detail::TileKernel<typename P::Space, V, P::highest>(
                              problem.space, problem.order, width, height);
                        }});
    }
  }
};

/// On a GPU: a thread for each face, in blocks of this many; 0 tries several.
template <int Threads = 0>
struct Faces {
  template <detail::AnyProblem P>
  static constexpr bool supports =
      detail::simt::GpuSpace<typename P::Space> && Threads >= 0 && Threads <= 256;

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    using Kernel = detail::FaceKernel<typename P::Space, typename P::Scalar, P::highest, true>;
    for (const int threads : Threads ? std::vector{Threads} : std::vector{128, 64, 256}) {
      offers.push_back({{"FACES", {{"threads", detail::concat(threads)}}}, [problem, threads] {
                          return Kernel(problem.space, problem.job_shape, problem.job_blocks,
                                        threads);
                        }});
    }
  }
};

namespace detail::inline HEDDLE_BUILD {

struct ResidualFamily {
  template <simd::InstructionSet Isa>
  using Tuned = OneOf<AlongI<0, Isa>, Faces<>>;

  template <simd::InstructionSet, AnyProblem P>
  static void offer_reference(const P& problem, Offers<typename P::Scalar>& offers, bool fallback) {
    using Kernel = FaceKernel<typename P::Space, typename P::Scalar, P::highest, false>;
    offers.push_back(
        {{.formulation = "REFERENCE", .preference = -1, .fallback = fallback},
         [problem] { return Kernel(problem.space, problem.job_shape, problem.job_blocks); }});
  }
};

}  // namespace detail::inline HEDDLE_BUILD
}  // namespace heddle::flow
