// Cuts polygons into triangles. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <heddle/flow/detail/facets.hpp>

namespace heddle::flow::detail::facets {

/// Appends the triangles of a polygon, by ear clipping (Meisters, 1975). All turn the same way, so
/// they cover it exactly. Returns false if that fails, as when the polygon crosses itself.
inline bool triangulate(const std::vector<Point>& points, std::vector<int> ring,
                        std::vector<Triple<int>>& triangles) {
  Point area = {0, 0, 0}, spread = {0, 0, 0};
  for (std::size_t n = 2; n < ring.size(); ++n) {
    const Point& first = points[ring[0]];
    const Point part = cross(minus(points[ring[n - 1]], first), minus(points[ring[n]], first));
    for (int d = 0; d < 3; ++d) {
      area[d] += part[d];
      spread[d] += std::abs(part[d]);
    }
  }
  const auto axis = std::ranges::max_element(spread.at) - spread.at;
  const int i = static_cast<int>(axis + 1) % 3, j = (i + 1) % 3;
  const auto turn = [&](int a, int b, int c) {
    const Point u = minus(points[b], points[a]), v = minus(points[c], points[a]);
    return std::copysign(1.0, area.at[axis]) * determinant(u[i], u[j], v[i], v[j]);
  };
  const auto at = [&](std::size_t n) { return ring[n % ring.size()]; };
  std::vector<int> reflex;
  for (std::size_t n = 0; n < ring.size(); ++n) {
    if (turn(at(n), at(n + 1), at(n + 2)) <= 0) reflex.push_back(at(n + 1));
  }
  for (std::size_t n = 0, misses = 0; ring.size() > 2; n = (n + 1) % ring.size()) {
    const int a = at(n), b = at(n + 1), c = at(n + 2);
    const auto blocks = [&](int v) {
      return turn(c, a, v) >= 0 && turn(a, b, v) >= 0 && turn(b, c, v) >= 0 &&
             points[v] != points[a] && points[v] != points[b] && points[v] != points[c];
    };
    const double bend = turn(a, b, c);
    if (bend < 0 || (bend > 0 && std::ranges::any_of(reflex, blocks))) {
      if (++misses > ring.size()) return false;
      continue;
    }
    misses = 0;
    triangles.push_back({a, b, c});
    ring.erase(ring.begin() + static_cast<std::ptrdiff_t>((n + 1) % ring.size()));
    if (std::ranges::find(ring, b) == ring.end()) std::erase(reflex, b);
  }
  return true;
}

}  // namespace heddle::flow::detail::facets
