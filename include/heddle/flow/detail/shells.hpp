// From loose triangles to closed shells. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <numeric>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/core/error.hpp>
#include <heddle/flow/detail/facets.hpp>

namespace heddle::flow::detail::facets {

inline std::string to_text(const Point& x) {
  return heddle::detail::concat("(", x[0], ", ", x[1], ", ", x[2], ")");
}

/// Sorts the items, and keeps one of each that occurs an odd number of times.
template <std::totally_ordered T>
void cancel_pairs(std::vector<T>& items) {
  std::sort(items.begin(), items.end());
  std::size_t kept = 0;
  for (const T& item : items) {
    if (kept > 0 && items[kept - 1] == item) {
      --kept;
    } else {
      items[kept++] = item;
    }
  }
  items.resize(kept);
}

/// Triangles that share their vertices. Vertices are numbered by their coordinates, and corners
/// and triangles are sorted, so that nothing depends on the order of the input.
class WeldedMesh {
 public:
  /// Needs finite vertices and valid indices. Refuses a surface that is not closed.
  WeldedMesh(const std::vector<Point>& vertices, const std::vector<Triple<int>>& triangles,
             std::string_view name)
      : name_(name) {
    std::vector<std::pair<std::array<double, 3>, int>> corners;
    corners.reserve(3 * triangles.size());
    for (const Triple<int>& triangle : triangles) {
      for (const int v : triangle.at)
        corners.emplace_back(std::to_array(vertices[v].at), static_cast<int>(corners.size()));
    }
    std::sort(corners.begin(), corners.end());
    triangles_.resize(triangles.size());
    for (const auto& [at, corner] : corners) {
      const Point x = {at[0] + 0.0, at[1] + 0.0, at[2] + 0.0};  // turns -0 into 0
      if (points_.empty() || points_.back() != x) points_.push_back(x);
      triangles_[corner / 3][corner % 3] = static_cast<int>(points_.size()) - 1;
    }
    drop_collapsed();
    close_seams();
  }

  /// Each with the number of its shell, which count from 0. Two that coincide in a shell are a wall
  /// between two of its parts, and are left out.
  std::vector<Facet> facets(double scale) const {
    const std::vector<int> roots = find_shells();
    std::vector<std::array<int, 4>> kept;
    std::vector<int> counts(roots.size());
    for (std::size_t t = 0; t < roots.size(); ++t) {
      kept.push_back({roots[t], triangles_[t][0], triangles_[t][1], triangles_[t][2]});
      ++counts[roots[t]];
    }
    cancel_pairs(kept);
    std::vector<Facet> all;
    all.reserve(kept.size());
    int shell = -1;
    for (const auto& [root, a, b, c] : kept) {
      if (std::exchange(counts[root], 0) > 0) ++shell;
      all.emplace_back(times(scale, points_[a]), times(scale, points_[b]), times(scale, points_[c]),
                       shell);
    }
    // A single pair is what welding leaves of a sliver.
    const auto lost = std::ranges::max_element(counts);
    if (*lost > 2 || all.empty()) {
      heddle::detail::fail(name_, " has a shell that holds each of its triangles twice, at ",
                           to_text(points_[triangles_[lost - counts.begin()][0]]));
    }
    return all;
  }

  Box box() const {
    Box around;
    for (const auto& triangle : triangles_) {
      for (const int v : triangle) around.add(points_[v]);
    }
    return around;
  }

 private:
  using Edge = std::array<int, 2>;

  void drop_collapsed() {
    const Point place = points_[triangles_[0][0]];
    for (auto& triangle : triangles_) std::ranges::sort(triangle);
    std::erase_if(triangles_, [](const auto& t) { return t[0] == t[1] || t[1] == t[2]; });
    std::sort(triangles_.begin(), triangles_.end());
    if (triangles_.empty())
      heddle::detail::fail(name_, " has no triangles but collapsed ones, as at ", to_text(place));
  }

  /// Welds the ends of open edges over gaps that grow to 2^-12 of the diagonal. Small gaps come
  /// first, so that the two sides of a thin plate stay apart.
  void close_seams() {
    const double size = box().diagonal();
    if (!(size > 1e-150 && size < 1e150))
      heddle::detail::fail(name_, " must measure from 1e-150 to 1e150, but reaches from ",
                           to_text(box().lower), " to ", to_text(box().upper));
    std::vector<Edge> open;
    open.reserve(3 * triangles_.size());
    for (const auto& [a, b, c] : triangles_) open.insert(open.end(), {{a, b}, {a, c}, {b, c}});
    cancel_pairs(open);
    if (open.empty()) return;
    for (int power = -24; power <= -12 && !open.empty(); power += 2) {
      const std::vector<int> to = pair_ends(open, std::ldexp(size, power), std::ldexp(size, -20));
      for (auto& triangle : triangles_) {
        for (int& v : triangle) v = to[v];
      }
      for (Edge& e : open) e = {std::min(to[e[0]], to[e[1]]), std::max(to[e[0]], to[e[1]])};
      std::erase_if(open, [](const Edge& e) { return e[0] == e[1]; });
      cancel_pairs(open);
    }
    if (!open.empty()) {
      heddle::detail::fail(name_, " is not closed: ", open.size(),
                           " edges have an odd number of triangles, such as that from ",
                           to_text(points_[open[0][0]]), " to ", to_text(points_[open[0][1]]));
    }
    drop_collapsed();
  }

  /// The vertex that each becomes. Beyond `rounding`, none moves by more than a quarter of one of
  /// its open edges, so that a hole stays a hole.
  std::vector<int> pair_ends(const std::vector<Edge>& open, double gap, double rounding) const {
    std::vector<double> reach(points_.size(), infinity);
    for (const Edge& e : open) {
      const double length = norm(minus(points_[e[0]], points_[e[1]]));
      for (const int v : e) reach[v] = std::min({reach[v], gap, std::max(rounding, length / 4)});
    }
    std::vector<int> to(points_.size());
    std::iota(to.begin(), to.end(), 0);
    std::vector<std::array<int, 4>> cells;  // of width `gap`, and a vertex in each
    for (const int v : to) {
      if (reach[v] == infinity) continue;
      const Point r = minus(points_[v], points_[open[0][0]]);
      const auto cell = [&](int d) { return static_cast<int>(std::floor(r[d] / gap)); };
      cells.push_back({cell(0), cell(1), cell(2), v});
    }
    std::sort(cells.begin(), cells.end());
    for (const auto& [i, j, k, v] : cells) {
      for (int row = 0; row < 9 && to[v] == v; ++row) {
        const std::array first = {i + row / 3 - 1, j + row % 3 - 1, k - 1, 0};
        const std::array last = {first[0], first[1], k + 2, 0};
        for (auto near = std::lower_bound(cells.begin(), cells.end(), first);
             near != cells.end() && *near < last; ++near) {
          const int w = (*near)[3];
          const double limit = std::min(reach[v], reach[w]);
          if (to[w] == w && squared(minus(points_[v], points_[w])) <= limit * limit) to[w] = v;
        }
      }
    }
    return to;
  }

  /// For each triangle, one that stands for its shell. At an edge with more than two triangles,
  /// only the patches that would be left open are joined.
  std::vector<int> find_shells() const {
    std::vector<int> parents(triangles_.size());
    std::iota(parents.begin(), parents.end(), 0);
    const auto root = [&](int t) {
      for (; parents[t] != t; t = parents[t]) parents[t] = parents[parents[t]];
      return t;
    };
    std::vector<std::pair<Edge, int>> sides;
    sides.reserve(3 * triangles_.size());
    for (const int t : parents) {
      const auto [a, b, c] = triangles_[t];
      sides.insert(sides.end(), {{{a, b}, t}, {{a, c}, t}, {{b, c}, t}});
    }
    std::sort(sides.begin(), sides.end());
    std::vector<int> patches;
    for (const bool manifold : {true, false}) {
      for (std::size_t n = 0; n < sides.size();) {
        patches.clear();
        for (const Edge edge = sides[n].first; n < sides.size() && sides[n].first == edge; ++n)
          patches.push_back(root(sides[n].second));
        if ((patches.size() == 2) != manifold) continue;
        cancel_pairs(patches);
        for (const int patch : patches) parents[patch] = patches[0];
      }
    }
    for (int& parent : parents) parent = root(parent);
    return parents;
  }

  std::string name_;
  std::vector<Point> points_;
  std::vector<std::array<int, 3>> triangles_;
};

/// For each shell, 1 for a body and -1 for a cavity. A shell is of the other kind than the
/// innermost one that surrounds it without coming within `gap`.
inline std::vector<int> shell_signs(const Hierarchy& tree, double gap) {
  const int count = std::ranges::max(tree.facets(), {}, &Facet::shell).shell + 1;
  std::vector<std::vector<int>> around(count);
  std::vector<bool> seen(count);
  for (const Facet& facet : tree.facets()) {
    std::vector<int>& outer = around[facet.shell];
    if (!seen[facet.shell]) {
      seen[facet.shell] = true;
      outer = tree.shells_around(facet.corners[0]);
      std::erase(outer, facet.shell);
    }
    const Box own = facet.box();
    tree.search([&](const Box& box) { return !outer.empty() && box.meets(own, gap); },
                [&](const Facet& other) {
                  if (std::ranges::binary_search(outer, other.shell) &&
                      (facet.is_touched_by(other, gap) || other.is_touched_by(facet, gap)))
                    std::erase(outer, other.shell);
                });
  }
  // A shell has more around it than any of those has, so this order takes outer ones first.
  std::vector<int> order(count), depths(count), signs(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](int shell) { return around[shell].size(); });
  for (const int shell : order) {
    for (const int outer : around[shell])
      depths[shell] = std::max(depths[shell], depths[outer] + 1);
    signs[shell] = depths[shell] % 2 == 0 ? 1 : -1;
  }
  return signs;
}

}  // namespace heddle::flow::detail::facets
