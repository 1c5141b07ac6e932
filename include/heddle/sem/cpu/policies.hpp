#pragma once

#include <string>
#include <utility>
#include <vector>

#include <heddle/sem/cpu/simd_kernel.hpp>
#include <heddle/sem/detail/problem.hpp>

namespace heddle::sem {

/// Whether a CPU kernel prefetches. That pays once the fields outgrow the caches.
enum class Prefetch { tuned, off, on };

/// How AlongI differentiates along i, the direction of its own vectors.
enum class Rows { tuned, broadcast, transpose };

namespace detail {

/// Offers a SIMD kernel with and without prefetch, as far as `choice` leaves that open.
template <simd::InstructionSet Isa, bool Across, ExecutionSpace Space, Real T>
void offer_simd(const Space& space, const Basis& basis, Grid grid, const Signature& form,
                const Stages<T>& stages, const PointwiseStages<T>& pointwise, Prefetch choice,
                std::string_view rows, int preference, Offers<T>& offers) {
  for (const bool prefetch : {true, false}) {
    if (choice == (prefetch ? Prefetch::off : Prefetch::on)) continue;
    KernelFactory<T>& offer = offers.emplace_back();
    offer.candidate.formulation = Across ? "ACROSS" : "ALONG_I";
    offer.candidate.preference = preference + (prefetch == (grid.points() > 1 << 15));
    const std::string_view knobs[][2] = {
        {"rows", rows}, {"prefetch", prefetch ? "1" : "0"}, {"isa", Isa::name}};
    for (const auto& [name, value] : knobs) {
      if (!value.empty()) offer.candidate.knobs.push_back({std::string(name), std::string(value)});
    }
    offer.build = [=]() -> Kernel<T> {
      return SimdKernel<Space, T, Isa, Across>(space, basis, form, stages, pointwise, prefetch);
    };
  }
}

}  // namespace detail

/// CPU formulation: one element at a time, with vectors along i. It reads fields as they lie.
template <Rows Method = Rows::tuned, Prefetch Ahead = Prefetch::tuned,
          simd::InstructionSet Isa = simd::Native>
struct AlongI {
  template <detail::AnyProblem P>
  static constexpr bool supports = detail::on_host<typename P::Space>;

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    static_assert(supports<P>, "Heddle: AlongI is a CPU kernel and needs a host execution space");
    if constexpr (Method != Rows::broadcast && P::fixed_lx != tune::dynamic) {
      offer_rows<true>(problem, offers);
    }
    if constexpr (Method != Rows::transpose || P::fixed_lx == tune::dynamic) {
      offer_rows<false>(problem, offers);
    }
  }

 private:
  template <bool Transpose, detail::AnyProblem P>
  static void offer_rows(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    using namespace detail;
    using T = typename P::Scalar;
    using F = typename P::Form;
    constexpr int lx = P::fixed_lx;
    constexpr int width = simd::width<T, Isa>;

    // The smallest planes do not fill the widest vectors.
    PointwiseStages<T> pointwise{};
    if constexpr (lx == tune::dynamic || lx * lx >= width) {
      pointwise = pointwise_stages<F, typename P::Kinds, simd::Pack<T, width, Isa>, false>();
    }
    if constexpr (width > 4 && lx * lx < width) {
      if (problem.grid.lx * problem.grid.lx < width) {
        pointwise = pointwise_stages<F, typename P::Kinds, simd::Pack<T, 4, Isa>, false>();
      }
    }

    const char* const rows = lx == tune::dynamic ? "" : Transpose ? "TRANSPOSE" : "BROADCAST";
    offer_simd<Isa, false>(problem.space, problem.basis, problem.grid, F::signature,
                           stages_for<T, Isa, lx, 1, Transpose>(), pointwise,
                           lx == tune::dynamic ? Prefetch::off : Ahead, rows,
                           Transpose == (lx > 7) ? 4 : 2, offers);
  }
};

/// CPU formulation: an element in each lane. No lane idles at any order, but fields are
/// transposed on the way in and out, and the working set is a vector's width times larger.
template <Prefetch Ahead = Prefetch::tuned, simd::InstructionSet Isa = simd::Native>
struct Across {
  template <detail::AnyProblem P>
  static constexpr bool supports = detail::on_host<typename P::Space>;

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    static_assert(supports<P>, "Heddle: Across is a CPU kernel and needs a host execution space");
    using namespace detail;
    using T = typename P::Scalar;
    using F = typename P::Form;
    using V = simd::Pack<T, simd::width<T, Isa>, Isa>;

    const bool favourite = problem.grid.lx <= (problem.kind == GeometryKind::stored ? 3 : 7);
    offer_simd<Isa, true>(problem.space, problem.basis, problem.grid, F::signature,
                          stages_for<T, Isa, P::fixed_lx, V::size>(),
                          pointwise_stages<F, typename P::Kinds, V, true>(),
                          P::fixed_lx == tune::dynamic ? Prefetch::off : Ahead, "",
                          favourite ? 6 : 0, offers);
  }
};

}  // namespace heddle::sem
