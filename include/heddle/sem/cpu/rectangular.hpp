// Helmholtz on rectangular elements with a constant h1. G is then diagonal and separable, so
//   out = W (h1 sum_a (G[a, a] / W) Ma u + h2 J u),   M = diag(w)^-1 D' diag(w) D,
// which takes three contractions in place of six.
#pragma once

#include <vector>

#include <heddle/sem/cpu/policies.hpp>

namespace heddle::sem::detail {

/// Its "gradient" is Mr u, Ms u and Mt u.
template <int N>
struct RectangularForm {
  static constexpr Signature signature{.name = HelmholtzForm<N>::signature.name,
                                       .gradients = N,
                                       .inputs = 2,
                                       .results = N,
                                       .coefficients = true,
                                       .stiffness = true,
                                       .second_derivatives = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto g = [&](int a) { return p.element_value(affine_value::stiffness + a); };
    HEDDLE_UNROLL
    for (int n = 0; n < N; ++n) {
      const auto sum = p.weighted_coefficient(0) * dot({{g(0), g(1), g(2)}}, p.gradient(n));
      p.set_result(n, p.operands().with_mass
                          ? mul_add(p.coefficient(1) * metric.mass(), p.value(n), sum)
                          : sum);
    }
  }
};

/// A part of Auto, since other elements and a field h1 need another kernel.
template <simd::InstructionSet Isa = simd::Native>
struct Rectangular {
  template <AnyProblem P>
  static constexpr bool supports =
      on_host<typename P::Space> && P::fixed_lx != tune::dynamic &&
      P::Kinds::allows(GeometryKind::affine) &&
      std::same_as<typename P::Form, HelmholtzForm<P::Form::signature.gradients>>;

  template <AnyProblem P>
  static void offer(const P& problem, Offers<typename P::Scalar>& offers) {
    using T = typename P::Scalar;
    using F = RectangularForm<P::Form::signature.gradients>;
    using V = simd::Pack<T, simd::width<T, Isa>, Isa>;
    constexpr bool across = P::fixed_lx < 8;
    if (!problem.rectangular) return;
    const std::size_t first = offers.size();
    offer_simd<Isa, across>(
        problem.space, problem.basis, problem.grid, F::signature,
        stages_for<T, Isa, P::fixed_lx, across ? V::size : 1, true, Parity::even>(),
        pointwise_stages<F, Affine, V, across>(), Prefetch::tuned, "", 8, offers);
    for (KernelFactory<T>& offer : std::span(offers).subspan(first)) {
      offer.candidate.formulation = "RECTANGULAR";
      offer.accepts = [](const Operands<T>& all) {
        return all.rectangular && !all.pointwise[0].data;
      };
      offer.others = "calls with a field h1";
    }
  }
};

}  // namespace heddle::sem::detail
