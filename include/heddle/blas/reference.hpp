// The contract of every microkernel, and the plain kernels that meet it.
#pragma once

#include <heddle/blas/strided.hpp>

namespace heddle::blas {

/// C = alpha A B + beta C on the first m <= mr rows and n <= nr columns of a tile.
///
/// - A and B are whole packed panels, even for a partial tile: A(i, p) is a[i + p mr], and
///   B(p, j) is b[j + p nr]. They need only the alignment of T.
/// - C has any strides that keep its entries apart, negative ones too. Nothing else is touched.
/// - With k = 0 or alpha = 0, A and B are not read, and C = beta C.
/// - With beta = 0, C is not read, so that a NaN in it is overwritten.
template <Real T>
void reference_gemm(int mr, int nr, int m, int n, Index k, T alpha, const T* a, const T* b, T beta,
                    Strided<T> c) {
  for (int j = 0; j < n; ++j) {
    for (int i = 0; i < m; ++i) {
      T sum = 0;
      for (Index p = 0; p < k && alpha != 0; ++p) sum += a[i + p * mr] * b[j + p * nr];
      c(i, j) = (k > 0 ? alpha * sum : 0) + (beta == 0 ? 0 : beta * c(i, j));
    }
  }
}

/// Where packm writes: panels of `width` rows and `length` columns, one after another.
template <Real T>
struct Panels {
  T* data;
  int width;
  Index length;
};

/// Packs kappa A, of m rows and k <= to.length columns, into as many panels as its rows fill.
///
/// - Entry (i, p) of a panel is at [i + p width]. To pack B, pass its transpose.
/// - A has any strides, and nothing outside it is read.
/// - The rows past m in the last panel, and the columns past k, become zero.
template <Real T>
void reference_packm(Index m, Index k, T kappa, Strided<const T> a, Panels<T> to) {
  for (Index first = 0; first < m; first += to.width) {
    for (Index p = 0; p < to.length; ++p) {
      for (Index i = first; i < first + to.width; ++i) {
        *to.data++ = i < m && p < k ? kappa * a(i, p) : 0;
      }
    }
  }
}

}  // namespace heddle::blas
