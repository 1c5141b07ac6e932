// Between elements that follow one another and elements across the lanes of a vector.
#pragma once

#include <algorithm>
#include <cstdint>

#include <heddle/simd/detail/transpose.hpp>

namespace heddle::sem::detail {

/// A row for each of W elements. If there are fewer, the last one fills the other lanes.
template <class T, int W>
struct LaneRows {
  T* row[W];

  LaneRows(T* first, std::int64_t stride, int elements) : row{} {
    HEDDLE_UNROLL
    for (int lane = 0; lane < W; ++lane) row[lane] = first + std::min(lane, elements - 1) * stride;
  }
  HEDDLE_INLINE T* operator[](int lane) const { return row[lane]; }
};

/// to[p][lane] = first[lane * stride + p], for count >= 4 points p.
template <Real T, simd::InstructionSet Isa,
          int C = std::max(simd::detail::granule<T>, simd::width<T, Isa> / 2)>
void interleave(const T* first, std::int64_t stride, int elements, int count, T* to) {
  using V = simd::Pack<T, simd::width<T, Isa>, Isa>;
  if constexpr (C > 4) {
    if (count < C) return interleave<T, Isa, 4>(first, stride, elements, count, to);
  }
  const LaneRows<const T, V::size> rows(first, stride, elements);
  for (int next = 0; next < count; next += C) {
    const int p = std::min(next, count - C);
    V columns[C];
    simd::detail::load_columns<C>(rows, p, columns);
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) columns[c].store(to + (p + c) * V::size);
  }
}

/// The inverse of interleave.
template <Real T, simd::InstructionSet Isa, int C = simd::width<T, Isa>>
void deinterleave(const T* from, int count, T* first, std::int64_t stride, int elements) {
  using V = simd::Pack<T, simd::width<T, Isa>, Isa>;
  if constexpr (C > 8) {
    if (count < C) return deinterleave<T, Isa, 8>(from, count, first, stride, elements);
  }
  const LaneRows<T, V::size> rows(first, stride, elements);
  for (int next = 0; next < count; next += C) {
    const int p = std::min(next, count - C);
    V columns[C];
    HEDDLE_UNROLL
    for (int c = 0; c < C; ++c) columns[c] = V::load(from + (p + c) * V::size);
    simd::detail::store_columns<C>(columns, rows, p);
  }
}

}  // namespace heddle::sem::detail
