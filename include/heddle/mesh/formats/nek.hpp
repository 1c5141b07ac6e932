#pragma once

// What the formats of Nek5000 and Neko share.

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <unordered_map>
#include <utility>

#include <heddle/mesh/detail/shapes.hpp>
#include <heddle/mesh/formats/input.hpp>

namespace heddle::mesh::detail {

using NekParameters = std::array<double, 5>;

/// Our number for each of Nek's faces s-, r+, s+, r-, t-, t+.
inline constexpr std::array<int, 6> face_from_nek{2, 1, 3, 0, 4, 5};

inline void check_dimension(std::int64_t dimension) {
  if (dimension == 2) fail("the mesh is two-dimensional, and only hexahedra are supported");
  if (dimension != 3) fail("the file is damaged: it declares ", dimension, " dimensions");
}

/// An edge's or face's number from 0, given the file's number from 1 to `count`.
inline int checked_side(std::int64_t side, int count, std::int64_t label) {
  if (side < 1 || side > count) {
    fail("a record refers to side ", side, " of element ", label, ", which is not from 1 to ",
         count);
  }
  return static_cast<int>(side - 1);
}

/// Collects curve records, which come in any order, and then bends the shapes.
class CurveRecords {
 public:
  explicit CurveRecords(std::span<Shape> shapes) : shapes_(shapes) {}

  /// `kind` is Nek's letter, and `side` its number for an edge or face, from 1.
  void add(std::int64_t element, char kind, std::int64_t side, const NekParameters& p) {
    const Corners& corners = shapes_[element].corners;
    const std::int64_t label = shapes_[element].label;
    const auto edge = [&] { return NekCurves::nek_edge(checked_side(side, 12, label)); };
    NekCurves& curves = curves_[element];
    if (kind == 'm') {
      curves.add_midpoint(corners, edge(), {p[0], p[1], p[2]});
    } else if (kind == 'C') {
      // Nek5000 leaves the rising edges straight.
      if (side <= 8 && !curves.add_arc(corners, edge(), p[0])) {
        fail("no arc of radius ", p[0], " spans edge ", side, " of element ", label);
      }
    } else if (kind == 's') {
      const int face = face_from_nek[checked_side(side, 6, label)];
      if (!curves.add_sphere(corners, face, {p[0], p[1], p[2]}, p[3])) {
        fail("the corners of face ", side, " of element ", label, " are not on its sphere");
      }
    } else {
      fail("element ", label, " has a curve of type ", excerpt({&kind, 1}),
           ", and only 'm', 'C' and 's' are supported");
    }
  }

  void apply() && {
    for (auto& [element, curves] : curves_) {
      if (!curves.empty())
        shapes_[element].curvature = std::make_shared<Curvature>(std::move(curves));
    }
  }

 private:
  std::span<Shape> shapes_;
  std::unordered_map<std::int64_t, NekCurves> curves_;
};

}  // namespace heddle::mesh::detail
