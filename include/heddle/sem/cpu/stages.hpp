#pragma once

#include <heddle/sem/cpu/product.hpp>
#include <heddle/sem/cpu/sweeps.hpp>
#include <heddle/tune/dispatch.hpp>

namespace heddle::sem::detail {

/// The sweeps of one formulation at one order. Those along i and j work on a slab of k-planes
/// that stays in the first-level cache; that along k works on the whole element.
template <Real T>
struct Stages {
  int planes;  ///< that those take at a time
  Sweep<T> along_i, along_j, along_k;
};

/// The most planes that divide the element and fill about 2 kB, or all of a small element.
template <Real T>
constexpr int slab_planes(int n, int lanes) {
  const int plane_bytes = n * n * lanes * static_cast<int>(sizeof(T));
  int planes = n;
  while (planes > 1 && (n % planes != 0 || planes * plane_bytes > (planes == n ? 3000 : 2000))) {
    --planes;
  }
  return planes;
}

/// At an order that is known only at run time, with slabs of one plane and no prefetch.
template <Real T, simd::InstructionSet Isa, int Direction, int LaneCount>
void sweep_generic(const SweepMatrix<T>& a, const T* in, const T* addend, T* out, Lookahead&) {
  const int n = a.n;
  const int inner = LaneCount * (Direction == 0 ? 1 : Direction == 1 ? n : n * n);
  contract<Isa>(a.plain, n, n, Direction == 0 ? n : 1, inner, in, addend, out);
}

/// For values laid out as [k][j][i][LaneCount].
template <Real T, simd::InstructionSet Isa, int N, int LaneCount, bool TransposeRows = false,
          Parity Symmetry = Parity::odd>
Stages<T> stages_for() {
  if constexpr (N == tune::dynamic) {
    return {1, sweep_generic<T, Isa, 0, LaneCount>, sweep_generic<T, Isa, 1, LaneCount>,
            sweep_generic<T, Isa, 2, LaneCount>};
  } else {
    constexpr int planes = slab_planes<T>(N, LaneCount);
    Stages<T> stages{planes, nullptr, sweep_strided<T, Isa, planes, N, N * LaneCount, Symmetry>,
                     sweep_strided<T, Isa, 1, N, N * N * LaneCount, Symmetry>};
    if constexpr (LaneCount > 1) {
      stages.along_i = sweep_strided<T, Isa, planes * N, N, LaneCount, Symmetry>;
    } else if constexpr (TransposeRows) {
      stages.along_i = sweep_rows_transposed<T, Isa, planes * N, N, Symmetry>;
    } else {
      stages.along_i = sweep_rows_broadcast<T, Isa, planes * N, N>;
    }
    return stages;
  }
}

}  // namespace heddle::sem::detail
