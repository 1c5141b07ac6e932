#pragma once

// What the formats of Nek5000 and Neko share.

#include <array>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/periodic.hpp>
#include <heddle/mesh/detail/slab.hpp>
#include <heddle/mesh/detail/vertex_matching.hpp>
#include <heddle/mesh/formats/input.hpp>

namespace heddle::mesh::detail {

using NekParameters = std::array<double, 5>;

/// A curve or a boundary condition of a .rea or .re2 file, in Nek's numbers from 1.
struct NekRecord {
  std::int64_t element = 0, side = 0;
  NekParameters parameters{};
  std::string code;
};

/// Our number for each of Nek's faces s-, r+, s+, r-, t-, t+.
inline constexpr std::array<int, 6> face_from_nek{2, 1, 3, 0, 4, 5};

inline int checked_dimension(std::int64_t dimension) {
  if (dimension != 2 && dimension != 3)
    fail("the file is damaged: it declares ", dimension, " dimensions");
  return static_cast<int>(dimension);
}

/// An edge's or face's number from 0, given the file's number from 1 to `count`.
inline int checked_side(std::int64_t side, int count, std::int64_t label) {
  if (side < 1 || side > count) {
    fail("a record refers to side ", side, " of element ", label, ", which is not from 1 to ",
         count);
  }
  return static_cast<int>(side - 1);
}

/// An integer that the file holds as a real number.
inline std::int64_t whole(double value) {
  if (!(std::abs(value) < 1e18) || value != std::trunc(value)) {
    fail("the file is damaged: it has ", value, " in the place of a count or an index");
  }
  return static_cast<std::int64_t>(value);
}

[[noreturn]] inline void refuse_axisymmetric(const std::string& evidence) {
  fail("the case is axisymmetric (", evidence, "), and only plane and solid ones are supported");
}

/// Collects the records about some elements, which come in any order, and then makes the Mesh.
class NekMesh {
 public:
  /// In two dimensions, the shapes need only x and y of their first four corners.
  NekMesh(int dimension, std::vector<Shape> shapes)
      : dimension_(dimension), shapes_(std::move(shapes)) {
    if (dimension == 2) extrude(shapes_);
  }

  int faces() const { return 2 * dimension_; }
  int edges() const { return dimension_ == 2 ? 4 : 12; }

  void add_label(BoundaryFace label) { labels_.push_back(std::move(label)); }
  void add_pair(Side from, Side to) { pairs_.push_back({from, to, {}}); }

  /// `kind` is Nek's letter, and `side` its number for an edge or face, from 1.
  void add_curve(std::int64_t element, char kind, std::int64_t side, const NekParameters& p) {
    const Shape& shape = shapes_[element];
    if (kind == 's' && dimension_ == 3) {
      const int face = face_from_nek[checked_side(side, 6, shape.label)];
      if (!curves_[element].add_sphere(shape.corners, face, {p[0], p[1], p[2]}, p[3])) {
        fail("the corners of face ", side, " of element ", shape.label, " are not on its sphere");
      }
      return;
    }
    if (kind != 'm' && kind != 'C') {
      fail("element ", shape.label, " has a curve of type ", excerpt({&kind, 1}), ", and only ",
           dimension_ == 3 ? "'m', 'C' and 's'" : "'m' and 'C'", " are supported");
    }
    const int edge = checked_side(side, edges(), shape.label);
    bend_edge(element, kind, edge, p);
    if (dimension_ == 2) bend_edge(element, kind, edge + 4, p);
  }

  void add_curve(const NekRecord& r) {
    if (!r.code.empty()) add_curve(position(r.element), r.code[0], r.side, r.parameters);
  }

  void add_condition(const NekRecord& r, int section) {
    const auto is = [&](const char* code) { return heddle::detail::same_letters(r.code, code); };
    if (r.code.empty() || is("E")) return;
    const Side here = face(r.element, r.side);
    if (is("P")) return add_pair(here, face(whole(r.parameters[0]), whole(r.parameters[1])));
    if (is("A") && dimension_ == 2)
      refuse_axisymmetric(heddle::detail::concat("element ", r.element, " has the condition A"));
    const std::int64_t id = is("EXO") || is("MSH") ? whole(r.parameters[4]) : 0;
    if (!std::in_range<int>(id)) fail("the boundary label ", id, " is too large");
    add_label({here.element, here.face, static_cast<int>(id), r.code, section});
  }

  /// `marks` is that of connect_by_position.
  Mesh finish(std::span<const std::int32_t> marks = {}) && {
    for (auto& [element, curves] : curves_) {
      if (!curves.empty())
        shapes_[element].curvature = std::make_shared<Curvature>(std::move(curves));
    }
    Builder builder = connect_by_position(std::move(shapes_), dimension_, marks);
    for (BoundaryFace& label : labels_) builder.add_label(std::move(label));
    join_periodic(builder, std::move(pairs_));
    return std::move(builder).finish();
  }

 private:
  std::int64_t position(std::int64_t label) const {
    if (label < 1 || label > std::ssize(shapes_)) {
      fail("a record refers to element ", label, ", which does not exist");
    }
    return label - 1;
  }

  Side face(std::int64_t label, std::int64_t side) const {
    return {position(label), face_from_nek[checked_side(side, faces(), label)]};
  }

  void bend_edge(std::int64_t element, char kind, int edge, const NekParameters& p) {
    const Shape& shape = shapes_[element];
    const NekCurves::Ends ends = NekCurves::nek_edge(edge);
    if (kind == 'm') {
      const double z = dimension_ == 2 ? shape.corners[ends[0]].z : p[2];
      curves_[element].add_midpoint(shape.corners, ends, {p[0], p[1], z});
    } else if (edge < 8 && !curves_[element].add_arc(shape.corners, ends, p[0])) {
      // Nek5000 leaves the rising edges straight.
      fail("no arc of radius ", p[0], " spans edge ", edge + 1, " of element ", shape.label);
    }
  }

  int dimension_;
  std::vector<Shape> shapes_;
  std::unordered_map<std::int64_t, NekCurves> curves_;
  std::vector<BoundaryFace> labels_;
  std::vector<FacePair> pairs_;
};

}  // namespace heddle::mesh::detail
