// Floats as doubles, in copies and in packed panels.
#pragma once

#include <algorithm>

#include <heddle/blas/isa.hpp>
#include <heddle/blas/reference.hpp>
#include <heddle/simd/lanes.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

/// to[i] = kappa from[i stride]
HEDDLE_CPU_INLINE void widen(Index count, double kappa, const float* from, Index stride,
                             double* to) {
  constexpr int lanes = simd::width<double>;
  Index i = 0;
  for (const Index whole = stride == 1 ? count / lanes * lanes : 0; i < whole; i += lanes)
    (simd::convert<double>(simd::Pack<float, lanes>::load(from + i)) * kappa).store(to + i);
  for (; i < count; ++i) to[i] = kappa * from[i * stride];
}

/// The packm of floats into panels of doubles, given that of doubles. A goes through the first
/// cache in pieces, unless its columns are contiguous.
template <std::invocable<Index, Index, double, Strided<const double>, Panels<double>> Packm>
void packm_widening(Packm packm, Index m, Index k, double kappa, Strided<const float> a,
                    Panels<double> to) {
  constexpr Index columns = 8, buffer_size = 2048;
  const Index width = to.width;
  const bool direct = a.row_stride == 1 || width * columns > buffer_size;
  for (Index first = 0; first < m; first += width) {
    const Index rows = std::min(width, m - first), depth = buffer_size / width / columns * columns;
    double* const panel = to.data + first * to.length;
    std::fill(panel + (direct && rows < width ? 0 : k * width), panel + to.length * width, 0.0);
    for (Index p = 0; p < k && !direct; p += depth) {
      alignas(64) double buffer[buffer_size];
      const Index count = std::min(depth, k - p);
      for (Index i = 0; i < rows; ++i)
        widen(count, 1, &a(first + i, p), a.column_stride, buffer + i * depth);
      packm(rows, count, kappa, {buffer, depth, 1}, {panel + p * width, to.width, count});
    }
  }
  // As in pack_contiguous, a few columns at a time are dealt to all the panels.
  for (Index start = 0; start < k && direct; start += columns) {
    for (Index first = 0; first < m; first += width) {
      for (Index p = start; p < std::min(k, start + columns); ++p) {
        simd::prefetch(&a(first, p) + columns * a.column_stride);
        widen(std::min(width, m - first), kappa, &a(first, p), a.row_stride,
              to.data + first * to.length + p * width);
      }
    }
  }
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
