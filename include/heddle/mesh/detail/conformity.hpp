// Finds what would make a mesh another domain than its author meant: cracks, hanging nodes and
// overlaps. Each shows at the mesh's outer faces, so only their elements are probed.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/mesh/detail/hulls.hpp>
#include <heddle/mesh/detail/quad.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh::detail {

/// Whether a point lies in the element, by Newton's method within the reference cube.
inline bool contains(const Shape& shape, Point p) {
  Point q;
  for (int iteration = 0; iteration < 30; ++iteration) {
    const Point gap = p - shape.at(q);
    const std::array<Point, 3> slopes = shape.slopes(q);
    const double jacobian = dot(slopes[0], cross(slopes[1], slopes[2]));
    Point step, next;
    for (int a = 0; a < 3; ++a) {
      step[a] = dot(gap, cross(slopes[(a + 1) % 3], slopes[(a + 2) % 3])) / jacobian;
      next[a] = std::clamp(q[a] + step[a], -1.0, 1.0);
    }
    if (!(norm(next - q) > 1e-6)) return norm(step) < 1e-5;
    q = next;
  }
  return false;
}

class Conformity {
 public:
  enum class Face : char { shared, periodic, labelled, unlabelled };

  /// `faces` is by Side::index().
  Conformity(std::span<const Shape> shapes, std::span<const ElementLinks> links,
             std::span<const Face> faces)
      : shapes_(shapes), links_(links), faces_(faces), tree_(shapes) {}

  /// Throws at an element's first fault.
  void check(std::int64_t e) const {
    const auto own = faces_.subspan(6 * e, 6);
    if (std::ranges::count(own, Face::shared) == 6) return;
    Hull hull = tree_.hull(e);
    for (int f = 0; f < 6; ++f) {
      if (own[f] == Face::unlabelled) hull.margin += closeness({e, f});
    }
    Slabs slabs(*hull.corners);
    slabs.include(hull);
    tree_.near(hull, [&](std::int64_t other) {
      if (other != e && slabs.meet(tree_.hull(other))) check_pair(e, other);
    });
  }

 private:
  std::int64_t name(std::int64_t element) const { return shapes_[element].label; }

  /// Faces that are nearer than this touch: a thousandth of the shorter edge, or a quarter of the
  /// element's thickness.
  double closeness(Side side) const {
    const Quad quad(shapes_, side), opposite(shapes_, {side.element, side.face ^ 1});
    return std::min(1e-3 * norm(quad.area()) / quad.diameter(),
                    norm(quad.centre() - opposite.centre()) / 4);
  }

  int shared_vertices(std::int64_t e, std::int64_t other) const {
    int count = 0;
    for (const Link mine : links_[e].vertices) {
      for (const Link theirs : links_[other].vertices) count += mine.number() == theirs.number();
    }
    return count;
  }

  void check_pair(std::int64_t e, std::int64_t other) const {
    const int shared = shared_vertices(e, other);
    if (shared >= 4) return;  // the numbering has found them back to back
    Slabs slabs(shapes_[other].corners);
    slabs.include(tree_.hull(other));
    const auto holds = [&](Point p) { return slabs.hold(p) && contains(shapes_[other], p); };
    // Neighbours may cut into each other by what a file has rounded away.
    if (holds(shapes_[e].at({}))) overlap(e, other);
    for (int f = 0; f < 6; ++f) {
      const Side side{e, f};
      if (faces_[side.index()] == Face::shared) continue;
      for (int n = 0; n < 9 && shared == 0; ++n) {
        const int across = n % 3 - 1, up = n / 3 - 1;
        if (holds(shapes_[e].at(0.9 * on_face(f, across, up)))) overlap(e, other);
      }
      if (faces_[side.index()] == Face::unlabelled) check_contact(side, other, holds);
    }
  }

  /// A labelled face on either side makes it a thin wall.
  template <std::predicate<Point> Holds>
  void check_contact(Side side, std::int64_t other, const Holds& holds) const {
    const Quad quad(shapes_, side);
    const Point outward = unit(quad.area());
    bool opposed = false;
    for (int f = 0; f < 6; ++f) {
      const Face kind = faces_[Side{other, f}.index()];
      if (kind == Face::shared || dot(outward, unit(Quad(shapes_, {other, f}).area())) > -0.7)
        continue;
      if (kind == Face::labelled) return;
      opposed = true;
    }
    if (!opposed) return;
    for (const auto& [a, b] : {std::array{0, 0}, {-1, -1}, {1, -1}, {-1, 1}, {1, 1}}) {
      const Point p = shapes_[side.element].at(on_face(side.face, a / 2.0, b / 2.0));
      if (holds(p + closeness(side) * outward)) touch(side, other);
    }
  }

  /// The reference point (a, b) of a face.
  static Point on_face(int face, double a, double b) {
    Point q;
    q[face / 2] = face % 2 == 0 ? -1 : 1;
    q[other_axes(face / 2)[0]] = a;
    q[other_axes(face / 2)[1]] = b;
    return q;
  }

  [[noreturn]] void overlap(std::int64_t e, std::int64_t other) const {
    fail("elements ", name(e), " and ", name(other),
         " overlap; if they belong to two volumes, cut one out of the other (in Gmsh, with "
         "BooleanFragments)");
  }

  [[noreturn]] void touch(Side side, std::int64_t other) const {
    const Quad quad(shapes_, side);
    for (int f = 0; f < 6; ++f) {
      if (overlay({}, quad, Quad(shapes_, {other, f})).gap > 0.05 * quad.diameter()) continue;
      fail("elements ", name(side.element), " and ", name(other),
           " have a face in common, but not its nodes; merge those (in Gmsh, with Coherence Mesh), "
           "or "
           "label the faces if a thin wall is meant");
    }
    fail("elements ", name(side.element), " and ", name(other),
         " touch with faces that do not match, as at a hanging node; mesh both sides alike, or "
         "label "
         "the faces if a thin wall is meant");
  }

  std::span<const Shape> shapes_;
  std::span<const ElementLinks> links_;
  std::span<const Face> faces_;
  HullTree tree_;
};

}  // namespace heddle::mesh::detail
