#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include <heddle/sem/basis.hpp>
#include <heddle/sem/detail/strided_field.hpp>
#include <heddle/sem/geometry_kind.hpp>

namespace heddle::sem::detail {

/// Positions among the fields that are read point by point.
namespace slot {
inline constexpr int input = 0;      // three of the operator's own: h1 and h2, or a velocity
inline constexpr int mass = 3;       // B
inline constexpr int stiffness = 4;  // G in the order 11, 22, 33, 12, 13, 23
inline constexpr int cofactor = 10;  // C[a, m] at 3 a + m
inline constexpr int count = 19;

/// The position of G[a, b] among the six.
KOKKOS_INLINE_FUNCTION constexpr int symmetric(int a, int b) { return a == b ? a : a + b + 2; }
}  // namespace slot

/// A basis in a space's memory, in the kernels' precision.
template <Real T>
struct Tables {
  const T* data = nullptr;
  int lx = 0;

  static std::vector<T> values(const Basis& basis) {
    const auto z = basis.nodes();
    const auto w = basis.weights();
    const std::size_t n = z.size();
    std::vector<double> all(basis.derivative().begin(), basis.derivative().end());
    for (std::size_t p = 0; p < n * n; ++p) all.push_back(z[p % n]);
    for (std::size_t p = 0; p < n * n; ++p) all.push_back(z[p / n]);
    for (std::size_t p = 0; p < n * n; ++p) all.push_back(w[p % n] * w[p / n]);
    all.insert(all.end(), w.begin(), w.end());
    return {all.begin(), all.end()};
  }

  KOKKOS_FUNCTION T derivative(int i, int l) const { return data[i + lx * l]; }
  KOKKOS_FUNCTION T node(int i) const { return plane_r()[i]; }
  KOKKOS_FUNCTION T weight(int i) const { return data[4 * lx * lx + i]; }

  // r, s and w_i w_j at the points i + lx j of a plane
  KOKKOS_FUNCTION const T* plane_r() const { return data + lx * lx; }
  KOKKOS_FUNCTION const T* plane_s() const { return data + 2 * lx * lx; }
  KOKKOS_FUNCTION const T* plane_weights() const { return data + 3 * lx * lx; }
};

/// All that one application of an operator reads and writes. Unused fields have no data.
template <Real T>
struct Operands {
  Grid grid;
  Tables<T> tables;

  GeometryKind kind = GeometryKind::stored;
  const T* element_values = nullptr;  ///< of an affine or trilinear geometry
  bool rectangular = false;           ///< every element is affine, with a diagonal G
  bool stores_derivatives = false;    ///< the cofactor slots hold C / J

  StridedField<const T> differentiated[3];
  StridedField<const T> pointwise[slot::count];
  StridedField<T> out[3];

  T constant[2] = {1, 0};  ///< h1 and h2, where their slots have no data
  bool with_mass = false;  ///< whether the h2 term is there
  int axis = 0;            ///< m, for the operators that take one

  bool has_dense_elements() const {
    const auto dense = [this](const auto& field) { return field.has_dense_elements(grid.lx); };
    return std::ranges::all_of(differentiated, dense) && std::ranges::all_of(pointwise, dense) &&
           std::ranges::all_of(out, dense);
  }
};

/// Launches an operator on its plan's space. It owns its tables and workspace.
template <Real T>
using Kernel = std::function<void(const Operands<T>&)>;

}  // namespace heddle::sem::detail
