// The serial steps of divide and conquer, on any hardware: it splits a tridiagonal matrix, or with
// `Svd` an upper bidiagonal one, into leaves, and deflates each merge.
#pragma once

#include <heddle/batched/small/qr_iteration.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// The least power of two of leaves that have at most `largest` rows each.
constexpr int count_leaves(int n, int largest) {
  int leaves = 1;
  while (n > Index{leaves} * largest) leaves *= 2;
  return leaves;
}

template <Real T, bool Svd>
struct Tearing {
  int n, leaves;
  const T *diagonal, *beside;  ///< of a scaled matrix

  /// The deflation tolerance of the merge at `middle`: epsilon times the entries at that split, so
  /// that large ones elsewhere cost the small values nothing. Below the floor, the secular equation
  /// would underflow.
  HEDDLE_INLINE T tolerance(int middle) const {
    const T above = abs(diagonal[middle - 1]), coupling = abs(beside[middle - 1]);
    const T near = Svd ? above + coupling : min(above, abs(diagonal[middle])) + 2 * coupling;
    return max(near * ulp<T>, sizeof(T) == 4 ? negligible<T> : static_cast<T>(0x1p-170));
  }

  /// Whether deflation in some merge may cost half of the digits of a row that is not zero.
  HEDDLE_INLINE bool loses_a_row() const {
    T most = 0;
    for (int leaf = 1; leaf < leaves; ++leaf) {
      if (beside[border(leaf) - 1] != 0) most = max(most, tolerance(border(leaf)));
    }
    for (int i = 0; i < n; ++i) {
      const T row = abs(diagonal[i]) + (i > 0 ? abs(beside[i - 1]) : 0);
      if (row > 0 && row * sqrt(ulp<T>) < most) return true;
    }
    return false;
  }

  HEDDLE_INLINE int border(int leaf) const {
    return leaf < leaves ? static_cast<int>(Index{n} * leaf / leaves) : n;
  }

  /// The diagonal of a leaf. Cuppen's split subtracts the coupling from the two diagonal entries
  /// beside it. A bidiagonal leaf loses its last row to the merge, and so has a null vector.
  HEDDLE_INLINE T torn(int i, int first, int end) const {
    const bool coupled = i == end - 1 && end < n;
    if (Svd) return coupled ? 0 : diagonal[i];
    return diagonal[i] - (i == first && i > 0 ? abs(beside[i - 1]) : 0) -
           (coupled ? abs(beside[i]) : 0);
  }

  /// The coupling at `middle` is this times the nearest row of the vectors on one side of it.
  HEDDLE_INLINE double weight(int middle, bool above) const {
    const double coupling = beside[middle - 1];
    if (Svd) return above ? diagonal[middle - 1] : coupling;
    return above || coupling >= 0 ? sqrt(abs(coupling)) : -sqrt(abs(coupling));
  }
};

/// Which half's rows a column of a merge has.
struct Reach {
  static constexpr int upper = 0, both = 1, lower = 2;
};

/// Of a merge of n values, of which the first half has `half`. For an SVD the last of that half is
/// zero. turn(x, y, c, s) must make columns (x, y) into (c x + s y, c y - s x).
template <Real T, bool Svd>
struct Deflation {
  int n, half;
  T* d;
  double* z;  ///< the coupling
  int *reach, *kept;
  double* poles;

  HEDDLE_BEGIN_CALLBACKS
  /// Decouples column n, which is a null vector that only the right side of an SVD has.
  template <std::invocable<int, int, double, double> Turn>
  HEDDLE_INLINE void absorb_spare(const Turn& turn) const {
    if (z[n] == 0) return;
    const double most = max(abs(z[half - 1]), abs(z[n])), x = z[half - 1] / most, y = z[n] / most;
    const double r = sqrt(x * x + y * y);
    turn(half - 1, n, x / r, y / r);
    z[half - 1] = r * most;
    reach[half - 1] = Reach::both;
  }

  /// Deflates, as in LAPACK's laed2 and lasd2, and returns how many columns stay coupled. Of two
  /// close values, a rotation decouples one. `order` sorts d, with an SVD's zero first.
  template <std::invocable<int, int, double, double> Turn>
  HEDDLE_INLINE int run(const int* order, double coupling_squared, double tolerance,
                        const Turn& turn) const {
    const double length = Svd ? 1 : sqrt(coupling_squared);
    int k = 0;
    if (Svd) {
      if (abs(z[half - 1]) < tolerance) z[half - 1] = tolerance;
      poles[0] = 0;
      kept[k++] = half - 1;
    }
    for (int at = Svd; at < n; ++at) {
      const int j = order[at];
      if (abs(z[j]) * length <= tolerance) continue;
      double pole = Svd ? max(double{d[j]}, tolerance / 2) : d[j];
      if (k > Svd) {
        const int i = kept[k - 1];
        const double gap = pole - poles[k - 1], squares = z[i] * z[i] + z[j] * z[j];
        if (abs(gap * z[i] * z[j]) <= tolerance * squares) {
          const double r = sqrt(squares), c = z[j] / r, s = z[i] / r;
          turn(j, i, c, s);
          d[i] = static_cast<T>(poles[k - 1] + gap * s * s);
          pole = max(pole - gap * s * s, poles[k - 1]);
          z[j] = r;
          --k;
          if (reach[i] != reach[j]) reach[j] = Reach::both;
        }
      }
      poles[k] = pole;
      kept[k++] = j;
    }
    return k;
  }
  HEDDLE_END_CALLBACKS
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
