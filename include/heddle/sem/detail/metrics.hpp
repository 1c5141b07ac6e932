// The geometric factors at a point, for each kind of geometry. With C[a, m] = J d(r_a)/d(x_m):
//   mass()              B = W J
//   inverse_jacobian()  1 / J
//   cofactor(a, m)      C[a, m]
//   stiffness(a, b)     G[a, b] = (W / J) sum_m C[a, m] C[b, m]
//   diffuse(du)         h1 G du
// A kernel pays only for those that its operator asks for.
#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/sem/detail/operands.hpp>
#include <heddle/sem/detail/tensor.hpp>

namespace heddle::sem::detail {

/// A kernel's view of one point, or of a pack of points.
template <class P>
concept Point = Lanes<typename P::Value> && requires(const P& p, int n) {
  p.load(n);                  // the field in a slot
  p.element_value(n);         // of an affine or trilinear geometry
  p.position();               // r, s, t
  p.weight();                 // W
  p.coefficient(n);           // h1 or h2
  p.weighted_coefficient(n);  // W times that
  p.operands();
};

/// The metric of a point whose tangents dx/dr, dx/ds and dx/dt are known.
template <Point P>
struct TangentMetric {
  using V = typename P::Value;
  const P& p;
  Tensor<V> c;
  V jacobian;

  HEDDLE_INLINE TangentMetric(const P& point, const Tensor<V>& t)
      : p(point),
        c{{cross(t[1], t[2]), cross(t[2], t[0]), cross(t[0], t[1])}},
        jacobian(dot(t[0], c[0])) {}

  HEDDLE_INLINE V mass() const { return p.weight() * jacobian; }
  HEDDLE_INLINE V inverse_jacobian() const { return V(1) / jacobian; }
  HEDDLE_INLINE V cofactor(int a, int m) const { return c[a][m]; }
  // The division comes between the two cofactors, since a length's fourth power may not fit.
  HEDDLE_INLINE V stiffness(int a, int b) const {
    return dot(c[a] * (p.weight() / jacobian), c[b]);
  }
  HEDDLE_INLINE Triple<V> diffuse(const Triple<V>& du) const {
    return c.times(c.transposed_times(du) * (p.weighted_coefficient(0) / jacobian));
  }
};

template <GeometryKind Kind, Point P>
struct Metric;

/// How many numbers an element has.
KOKKOS_INLINE_FUNCTION constexpr int element_value_count(GeometryKind kind) {
  return kind == GeometryKind::affine ? 17 : kind == GeometryKind::trilinear ? 21 : 0;
}

/// An element's numbers are the coefficients of r, s, t, rs, rt, st and rst, each for x, y and z.
template <Point P>
struct Metric<GeometryKind::trilinear, P> : TangentMetric<P> {
  using V = typename P::Value;

  HEDDLE_INLINE explicit Metric(const P& point) : TangentMetric<P>(point, tangents(point)) {}

  /// t is applied first, so that those terms leave a loop over a plane.
  HEDDLE_INLINE static Tensor<V> tangents(const P& p) {
    const Triple<V> at = p.position();
    Tensor<V> t;
    HEDDLE_UNROLL
    for (int m = 0; m < 3; ++m) {
      const V rt = p.element_value(12 + m);
      const V st = p.element_value(15 + m);
      const V rst = p.element_value(18 + m);
      const V twist = mul_add(rst, at[2], p.element_value(9 + m));
      t.row[0].at[m] = mul_add(twist, at[1], mul_add(rt, at[2], p.element_value(m)));
      t.row[1].at[m] = mul_add(twist, at[0], mul_add(st, at[2], p.element_value(3 + m)));
      t.row[2].at[m] =
          mul_add(mul_add(rst, at[0], st), at[1], mul_add(rt, at[0], p.element_value(6 + m)));
    }
    return t;
  }
};

/// Where an affine element keeps G / W, J, 1 / J and C.
namespace affine_value {
inline constexpr int stiffness = 0, jacobian = 6, inverse_jacobian = 7, cofactor = 8;
}

template <Point P>
struct Metric<GeometryKind::affine, P> {
  using V = typename P::Value;
  const P& p;

  HEDDLE_INLINE explicit Metric(const P& point) : p(point) {}

  HEDDLE_INLINE V mass() const { return p.weight() * p.element_value(affine_value::jacobian); }
  HEDDLE_INLINE V inverse_jacobian() const {
    return p.element_value(affine_value::inverse_jacobian);
  }
  HEDDLE_INLINE V cofactor(int a, int m) const {
    return p.element_value(affine_value::cofactor + 3 * a + m);
  }
  HEDDLE_INLINE V stiffness(int a, int b) const { return p.weight() * g(slot::symmetric(a, b)); }
  HEDDLE_INLINE Triple<V> diffuse(const Triple<V>& du) const {
    return Tensor<V>::symmetric(g(0), g(1), g(2), g(3), g(4), g(5)).times(du) *
           p.weighted_coefficient(0);
  }

 private:
  HEDDLE_INLINE V g(int n) const { return p.element_value(affine_value::stiffness + n); }
};

template <Point P>
struct Metric<GeometryKind::stored, P> {
  using V = typename P::Value;
  const P& p;

  HEDDLE_INLINE explicit Metric(const P& point) : p(point) {}

  HEDDLE_INLINE V mass() const { return p.load(slot::mass); }
  HEDDLE_INLINE V inverse_jacobian() const { return p.weight() / mass(); }
  HEDDLE_INLINE V cofactor(int a, int m) const {
    const V stored = p.load(slot::cofactor + 3 * a + m);
    return p.operands().stores_derivatives ? stored * (mass() / p.weight()) : stored;
  }
  HEDDLE_INLINE V stiffness(int a, int b) const { return g(slot::symmetric(a, b)); }
  HEDDLE_INLINE Triple<V> diffuse(const Triple<V>& du) const {
    return Tensor<V>::symmetric(g(0), g(1), g(2), g(3), g(4), g(5)).times(du) * p.coefficient(0);
  }

 private:
  HEDDLE_INLINE V g(int n) const { return p.load(slot::stiffness + n); }
};

template <class M>
concept AnyMetric = requires(const M& metric) { metric.cofactor(0, 0); };

/// C[., m]. A GPU thread keeps C in registers, which take only constant indices.
template <AnyMetric M>
HEDDLE_INLINE Triple<typename M::V> cofactor_column(const M& metric, int m) {
  const auto column = [&](int n) HEDDLE_LAMBDA_INLINE {
    return Triple<typename M::V>{
        {metric.cofactor(0, n), metric.cofactor(1, n), metric.cofactor(2, n)}};
  };
  if constexpr (Real<typename M::V>) {
    return m == 0 ? column(0) : m == 1 ? column(1) : column(2);
  } else {
    return column(m);
  }
}

template <AnyMetric M>
HEDDLE_INLINE Tensor<typename M::V> cofactors(const M& metric) {
  Tensor<typename M::V> c;
  HEDDLE_UNROLL
  for (int n = 0; n < 9; ++n) c.row[n / 3].at[n % 3] = metric.cofactor(n / 3, n % 3);
  return c;
}

template <GeometryKind Kind>
using KindConstant = std::integral_constant<GeometryKind, Kind>;

/// Calls f(KindConstant<kind>), compiling only the kinds that the policy allows.
template <GeometryPolicy Allowed, class F>
void with_kind(GeometryKind kind, F&& f) {
  const auto attempt = [&]<GeometryKind Kind>(KindConstant<Kind> constant) {
    if constexpr (Allowed::allows(Kind)) {
      if (kind == Kind) f(constant);
    }
  };
  attempt(KindConstant<GeometryKind::affine>{});
  attempt(KindConstant<GeometryKind::trilinear>{});
  attempt(KindConstant<GeometryKind::stored>{});
}

}  // namespace heddle::sem::detail
