#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <heddle/sem/detail/tensor_plan.hpp>
#include <heddle/sem/geometry.hpp>

namespace heddle::sem {

/// The matrix on Gauss-Lobatto-Legendre nodes that multiplies mode k by transfer[k]. The modes are
/// Legendre's P_0, P_1, and then P_k - P_(k-2), which vanish at both ends (Boyd, 1998). With the
/// first two factors at 1, it therefore keeps a field continuous.
inline std::vector<double> modal_filter(std::span<const double> transfer) {
  const int n = static_cast<int>(transfer.size());
  const Basis basis(n);
  std::vector<double> legendre(n * n, 1);  // P_k(z_i) at i + n k
  for (int p = n; p < n * n; ++p) {
    const int k = p / n;
    const double before = k > 1 ? legendre[p - 2 * n] : 0;
    legendre[p] = ((2 * k - 1) * basis.nodes()[p % n] * legendre[p - n] - (k - 1) * before) / k;
  }
  std::vector<double> matrix(n * n);
  for (int l = 0; l < n; ++l) {
    std::vector<double> amplitude(n + 2);  // of the modes in the l-th Lagrange polynomial
    for (int k = n - 1; k >= 0; --k) {
      const double norm = k < n - 1 ? 2.0 / (2 * k + 1) : 2.0 / k;
      amplitude[k] = basis.weights()[l] * legendre[l + n * k] / norm + amplitude[k + 2];
      for (int i = 0; i < n; ++i) {
        const double mode = legendre[i + n * k] - (k > 1 ? legendre[i + n * (k - 2)] : 0);
        matrix[i + n * l] += transfer[k] * amplitude[k] * mode;
      }
    }
  }
  return matrix;
}

/// Nek5000's filter. It takes `weight` from the highest mode, and quadratically less from the
/// others of the highest `modes`.
inline std::vector<double> modal_filter(int lx, int modes, double weight) {
  if (modes < 0 || modes > lx - 2)
    detail::fail("modes must be from 0 to ", lx - 2, " at lx = ", lx, ", but is ", modes);
  if (!(weight >= 0 && weight <= 1)) detail::fail("weight must be from 0 to 1, but is ", weight);
  std::vector<double> transfer(lx, 1);
  for (int k = 1; k <= modes; ++k) transfer[lx - 1 - modes + k] -= weight * k * k / (modes * modes);
  return modal_filter(transfer);
}

/// Applies a matrix along each of the three directions of every element.
template <ExecutionSpace Space, Real T>
class Filter {
 public:
  /// The matrix is lx by lx, with M(i, l) at i + lx l.
  template <GeometryPolicy Kinds, simd::InstructionSet Isa>
  Filter(const Geometry<Space, T, Kinds, Isa>& geometry, std::span<const double> matrix)
      : map_(geometry.space(), checked(matrix, geometry.lx()), {geometry.elements(), geometry.lx()},
             geometry.lx()) {}

  /// In place.
  void operator()(const ViewRef<Space, T>& u) const {
    const heddle::detail::ProfilingRegion region("sem", "filter");
    map_.in_place(u);
  }

  void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out) const {
    const heddle::detail::ProfilingRegion region("sem", "filter");
    map_(u, out);
  }

 private:
  static std::span<const double> checked(std::span<const double> matrix, int lx) {
    if (std::ssize(matrix) != lx * lx)
      detail::fail("matrix must hold ", lx * lx, " values, but holds ", matrix.size());
    if (!std::ranges::all_of(matrix, [](double entry) { return std::isfinite(entry); }))
      detail::fail("matrix must be finite");
    return matrix;
  }

  detail::TensorPlan<Space, T> map_;
};

}  // namespace heddle::sem
