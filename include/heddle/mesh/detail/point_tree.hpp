#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <utility>
#include <vector>

#include <heddle/mesh/point.hpp>

namespace heddle::mesh::detail {

/// The smallest box around some points.
struct Bounds {
  Point lower{HUGE_VAL, HUGE_VAL, HUGE_VAL}, upper{-HUGE_VAL, -HUGE_VAL, -HUGE_VAL};

  void include(Point p) {
    lower = {std::min(lower.x, p.x), std::min(lower.y, p.y), std::min(lower.z, p.z)};
    upper = {std::max(upper.x, p.x), std::max(upper.y, p.y), std::max(upper.z, p.z)};
  }

  bool meet(const Bounds& other) const {
    const Point above = other.upper - lower, below = upper - other.lower;
    return std::min({above.x, above.y, above.z, below.x, below.y, below.z}) >= 0;
  }

  int longest_axis() const {
    const Point size = upper - lower;
    return size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  }
};

/// A k-d tree of finite points. Unlike a grid of cells, it does not slow down on a graded mesh.
class PointTree {
 public:
  struct Item {
    Point point;
    std::int64_t id = 0;
  };

  explicit PointTree(std::vector<Item> items) : items_(std::move(items)), axes_(items_.size()) {
    split(0, std::ssize(items_));
  }

  /// Calls visit(item, distance) for each item within `radius` of `centre`.
  template <std::invocable<Item, double> Visit>
  void near(Point centre, double radius, const Visit& visit) const {
    search(0, std::ssize(items_), centre, radius, visit);
  }

 private:
  static constexpr std::int64_t leaf_size = 16;

  void split(std::int64_t begin, std::int64_t end) {
    if (end - begin <= leaf_size) return;
    Bounds bounds;
    for (std::int64_t n = begin; n < end; ++n) bounds.include(items_[n].point);
    const int axis = bounds.longest_axis();
    const auto along_axis = axis == 0 ? &Point::x : axis == 1 ? &Point::y : &Point::z;
    const std::int64_t middle = (begin + end) / 2;
    std::nth_element(
        items_.begin() + begin, items_.begin() + middle, items_.begin() + end,
        [&](const Item& a, const Item& b) { return a.point.*along_axis < b.point.*along_axis; });
    axes_[middle] = static_cast<std::uint8_t>(axis);
    split(begin, middle);
    split(middle + 1, end);
  }

  template <std::invocable<Item, double> Visit>
  void search(std::int64_t begin, std::int64_t end, Point centre, double radius,
              const Visit& visit) const {
    const auto consider = [&](const Item& item) {
      const Point gap = item.point - centre;
      if (dot(gap, gap) <= radius * radius) visit(item, norm(gap));
    };
    if (end - begin <= leaf_size) {
      std::for_each(items_.begin() + begin, items_.begin() + end, consider);
      return;
    }
    const std::int64_t middle = (begin + end) / 2;
    const double beyond = (centre - items_[middle].point)[axes_[middle]];
    consider(items_[middle]);
    if (beyond <= radius) search(begin, middle, centre, radius, visit);
    if (beyond >= -radius) search(middle + 1, end, centre, radius, visit);
  }

  std::vector<Item> items_;
  std::vector<std::uint8_t> axes_;  // of the split at each middle item
};

}  // namespace heddle::mesh::detail
