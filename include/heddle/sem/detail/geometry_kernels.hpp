// From nodal coordinates to geometric factors. The operands' differentiated fields are x, y, z.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include <heddle/sem/detail/scalar_point.hpp>

namespace heddle::sem::detail {

/// Calls body(index) for each point of an element, in the order of a dense field.
template <std::invocable<Index> Body>
HEDDLE_INLINE void for_each_index(std::int64_t e, int lx, const Body& body) {
  for (int k = 0; k < lx; ++k) {
    for (int j = 0; j < lx; ++j) {
      for (int i = 0; i < lx; ++i) body(Index{e, k, j, i});
    }
  }
}

template <std::invocable<std::int64_t, Index> Body, bool ByElement>
struct VisitPoints {
  Body body;
  int lx;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if constexpr (ByElement) {
      const Body own = body;
      std::int64_t point = n * lx * lx * lx;
      for_each_index(n, lx, [&](const Index& at) HEDDLE_LAMBDA_INLINE { own(point++, at); });
    } else {
      body(n, Index::of(n, lx));
    }
  }
};

/// Queues body(point, index) for each point. A CPU goes by elements, which saves the divisions.
template <ExecutionSpace Space, std::invocable<std::int64_t, Index> Body>
void launch_points(const char* label, const Space& space, Grid grid, const Body& body) {
  launch(label, space, on_host<Space> ? grid.elements : grid.points(),
         VisitPoints<Body, on_host<Space>>{body, grid.lx});
}

/// The metric from the derivatives of the coordinates: right for any element.
template <Real T, simd::InstructionSet Isa = simd::Native>
KOKKOS_FUNCTION TangentMetric<ScalarPoint<T>> nodal_metric(const ScalarPoint<T>& p) {
  const Tensor<T> dx{
      {p.gradient(0, p.value(0)), p.gradient(1, p.value(1)), p.gradient(2, p.value(2))}};
  return {p, Tensor<T>{{dx.column(0), dx.column(1), dx.column(2)}}};
}

/// The same, from the tangents that with_tangents has computed for the point's element.
template <Real T>
HEDDLE_INLINE TangentMetric<ScalarPoint<T>> nodal_metric(const ScalarPoint<T>& p,
                                                         const T* tangents) {
  const int n = p.all.grid.lx;
  const T* at = tangents + (p.at.k * n + p.at.j) * n + p.at.i;
  Tensor<T> t;
  HEDDLE_UNROLL
  for (int c = 0; c < 9; ++c) t.row[c / 3].at[c % 3] = at[c * n * n * n];
  return {p, t};
}

/// One coordinate of the trilinear map through an element's corners. term[b] multiplies r if bit
/// 0 of b is set, s if bit 1 is and t if bit 2 is.
struct CornerMap {
  double term[8];

  template <Real T>
  KOKKOS_FUNCTION CornerMap(const Operands<T>& all, int m, std::int64_t e) : term{} {
    const int last = all.grid.lx - 1;
    for (int b = 0; b < 8; ++b) {
      term[b] = all.differentiated[m][{e, (b >> 2) * last, (b >> 1 & 1) * last, (b & 1) * last}];
    }
    for (int bit = 1; bit < 8; bit *= 2) {
      for (int b = 0; b < 8; ++b) {
        if (b & bit) continue;
        const double low = term[b];
        term[b] = (term[b | bit] + low) / 2;
        term[b | bit] = (term[b | bit] - low) / 2;
      }
    }
  }

  KOKKOS_FUNCTION double affine_part(double r, double s, double t) const {
    return term[0] + (term[1] * r + term[2] * s + term[4] * t);
  }
  KOKKOS_FUNCTION double other_part(double r, double s, double t) const {
    return term[3] * r * s + term[5] * r * t + term[6] * s * t + term[7] * r * s * t;
  }
  KOKKOS_FUNCTION double magnitude() const {
    return simd::abs(term[0]) + simd::abs(term[1]) + simd::abs(term[2]) + simd::abs(term[4]);
  }
};

/// What is found out about an element: the cheapest GeometryKind that is exact, or one of these.
inline constexpr signed char inverted = 3, out_of_range = 4;

template <Real T, simd::InstructionSet Isa>
struct ClassifyElement {
  /// A node may leave the simpler map by this share of the element's largest coordinate, whose
  /// rounding a rotation spreads to the others. A far smaller coordinate gets less.
  static constexpr double tolerance = 16 * std::numeric_limits<T>::epsilon();
  static constexpr T largest = std::numeric_limits<T>::max();
  static constexpr double least = std::numeric_limits<T>::min();

  Operands<T> all;
  signed char* kinds_needed;

  KOKKOS_FUNCTION void operator()(std::int64_t e, const T* tangents = nullptr) const {
    const CornerMap maps[3] = {{all, 0, e}, {all, 1, e}, {all, 2, e}};
    const double most =
        simd::max(maps[0].magnitude(), simd::max(maps[1].magnitude(), maps[2].magnitude()));
    double slack[3];
    for (int m = 0; m < 3; ++m) slack[m] = tolerance * simd::min(most, 64 * maps[m].magnitude());
    bool affine = true;
    bool trilinear = true;
    bool upright = true;
    for_each_index(e, all.grid.lx, [&](const Index& index) {
      const ScalarPoint<T> p{all, index};
      const Triple<T> at = p.position();
      for (int m = 0; m < 3 && (affine || trilinear); ++m) {
        const double rest = p.value(m) - maps[m].affine_part(at[0], at[1], at[2]);
        affine &= simd::abs(rest) <= slack[m];
        trilinear &= simd::abs(rest - maps[m].other_part(at[0], at[1], at[2])) <= slack[m];
      }
      const T jacobian = tangents ? nodal_metric(p, tangents).jacobian : nodal_metric(p).jacobian;
      upright &= jacobian > 0 && jacobian <= largest;
    });
    const GeometryKind kind = affine      ? GeometryKind::affine
                              : trilinear ? GeometryKind::trilinear
                                          : GeometryKind::stored;
    kinds_needed[e] = upright ? static_cast<signed char>(kind) : inverted;
    // The type must hold the mass of a corner, and the inverse of the volume.
    Tensor<double> t{};
    for (int n = 0; n < 9; ++n) t.row[n / 3].at[n % 3] = maps[n % 3].term[1 << n / 3];
    const double volume = dot(t[0], cross(t[1], t[2]));
    const double corner = ScalarPoint<T>{all, {e, 0, 0, 0}}.weight();
    if (volume > 0 && (volume * corner < least || volume > 1 / least))
      kinds_needed[e] = out_of_range;
  }
};

template <Real T, simd::InstructionSet Isa>
struct StoreElementValues {
  Operands<T> all;
  T* values;

  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    const CornerMap maps[3] = {{all, 0, e}, {all, 1, e}, {all, 2, e}};
    T* out = values + e * element_value_count(all.kind);
    constexpr int terms[7] = {1, 2, 4, 3, 5, 6, 7};
    if (all.kind == GeometryKind::trilinear) {
      for (int n = 0; n < 21; ++n) out[n] = static_cast<T>(maps[n % 3].term[terms[n / 3]]);
      return;
    }
    Tensor<T> tangents{};
    for (int n = 0; n < 9; ++n) {
      tangents.row[n / 3].at[n % 3] = static_cast<T>(maps[n % 3].term[terms[n / 3]]);
    }
    const ScalarPoint<T> p{all, {e, 0, 0, 0}};
    const TangentMetric<ScalarPoint<T>> metric(p, tangents);
    out[affine_value::jacobian] = metric.jacobian;
    out[affine_value::inverse_jacobian] = metric.inverse_jacobian();
    for (int n = 0; n < 9; ++n) {
      const int a = n / 3;
      const int b = n % 3;
      out[affine_value::stiffness + slot::symmetric(a, b)] =
          dot(metric.c[a < b ? a : b] * metric.inverse_jacobian(), metric.c[a < b ? b : a]);
      out[affine_value::cofactor + n] = metric.c[a][b];
    }
  }
};

/// Dense arrays to be filled, by slot. Those without data are left out.
template <Real T>
struct FactorTargets {
  T* array[slot::count] = {};

  template <AnyMetric M>
  HEDDLE_INLINE void store(std::int64_t point, const M& metric) const {
    if (T* to = array[slot::mass]) to[point] = metric.mass();
    HEDDLE_UNROLL
    for (int n = 0; n < 9; ++n) {
      const int a = n / 3;
      const int b = n % 3;
      if (T* to = array[slot::cofactor + n]) to[point] = metric.cofactor(a, b);
      if (T* to = array[slot::stiffness + slot::symmetric(a, b)]; to && a <= b) {
        to[point] = metric.stiffness(a, b);
      }
    }
  }
};

template <Real T, simd::InstructionSet Isa>
struct StoreNodalFactors {
  Operands<T> all;
  FactorTargets<T> targets;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const ScalarPoint<T> p{all, Index::of(point, all.grid.lx)};
    targets.store(point, nodal_metric(p));
  }

  KOKKOS_FUNCTION void operator()(std::int64_t e, const T* tangents) const {
    std::int64_t point = e * all.grid.cube();
    for_each_index(e, all.grid.lx, [&](const Index& at) {
      targets.store(point++, nodal_metric(ScalarPoint<T>{all, at}, tangents));
    });
  }
};

/// The factors as the operators see them.
template <GeometryKind Kind, Real T, simd::InstructionSet Isa>
struct CopyFactors {
  Operands<T> all;
  FactorTargets<T> targets;

  HEDDLE_INLINE void operator()(std::int64_t point, const Index& at) const {
    const ScalarPoint<T> p{all, at};
    targets.store(point, Metric<Kind, ScalarPoint<T>>(p));
  }
};

}  // namespace heddle::sem::detail
