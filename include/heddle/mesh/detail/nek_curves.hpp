#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <vector>

#include <heddle/mesh/detail/grid.hpp>

namespace heddle::mesh::detail {

template <bool packs>
class Packing;

/// Curved edges and faces as Nek5000 defines them. Each moves its own points and fades linearly
/// across the element: first the parabolas, then the spheres, then the arcs.
class NekCurves {
 public:
  /// The corners at which an edge starts and ends.
  using Ends = std::array<int, 2>;

  /// Nek's edges 0 to 3 go round the bottom, 4 to 7 round the top, and 8 to 11 rise.
  static Ends nek_edge(int edge) {
    const int first = edge % 8;
    const int second = edge < 8 ? first / 4 * 4 + (first + 1) % 4 : first + 4;
    return {corner_from_file[first], corner_from_file[second]};
  }

  /// Makes an edge the parabola through a midpoint.
  void add_midpoint(const Corners& corners, Ends ends, Point midpoint) {
    const auto [p, q] = ends;
    const Point bulge = departure(corners, midpoint, along(corners[p], corners[q], 0));
    if (bulge != Point{}) put(parabolas_, {edge_between(p, q), bulge});
  }

  /// Makes an edge an arc in the x-y plane, which bulges to the right if the radius is positive.
  /// Returns false if no arc of this radius joins the edge's ends.
  bool add_arc(const Corners& corners, Ends ends, double radius) {
    const auto [p, q] = ends;
    const Point chord = corners[std::max(p, q)] - corners[std::min(p, q)];
    const Point flat{chord.x, chord.y, 0};
    const double sine = norm(flat) / (2 * std::abs(radius));
    if (!(sine > 0 && sine <= 1 + 1e-5)) return false;
    const double side = (radius > 0) == (p < q) ? 1 : -1;
    put(arcs_, {edge_between(p, q), flat / 2, side, std::asin(std::min(sine, 1.0))});
    return true;
  }

  /// Puts a face (our numbering) on a sphere. Returns false if its corners are far from it.
  bool add_sphere(const Corners& corners, int face, Point centre, double radius) {
    Sphere sphere{face, centre, radius, on_face(corners, face)};
    for (Point& ray : sphere.rays) {
      if (!(std::abs(norm(ray - centre) - radius) < 0.01 * radius)) return false;
      ray = unit(ray - centre);
    }
    put(spheres_, sphere);
    return true;
  }

  bool empty() const { return parabolas_.empty() && spheres_.empty() && arcs_.empty(); }

  /// Adds the curvature to a grid that holds the trilinear map.
  void bend(const Corners& corners, const Grid& grid) const {
    for (const Parabola& parabola : parabolas_) bend_edge(parabola, grid);
    for (std::size_t n = 0; n < spheres_.size(); ++n) bend_face(corners, n, grid);
    for (const Arc& arc : arcs_) bend_edge(arc, grid);
  }

 private:
  template <bool packs>
  friend class Packing;

  struct Parabola {
    int place;  ///< the edge
    Point bulge;

    Point offset(double q) const { return (1 - q * q) * bulge; }
  };

  struct Arc {
    int place;  ///< the edge
    Point half_chord;
    double side, half_angle;

    Point offset(double q) const {
      const double sine = std::sin(half_angle);
      const double forward = std::sin(half_angle * q) / sine - q;
      const double outward =
          2 * std::sin(half_angle * fade(0, q)) * std::sin(half_angle * fade(1, q)) / sine;
      return forward * half_chord + side * outward * Point{half_chord.y, -half_chord.x, 0};
    }
  };

  struct Sphere {
    int place;  ///< the face
    Point centre;
    double radius;
    std::array<Point, 4> rays;  ///< unit vectors to the face's corners

    /// The point at q on the great circle between two unit vectors, uniform in angle.
    static Point great_circle(Point from, Point to, double q) {
      const double angle = 2 * std::atan2(norm(to - from), norm(to + from));
      return unit(std::sin(angle * fade(0, q)) * from + std::sin(angle * fade(1, q)) * to);
    }

    /// Where the great circles that join matching points of opposite edges cross.
    Point at(double a, double b) const {
      const Point left = great_circle(rays[0], rays[2], b);
      const Point right = great_circle(rays[1], rays[3], b);
      const Point bottom = great_circle(rays[0], rays[1], a);
      const Point top = great_circle(rays[2], rays[3], a);
      const Point ray = unit(cross(cross(left, right - left), cross(bottom, top - bottom)));
      return centre + std::copysign(radius, dot(ray, left + right)) * ray;
    }
  };

  /// A later curve replaces an earlier one of its kind in the same place.
  template <std::copyable Curve>
  static void put(std::vector<Curve>& curves, const Curve& curve) {
    std::erase_if(curves, [&](const Curve& old) { return old.place == curve.place; });
    curves.push_back(curve);
  }

  template <std::copyable Curve>
  static void bend_edge(const Curve& curve, const Grid& grid) {
    const int axis = curve.place / 4;
    const auto [a, b] = other_axes(axis);
    for (int i = 0; i < grid.size(); ++i) {
      const Point offset = curve.offset(grid.nodes[i]);
      for (int k = 0; k < grid.size(); ++k) {
        const Point faded = fade(curve.place & 2, grid.nodes[k]) * offset;
        for (int j = 0; j < grid.size(); ++j) {
          grid.add(i * grid.stride(axis) + j * grid.stride(a) + k * grid.stride(b),
                   fade(curve.place & 1, grid.nodes[j]) * faded);
        }
      }
    }
  }

  void bend_face(const Corners& corners, std::size_t sphere, const Grid& grid) const {
    const int face = spheres_[sphere].place;
    const auto [a, b] = other_axes(face / 2);
    for (int k = 0; k < grid.size(); ++k) {
      for (int j = 0; j < grid.size(); ++j) {
        Point q;
        q[a] = grid.nodes[j];
        q[b] = grid.nodes[k];
        const Point offset = sphere_offset(corners, sphere, q);
        for (int i = 0; i < grid.size(); ++i) {
          grid.add(i * grid.stride(face / 2) + j * grid.stride(a) + k * grid.stride(b),
                   fade(face % 2, grid.nodes[i]) * offset);
        }
      }
    }
  }

  /// How far a sphere moves the projection of q on its face, after the curves that precede it.
  Point sphere_offset(const Corners& corners, std::size_t sphere, Point q) const {
    const int face = spheres_[sphere].place;
    q[face / 2] = face % 2 == 0 ? -1 : 1;
    Point before = trilinear(corners, q);
    for (const Parabola& parabola : parabolas_) {
      const int edge = parabola.place;
      const auto [a, b] = other_axes(edge / 4);
      before += fade(edge & 1, q[a]) * fade(edge & 2, q[b]) * parabola.offset(q[edge / 4]);
    }
    for (std::size_t n = 0; n < sphere; ++n) {
      const int earlier = spheres_[n].place;
      before += fade(earlier % 2, q[earlier / 2]) * sphere_offset(corners, n, q);
    }
    const auto [a, b] = other_axes(face / 2);
    const Sphere& own = spheres_[sphere];
    Point offset = own.at(q[a], q[b]) - before;
    // Corners that are slightly off the sphere stay, since elements without this face share them.
    for (int c = 0; c < 4; ++c) {
      const Point miss = corners[face_corner(face, c)] - own.centre - own.radius * own.rays[c];
      offset += fade(c & 1, q[a]) * fade(c & 2, q[b]) * miss;
    }
    return offset;
  }

  std::vector<Parabola> parabolas_;
  std::vector<Sphere> spheres_;
  std::vector<Arc> arcs_;
};

}  // namespace heddle::mesh::detail
