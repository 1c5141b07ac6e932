#pragma once

#include <heddle/sem/detail/metrics.hpp>

namespace heddle::sem::detail {

/// One point of a set of operands, read straight from memory.
template <Real T>
struct ScalarPoint {
  using Value = T;
  const Operands<T>& all;
  Index at;

  KOKKOS_FUNCTION const Operands<T>& operands() const { return all; }
  KOKKOS_FUNCTION T load(int slot) const { return all.pointwise[slot][at]; }
  KOKKOS_FUNCTION T value(int n) const { return all.differentiated[n][at]; }

  KOKKOS_FUNCTION T element_value(int n) const {
    return all.element_values[at.e * element_value_count(all.kind) + n];
  }
  KOKKOS_FUNCTION Triple<T> position() const {
    return {{all.tables.node(at.i), all.tables.node(at.j), all.tables.node(at.k)}};
  }
  KOKKOS_FUNCTION T weight() const {
    return all.tables.plane_weights()[at.i + all.grid.lx * at.j] * all.tables.weight(at.k);
  }
  KOKKOS_FUNCTION T coefficient(int n) const {
    return all.pointwise[n].data ? load(n) : all.constant[n];
  }
  KOKKOS_FUNCTION T weighted_coefficient(int n) const { return weight() * coefficient(n); }

  /// Dr, Ds and Dt of a field, less a constant that may be given to limit cancellation.
  template <simd::InstructionSet Isa = simd::Native>
  KOKKOS_FUNCTION Triple<T> gradient(int n, T origin = 0) const {
    Triple<T> sum{};
    for (int l = 0; l < all.grid.lx; ++l) {
      HEDDLE_UNROLL
      for (int a = 0; a < 3; ++a) {
        const T u = all.differentiated[n][at.moved(a, l)] - origin;
        sum.at[a] = mul_add(all.tables.derivative(at.along(a), l), u, sum[a]);
      }
    }
    return sum;
  }

  KOKKOS_FUNCTION Triple<T> derivative_diagonal() const {
    const Tables<T>& d = all.tables;
    return {{d.derivative(at.i, at.i), d.derivative(at.j, at.j), d.derivative(at.k, at.k)}};
  }
};

}  // namespace heddle::sem::detail
