#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <iomanip>
#include <memory>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/builder.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh {

struct BoxOptions {
  std::array<std::int64_t, 3> elements{1, 1, 1};
  std::array<double, 3> lower{0, 0, 0};
  std::array<double, 3> upper{1, 1, 1};
  std::array<bool, 3> periodic{};
  /// The size of a smooth displacement of the inside, relative to the box's; at most 0.15.
  double deformation = 0;
  /// Whether the displacement moves every point, or the corners only (trilinear elements).
  bool curved = true;
};

namespace detail {

inline void check_box(const BoxOptions& options) {
  double count = 1;
  for (int a = 0; a < 3; ++a) {
    if (options.elements[a] < 1) {
      fail("a box needs at least 1 element along ", "xyz"[a], ", not ", options.elements[a]);
    }
    if (!(options.lower[a] < options.upper[a]) || !in_range({options.lower[a], options.upper[a]})) {
      fail("a box needs finite bounds with lower < upper along ", "xyz"[a], ", not ",
           options.lower[a], " and ", options.upper[a]);
    }
    count *= static_cast<double>(options.elements[a]);
  }
  if (count > max_elements)
    fail("a box may have ", max_elements, " elements, not ", std::setprecision(15), count);
  if (!(std::abs(options.deformation) <= 0.15)) {
    fail("a box's deformation must be from -0.15 to 0.15, not ", options.deformation);
  }
}

/// The position of element or vertex `n` in a lattice of the given size, x fastest.
constexpr std::array<std::int64_t, 3> lattice_position(std::int64_t n,
                                                       const std::array<std::int64_t, 3>& size) {
  return {n % size[0], n / size[0] % size[1], n / size[0] / size[1]};
}

inline Builder box_elements(const BoxOptions& options) {
  const auto& n = options.elements;
  BoxBump bump{.lower = {}, .size = {}, .amplitude = options.deformation};
  std::array<std::vector<double>, 3> planes;
  for (int a = 0; a < 3; ++a) {
    bump.lower[a] = options.lower[a];
    bump.size[a] = options.upper[a] - options.lower[a];
    for (std::int64_t i = 0; i <= n[a]; ++i) {
      const double fraction = static_cast<double>(i) / static_cast<double>(n[a]);
      planes[a].push_back(std::lerp(options.lower[a], options.upper[a], fraction));
    }
  }
  const bool deformed = options.deformation != 0;
  const auto curvature = deformed && options.curved ? std::make_shared<Curvature>(bump) : nullptr;

  std::vector<Shape> shapes(n[0] * n[1] * n[2]);
  std::vector<CornerIds> ids(shapes.size());
  for (std::int64_t e = 0; e < std::ssize(shapes); ++e) {
    const auto first = lattice_position(e, n);
    for (int c = 0; c < 8; ++c) {
      const std::int64_t i = first[0] + c % 2, j = first[1] + c / 2 % 2, k = first[2] + c / 4;
      const Point p{planes[0][i], planes[1][j], planes[2][k]};
      shapes[e].corners[c] = deformed && !options.curved ? bump.displace(p) : p;
      ids[e][c] = i + (n[0] + 1) * (j + (n[1] + 1) * k);
    }
    shapes[e].label = e + 1;
    check_shape(shapes[e]);
    shapes[e].curvature = curvature;
  }
  return {std::move(shapes), ids, (n[0] + 1) * (n[1] + 1) * (n[2] + 1)};
}

}  // namespace detail

/// A box of equal elements, x fastest, whose r, s and t run along x, y and z. Its sides have the
/// labels 1 to 6 and the names "x-", "x+", "y-", "y+", "z-" and "z+".
inline Mesh box(const BoxOptions& options = {}) {
  detail::check_box(options);
  detail::Builder builder = detail::box_elements(options);

  const auto& n = options.elements;
  const std::array<std::int64_t, 3> stride{1, n[0], n[0] * n[1]};
  std::vector<detail::Seam> seams;
  std::vector<RigidMap> maps;
  for (int a = 0; a < 3; ++a) {
    for (std::int64_t low = 0; low < n[0] * n[1] * n[2]; ++low) {
      if (detail::lattice_position(low, n)[a] != 0) continue;
      const std::int64_t high = low + (n[a] - 1) * stride[a];
      if (options.periodic[a]) {
        seams.push_back({{low, 2 * a}, {high, 2 * a + 1}, {}, static_cast<int>(maps.size())});
      } else {
        builder.add_label({low, 2 * a, 2 * a + 1, {"xyz"[a], '-'}});
        builder.add_label({high, 2 * a + 1, 2 * a + 2, {"xyz"[a], '+'}});
      }
    }
    if (options.periodic[a]) {
      maps.emplace_back().translation[a] = options.upper[a] - options.lower[a];
    }
  }
  builder.add_seams(std::move(seams), std::move(maps));
  return std::move(builder).finish_unchecked();
}

}  // namespace heddle::mesh
