// From a policy to its candidates. Auto's list is here: a back end adds its tags to it.
#pragma once

#include <string>

#include <heddle/sem/cpu/rectangular.hpp>
#include <heddle/sem/detail/reference.hpp>
#include <heddle/sem/gpu/matrix_policies.hpp>

namespace heddle::sem::detail {

/// Whether a policy always has exactly one kernel, so that no search needs to be compiled.
template <Policy Tag>
inline constexpr bool is_single = false;

template <Rows Method, Prefetch Ahead, simd::InstructionSet Isa>
inline constexpr bool is_single<AlongI<Method, Ahead, Isa>> =
    Method != Rows::tuned && Ahead != Prefetch::tuned;

template <Prefetch Ahead, simd::InstructionSet Isa>
inline constexpr bool is_single<Across<Ahead, Isa>> = Ahead != Prefetch::tuned;

/// A policy, at the specialised orders up to Last only.
template <int Last, Policy Tag>
struct UpTo : Tag {
  template <AnyProblem P>
  static constexpr bool supports =
      P::fixed_lx != tune::dynamic && P::fixed_lx <= Last && Tag::template supports<P>;
};

/// A GPU policy, or the reason why it is left out.
template <Policy Tag>
struct OnGpu {
  template <AnyProblem P>
  static constexpr bool supports = simt::GpuSpace<typename P::Space>;

  template <AnyProblem P>
  static void offer([[maybe_unused]] const P& problem, Offers<typename P::Scalar>& offers) {
    if constexpr (constexpr const char* unsupported_reason = Tag::template unsupported_reason<P>();
                  unsupported_reason) {
      offers.push_back(
          {{.formulation = std::string(Tag::name), .unsupported_reason = unsupported_reason}, {}});
    } else {
      Tag::offer(problem, offers);
    }
  }
};

struct OperatorFamily {
  /// Across loses once its elements crowd the second-level cache.
  template <simd::InstructionSet Isa>
  using Tuned =
      OneOf<AlongI<Rows::tuned, Prefetch::tuned, Isa>, UpTo<12, Across<Prefetch::tuned, Isa>>,
            Rectangular<Isa>, OnGpu<OneD<>>, OnGpu<KStep<>>, OnGpu<Dmma<>>, OnGpu<DmmaTma<>>,
            OnGpu<DmmaTmaBatch<>>, OnGpu<Mfma<>>>;

  template <simd::InstructionSet Isa, AnyProblem P>
  static void offer_reference(const P& problem, Offers<typename P::Scalar>& offers, bool) {
    detail::offer_reference<Isa>(problem, offers);
  }
};

}  // namespace heddle::sem::detail
