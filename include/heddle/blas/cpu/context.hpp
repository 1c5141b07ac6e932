// What the CPU's routines on whole matrices work with: memory and threads. It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/blas/cpu/matrix_vector.hpp>
#include <heddle/blas/cpu/threads.hpp>
#include <heddle/blas/detail/strided_batch.hpp>
#include <heddle/core/arena.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

using heddle::detail::Arena;

/// It works on one matrix. A routine takes it by value, so that what it allocates is free again
/// when it returns. With a dry arena, routines only allocate.
template <Real T>
struct Context {
  static constexpr int triangle_block = 16;  ///< rows in a step of trsm
  static constexpr int pivot_block = 8;      ///< columns in a panel of LU
  static constexpr int diagonal_block = 32;  ///< the side of what gemmt finds in full

  Arena arena;
  T* packing = nullptr;  ///< `packing_size` numbers for each thread, from a cache line
  ThreadTeam threads = {};
  Index packing_step = 0;  ///< between the threads' numbers

  /// For products with no side over `side`.
  static Index packing_size(Index side) {
    const Product<T> largest{2 * side, 2 * side, 2 * side, {}, {}, {}, {}, {}};
    return round_up(Blocked<T>::usual().workspace(largest, {}), 64);
  }

  bool is_dry() const { return arena.is_dry(); }

  /// Uninitialised. Columns of numbers are padded to granules, and do not collide in the cache.
  template <std::destructible U>
  StridedBatch<U> take(Index m, Index n = 1) {
    if constexpr (Scalar<U>) {
      m = round_up(m, granule<U>);
      if (is_dry() || m * sizeof(U) % 512 == 0) m += 64 / sizeof(U);
    }
    U* const data = arena.take<U>(m * n);
    return is_dry() ? StridedBatch<U>(data) : StridedBatch<U>(data, 0, 1, m);
  }

  template <Scalar S>
  StridedBatch<S> zeros(Index m, Index n) {
    const StridedBatch<S> x = take<S>(m, n);
    std::fill_n(reinterpret_cast<T*>(x.data), parts<S> * x.column_stride * n, T(0));
    return x;
  }

  /// For a matrix whose padding kernels will read, and which is therefore zero. A square one has
  /// whole granules of columns too.
  template <Scalar S>
  StridedBatch<S> padded(Index m, Index n) {
    if (is_dry()) take<S>(std::min(m, n), granule<S>);  // a smaller call may be square
    return zeros<S>(m, m == n && !is_dry() ? round_up(n, granule<S>) : n);
  }

  /// Calls f(0, i, j) for each of m x n entries.
  template <std::invocable<Index, int, int> F>
  void each(int m, int n, const F& f) const {
    for (int j = 0; j < n && !is_dry(); ++j) {
      for (int i = 0; i < m; ++i) f(0, i, j);
    }
  }

  /// Calls f(worker, first, end) with shares of the items, which take about `cycles` in all.
  /// Results must not depend on the shares.
  template <std::invocable<int, Index, Index> F>
  void share(Index items, Index cycles, const F& f) const {
    threads.share(cycles >> 14, items, f);
  }
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
