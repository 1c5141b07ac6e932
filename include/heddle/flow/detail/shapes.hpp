// Where a simulation's bodies are, as the host sees them.
#pragma once

#include <limits>
#include <string>

#include <heddle/flow/detail/cut/lattice.hpp>
#include <heddle/flow/solid.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

struct Shape {
  std::string name;
  Solid solid;
  Distances custom;  ///< replaces the solid's own shape
  Point declared;    ///< the centre that goes with `custom`
  double slope = 1;  ///< the steepest that `custom` was found to be
};

/// Of the body that a point is deepest in, or nearest to.
struct Nearest {
  double depth = -std::numeric_limits<double>::infinity();
  int body = 0;
};

class Shapes {
 public:
  /// A distance may change this much faster than it should, and still no surface is overlooked.
  static constexpr double slack = 1.1;

  Shapes() = default;

  Shapes(const Domain& domain, std::vector<Shape> shapes)
      : domain_(domain), all_(std::move(shapes)) {
    for (Shape& shape : all_) {
      if (shape.custom) shape.slope = steepest(shape);
    }
  }

  const std::vector<Shape>& all() const { return all_; }
  bool move() const {
    return std::ranges::any_of(all_, [](const Shape& shape) { return shape.solid.moves(); });
  }

  /// Of one body, or of all.
  std::vector<Nearest> operator()(const std::vector<Point>& points, double time,
                                  std::optional<int> only = {}) const {
    std::vector<Nearest> found(points.size());
    for (int body = only.value_or(0); body < (only ? *only + 1 : std::ssize(all_)); ++body) {
      const Shape& shape = all_[body];
      const std::vector<double> own =
          shape.custom ? depths(shape, points, time) : std::vector<double>();
      for (std::size_t n = 0; n < points.size(); ++n) {
        const double depth = shape.custom ? own[n] : shape.solid.distance(points[n], time);
        if (depth > found[n].depth) found[n] = {depth, body};
      }
    }
    return found;
  }

  /// For each box of cells: 0 if a surface comes within about a cell of it, and otherwise 1 if it
  /// is inside and -1 if not. Boxes are halved until the distance from their middle decides.
  std::vector<int> classify(const Lattice& lattice, const std::vector<IndexBox>& boxes, double time,
                            std::optional<int> only = {}) const {
    constexpr int unknown = 2;
    std::vector<int> sides(boxes.size(), unknown);
    std::vector<std::pair<int, IndexBox>> open, next;
    for (int n = 0; n < std::ssize(boxes); ++n) open.emplace_back(n, boxes[n]);
    for (; !open.empty(); open = std::exchange(next, {})) {
      std::vector<Point> middles(open.size());
      std::ranges::transform(open, middles.begin(),
                             [&](const auto& part) { return middle(lattice, part.second); });
      const std::vector<Nearest> found = (*this)(middles, time, only);
      for (std::size_t n = 0; n < open.size(); ++n) {
        const auto& [whole, box] = open[n];
        const int side = found[n].depth > 0 ? 1 : -1;
        sides[whole] = sides[whole] == unknown || sides[whole] == side ? side : 0;
        if (sides[whole] == 0 || std::abs(found[n].depth) > slack * radius(lattice, box)) continue;
        const int axis = longest(lattice, box);
        if (axis < 0) {
          sides[whole] = 0;
          continue;
        }
        IndexBox low = box, high = box;
        low.upper[axis] = high.lower[axis] =
            box.lower[axis] + (box.upper[axis] - box.lower[axis]) / 2;
        next.insert(next.end(), {{whole, low}, {whole, high}});
      }
    }
    return sides;
  }

  static Point middle(const Lattice& lattice, const IndexBox& box) {
    Point x;
    for (int d = 0; d < 3; ++d)
      x[d] =
          lattice.domain.lower[d] + (0.5 * box.lower[d] + 0.5 * box.upper[d]) * lattice.spacing[d];
    return x;
  }

  static double radius(const Lattice& lattice, const IndexBox& box) {
    Point size;
    for (int d = 0; d < 3; ++d)
      size[d] = (box.upper[d] - box.lower[d] - lattice.flat(d)) * lattice.spacing[d];
    return std::hypot(size[0], size[1], size[2]) / 2;
  }

 private:
  /// Among the axes with several cells, or -1.
  static int longest(const Lattice& lattice, const IndexBox& box) {
    int axis = -1;
    double most = 0;
    for (int d = 0; d < 3; ++d) {
      const int cells = box.upper[d] - box.lower[d];
      if (cells < 2 || cells * lattice.spacing[d] <= most) continue;
      axis = d;
      most = cells * lattice.spacing[d];
    }
    return axis;
  }

  static std::vector<double> checked(const Shape& shape, const std::vector<Point>& points) {
    std::vector<double> values = shape.custom(points);
    for (std::size_t n = 0; n < points.size(); ++n) {
      if (!std::isfinite(values[n]))
        fail(shape.name, " has the distance ", values[n], " at (", points[n][0], ", ", points[n][1],
             ", ", points[n][2], ')');
    }
    return values;
  }

  /// Along a periodic axis, the body is the union of its two nearest copies.
  std::vector<double> depths(const Shape& shape, std::vector<Point> points, double time) const {
    const Solid& solid = shape.solid;
    for (Point& x : points) {
      for (int d = 0; d < 3; ++d) {
        x[d] -= std::fma(solid.velocity[d], time, solid.centre[d] - shape.declared[d]);
        if (solid.period[d] > 0)
          x[d] -= std::floor((x[d] - domain_.lower[d]) / solid.period[d]) * solid.period[d];
      }
    }
    std::vector<double> most = checked(shape, points);
    for (int axes = 1; axes < 8; ++axes) {
      const auto repeats = [&](int d) {
        return !(axes >> d & 1) || (solid.period[d] > 0 && !domain_.block.flat[d]);
      };
      if (!repeats(0) || !repeats(1) || !repeats(2)) continue;
      std::vector<Point> copies = points;
      for (Point& x : copies) {
        for (int d = 0; d < 3; ++d)
          x[d] += (axes >> d & 1) *
                  std::copysign(solid.period[d], domain_.lower[d] + solid.period[d] / 2 - x[d]);
      }
      const std::vector<double> more = checked(shape, copies);
      for (std::size_t n = 0; n < most.size(); ++n) most[n] = std::max(most[n], more[n]);
    }
    for (double& depth : most) depth /= solid.hollow ? -shape.slope : shape.slope;
    return most;
  }

  /// So any function that changes its sign at the surface serves as a distance.
  double steepest(const Shape& shape) const {
    constexpr int side = 24;
    const double step = 1e-3 * std::ranges::min(Lattice(domain_, 0).spacing.at);
    const BlockShape samples{{domain_.block.flat[0] ? 1 : side, domain_.block.flat[1] ? 1 : side,
                              domain_.block.flat[2] ? 1 : side}};
    std::vector<Point> points;
    for (int n = 0; n < samples.size(); ++n) {
      Point x;
      for (int d = 0; d < 3; ++d)
        x[d] = std::lerp(domain_.lower[d], domain_.upper[d],
                         (samples.cell(n)[d] + 0.5) / samples.cells[d]);
      for (int n_side = 0; n_side < 6; ++n_side)
        points.emplace_back(x)[n_side / 2] += n_side % 2 ? step : -step;
    }
    const std::vector<double> f = checked(shape, points);
    double most = 0;
    for (std::size_t n = 0; n < f.size(); n += 6)
      most = std::max(
          most, std::hypot(f[n + 1] - f[n], f[n + 3] - f[n + 2], f[n + 5] - f[n + 4]) / (2 * step));
    if (!(most > 0)) fail(shape.name, " has the same distance everywhere");
    return std::abs(most - 1) < 0.01 ? 1 : most;
  }

  Domain domain_ = {};
  std::vector<Shape> all_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
