// What each operator does at a point. Every operator has one shape,
//   out = sum_a Da' flux_a + term,  or  out = result,
// where flux, term and result depend on the fields and on their derivatives Da u at the point.
// A formulation supplies the contractions; a form is written once, for a number or a pack.
#pragma once

#include <concepts>
#include <string_view>

#include <heddle/sem/detail/metrics.hpp>
#include <heddle/sem/detail/middle_eigenvalue.hpp>

namespace heddle::sem::detail {

/// What a form reads and writes.
struct Signature {
  std::string_view name;
  int gradients = 0;    ///< fields that are differentiated
  int inputs = 0;       ///< fields that are only read, or h1 and h2 if `coefficients`
  int divergences = 0;  ///< outputs that Da' is applied to
  int results = 0;      ///< outputs that are written point by point
  bool coefficients = false;

  // The stored arrays that it reads, apart from the mass in the h2 term.
  bool mass = false;
  bool stiffness = false;
  bool cofactors = false;
  bool one_axis = false;  ///< of the cofactors, only C[., axis]

  bool diagonal = false;            ///< the entries of Da' are squared
  bool second_derivatives = false;  ///< a CPU's sweeps give those in place of Da

  constexpr int outputs() const { return divergences + results; }
};

template <class F>
concept Form = std::same_as<decltype(F::signature), const Signature>;

template <Point P>
HEDDLE_INLINE Triple<typename P::Value> vector_input(const P& p) {
  return {{p.load(slot::input), p.load(slot::input + 1), p.load(slot::input + 2)}};
}

/// Sets h2 B u for each of N components.
template <int N, Point P, AnyMetric M>
HEDDLE_INLINE void set_mass_terms(const P& p, const M& metric) {
  if (!p.operands().with_mass) return;
  const auto scale = p.coefficient(1) * metric.mass();
  HEDDLE_UNROLL
  for (int n = 0; n < N; ++n) p.set_term(n, scale * p.value(n));
}

/// Row n holds J du_n/dx_m.
template <Point P>
HEDDLE_INLINE auto vector_gradient(const P& p, const Tensor<typename P::Value>& c) {
  return Tensor<typename P::Value>{{c.transposed_times(p.gradient(0)),
                                    c.transposed_times(p.gradient(1)),
                                    c.transposed_times(p.gradient(2))}};
}

template <int N>
struct HelmholtzForm {
  static constexpr Signature signature{.name = N == 1 ? "helmholtz" : "vector-helmholtz",
                                       .gradients = N,
                                       .inputs = 2,
                                       .divergences = N,
                                       .coefficients = true,
                                       .stiffness = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    Triple<typename P::Value> flux[N];
    HEDDLE_UNROLL
    for (int n = 0; n < N; ++n) flux[n] = metric.diffuse(p.gradient(n));
    HEDDLE_UNROLL
    for (int n = 0; n < N; ++n) p.set_flux(n, flux[n]);
    set_mass_terms<N>(p, metric);
  }
};

struct StressForm {
  static constexpr Signature signature{.name = "stress-helmholtz",
                                       .gradients = 3,
                                       .inputs = 2,
                                       .divergences = 3,
                                       .coefficients = true,
                                       .mass = true,
                                       .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    using V = typename P::Value;
    const Tensor<V> c = cofactors(metric);
    const Tensor<V> g = vector_gradient(p, c);
    const V scale = p.weighted_coefficient(0) * metric.inverse_jacobian();
    const auto stress = Tensor<V>::symmetric(
        scale * (g[0][0] + g[0][0]), scale * (g[1][1] + g[1][1]), scale * (g[2][2] + g[2][2]),
        scale * (g[0][1] + g[1][0]), scale * (g[0][2] + g[2][0]), scale * (g[1][2] + g[2][1]));
    HEDDLE_UNROLL
    for (int n = 0; n < 3; ++n) p.set_flux(n, c.times(stress[n]));
    set_mass_terms<3>(p, metric);
  }
};

/// The diagonal of sum_ab Da' h1 K[a, b] Db + h2 B. Scalar Helmholtz has K = G; component n of
/// the stress form has K = G + (W / J) C[., n] C[., n]'.
template <bool Stress>
struct DiagonalForm {
  static constexpr Signature signature{.name = Stress ? "stress-diagonal" : "diagonal",
                                       .inputs = 2,
                                       .divergences = Stress ? 3 : 1,
                                       .coefficients = true,
                                       .mass = Stress,
                                       .stiffness = !Stress,
                                       .cofactors = Stress,
                                       .diagonal = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    using V = typename P::Value;
    const Triple<V> d = p.derivative_diagonal();
    for (int n = 0; n < (Stress ? 3 : 1); ++n) {
      V k[3][3];
      for (int a = 0; a < 3; ++a) {
        for (int b = a; b < 3; ++b) k[a][b] = p.coefficient(0) * factor(p, metric, n, a, b);
      }
      p.set_flux(n, {{k[0][0], k[1][1], k[2][2]}});
      const V mixed = 2 * (d[0] * d[1] * k[0][1] + d[0] * d[2] * k[0][2] + d[1] * d[2] * k[1][2]);
      p.set_term(n, p.operands().with_mass ? mixed + p.coefficient(1) * metric.mass() : mixed);
    }
  }

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static auto factor(const P& p, const M& metric, int n, int a, int b) {
    if constexpr (Stress) {
      const auto c = cofactors(metric);
      return p.weight() * metric.inverse_jacobian() * (dot(c[a], c[b]) + c[a][n] * c[b][n]);
    } else {
      return metric.stiffness(a, b);
    }
  }
};

struct OpgradForm {
  static constexpr Signature signature{
      .name = "opgrad", .gradients = 1, .results = 3, .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto g = cofactors(metric).transposed_times(p.gradient(0)) * p.weight();
    HEDDLE_UNROLL
    for (int m = 0; m < 3; ++m) p.set_result(m, g[m]);
  }
};

struct DudxyzForm {
  static constexpr Signature signature{.name = "dudxyz",
                                       .gradients = 1,
                                       .results = 1,
                                       .mass = true,
                                       .cofactors = true,
                                       .one_axis = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto column = cofactor_column(metric, p.operands().axis);
    p.set_result(0, dot(column, p.gradient(0)) * metric.inverse_jacobian());
  }
};

struct Conv1Form {
  static constexpr Signature signature{
      .name = "conv1", .gradients = 1, .inputs = 3, .results = 1, .mass = true, .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto g = cofactors(metric).transposed_times(p.gradient(0));
    p.set_result(0, dot(vector_input(p), g) * metric.inverse_jacobian());
  }
};

struct CdtpForm {
  static constexpr Signature signature{
      .name = "cdtp", .inputs = 1, .divergences = 1, .cofactors = true, .one_axis = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    p.set_flux(0, cofactor_column(metric, p.operands().axis) * (p.weight() * p.load(slot::input)));
  }
};

/// c_a = W sum_m C[a, m] v_m.
struct ContravariantForm {
  static constexpr Signature signature{
      .name = "contravariant", .inputs = 3, .results = 3, .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto c = cofactors(metric).times(vector_input(p)) * p.weight();
    HEDDLE_UNROLL
    for (int a = 0; a < 3; ++a) p.set_result(a, c[a]);
  }
};

/// sum_a c_a Da u.
struct ConvectForm {
  static constexpr Signature signature{
      .name = "convect-scalar", .gradients = 1, .inputs = 3, .results = 1};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M&) {
    p.set_result(0, dot(vector_input(p), p.gradient(0)));
  }
};

struct CurlForm {
  static constexpr Signature signature{
      .name = "curl", .gradients = 3, .results = 3, .mass = true, .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto g = vector_gradient(p, cofactors(metric));
    const auto scale = metric.inverse_jacobian();
    HEDDLE_UNROLL
    for (int m = 0; m < 3; ++m)
      p.set_result(m, scale * (g[(m + 2) % 3][(m + 1) % 3] - g[(m + 1) % 3][(m + 2) % 3]));
  }
};

struct DivergenceForm {
  static constexpr Signature signature{
      .name = "divergence", .gradients = 3, .results = 1, .mass = true, .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    const auto g = vector_gradient(p, cofactors(metric));
    p.set_result(0, metric.inverse_jacobian() * (g[0][0] + g[1][1] + g[2][2]));
  }
};

/// Half of the entries in a call: with the axis x those on the diagonal, and else xy, xz and yz.
struct StrainRateForm {
  static constexpr Signature signature{
      .name = "strain-rate", .gradients = 3, .results = 3, .mass = true, .cofactors = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    using V = typename P::Value;
    const Tensor<V> g = vector_gradient(p, cofactors(metric));
    const Triple<V> entries =
        p.operands().axis == 0
            ? Triple<V>{{g[0][0], g[1][1], g[2][2]}}
            : Triple<V>{{g[0][1] + g[1][0], g[0][2] + g[2][0], g[1][2] + g[2][1]}} * V(0.5F);
    const V scale = metric.inverse_jacobian();
    HEDDLE_UNROLL
    for (int m = 0; m < 3; ++m) p.set_result(m, scale * entries[m]);
  }
};

struct Lambda2Form {
  static constexpr Signature signature{
      .name = "lambda2", .gradients = 3, .results = 1, .mass = true, .cofactors = true};

  /// S^2 + O^2 is the symmetric half of the gradient's square.
  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    using V = typename P::Value;
    const Tensor<V> raw = vector_gradient(p, cofactors(metric));
    const V scale = scale_of(raw);
    const V inverse = V(1) / scale;
    const Tensor<V> g{{raw[0] * inverse, raw[1] * inverse, raw[2] * inverse}};
    const Tensor<V> q{
        {g.transposed_times(g[0]), g.transposed_times(g[1]), g.transposed_times(g[2])}};
    const V half(0.5F);
    const V middle = middle_eigenvalue(
        Tensor<V>::symmetric(q[0][0], q[1][1], q[2][2], half * (q[0][1] + q[1][0]),
                             half * (q[0][2] + q[2][0]), half * (q[1][2] + q[2][1])));
    const V rate = scale * metric.inverse_jacobian();
    p.set_result(0, middle * rate * rate);
  }
};

struct MassForm {
  static constexpr Signature signature{.name = "mass", .inputs = 1, .results = 1, .mass = true};

  template <Point P, AnyMetric M>
  HEDDLE_INLINE static void apply(const P& p, const M& metric) {
    p.set_result(0, metric.mass() * p.load(slot::input));
  }
};

}  // namespace heddle::sem::detail
