// The formulations for any GPU. A launch shape of 0 is swept.
#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include <heddle/sem/detail/reference.hpp>
#include <heddle/sem/gpu/k_step.hpp>
#include <heddle/sem/gpu/offers.hpp>
#include <heddle/sem/gpu/one_d.hpp>
#include <heddle/sem/settings.hpp>

namespace heddle::sem {
namespace detail {

template <AnyProblem P>
inline constexpr bool is_vector_helmholtz = std::same_as<typename P::Form, HelmholtzForm<3>>;

/// A kernel's bound on its threads rations its registers, so large blocks get a kernel of their
/// own.
template <AnyProblem P, int MaxThreads>
struct KStepKernels {
  template <GeometryKind Kind>
  using For = KStepKernel<typename P::Form, Kind, typename P::Scalar, P::fixed_lx, MaxThreads>;
};

/// One kernel serves every block size, unless it needs more registers than 1024 threads have.
template <AnyProblem P, bool Largest>
struct OneDKernels {
  static constexpr bool coupled = P::Form::signature.gradients > 1;

  template <GeometryKind Kind>
  using For = OneDKernel<typename P::Form, Kind, typename P::Scalar, P::fixed_lx,
                         !Largest && (coupled || Kind == GeometryKind::trilinear) ? 512 : 1024>;
};

}  // namespace detail

/// GPU formulation: lx^2 threads for an element walk through its planes, with `Elements` elements
/// in a block. An order that is not specialised gets the reference kernel.
template <int Elements = 0>
struct KStep {
  static_assert(Elements >= 0, "Heddle: KStep takes a number of elements, or 0 to sweep it");
  static constexpr std::string_view name = "KSTEP";

  template <detail::AnyProblem P>
  static constexpr const char* unsupported_reason() {
    if (P::fixed_lx == tune::dynamic) return "it needs an order that is fixed at compile time";
    if (Elements * P::fixed_lx * P::fixed_lx > 1024) return "it needs over 1024 threads";
    return nullptr;
  }

  template <detail::AnyProblem P>
  static constexpr bool supports =
      detail::simt::GpuSpace<typename P::Space> &&
      (P::fixed_lx == tune::dynamic || unsupported_reason<P>() == nullptr);

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    static_assert(supports<P>,
                  "Heddle: KStep needs a GPU's execution space, and at most 1024 threads for the "
                  "lx^2 columns of its elements");
    if constexpr (P::fixed_lx == tune::dynamic) {
      detail::offer_reference<simd::Native>(problem, offers);
    } else if constexpr (supports<P>) {
      offer_counts(problem, offers);
    }
  }

 private:
  template <detail::AnyProblem P>
  static void offer_counts(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    constexpr int plane = P::fixed_lx * P::fixed_lx;
    constexpr int small = std::max({256, plane, Elements * plane});
    constexpr int usual = std::max(1, 128 / plane);
    std::vector counts{Elements};
    if constexpr (Elements == 0) {
      counts = {1, std::max(2, usual), std::max(3, 256 / plane)};
      const int pinned = read(settings::eb).integer;
      if (pinned > 0 && std::ranges::count(counts, pinned) == 0) counts.push_back(pinned);
    }
    for (const int count : counts) {
      const detail::GpuCandidate candidate{name, "elements", count, count == usual ? 4 : 2};
      if constexpr (Elements == 0 && 3 * plane > small && 2 * plane <= 512) {
        if (count * plane > small) {
          detail::offer_gpu<detail::KStepKernels<P, 512>>(problem, candidate, offers);
          continue;
        }
      }
      detail::offer_gpu<detail::KStepKernels<P, small>>(problem, candidate, offers);
    }
  }
};

/// GPU formulation: a block of `Threads` threads for an element, at any order that fits in shared
/// memory. On vector Helmholtz it means KStep.
template <int Threads = 0>
struct OneD {
  static_assert(Threads == 0 || Threads == 128 || Threads == 256 || Threads == 512 ||
                    Threads == 1024,
                "Heddle: OneD takes 128, 256, 512 or 1024 threads, or 0 to sweep them");
  static constexpr std::string_view name = "1D";

  template <detail::AnyProblem P>
  static constexpr const char* unsupported_reason() {
    return detail::is_vector_helmholtz<P> ? "it has no vector Helmholtz" : nullptr;
  }

  template <detail::AnyProblem P>
  static constexpr bool supports =
      detail::simt::GpuSpace<typename P::Space> &&
      (Threads == 0 || Threads >= P::fixed_lx * P::fixed_lx || detail::is_vector_helmholtz<P>);

  template <detail::AnyProblem P>
  static void offer(const P& problem, detail::Offers<typename P::Scalar>& offers) {
    static_assert(supports<P>,
                  "Heddle: OneD needs a GPU's execution space and lx^2 threads at least");
    if constexpr (supports<P> && detail::is_vector_helmholtz<P>) {
      KStep<>::offer(problem, offers);
    } else if constexpr (supports<P>) {
      if constexpr (Threads == 0 || Threads == 1024) offer_threads<true>(problem, 1024, offers);
      if constexpr (Threads != 1024) {
        for (const int threads : {512, 256, 128}) {
          if (Threads == 0 || Threads == threads) offer_threads<false>(problem, threads, offers);
        }
      }
    }
  }

 private:
  template <bool Largest, detail::AnyProblem P>
  static void offer_threads(const P& problem, int threads,
                            detail::Offers<typename P::Scalar>& offers) {
    const int lx = problem.grid.lx;
    const bool usual = threads == (lx <= 6 ? 128 : lx <= 10 ? 256 : 512);
    detail::GpuCandidate candidate{name, "threads", threads, usual ? 3 : 1};
    if (threads < lx * lx) candidate.unsupported_reason = "it needs lx^2 threads at least";
    detail::offer_gpu<detail::OneDKernels<P, Largest>>(problem, candidate, offers);
  }
};

}  // namespace heddle::sem
