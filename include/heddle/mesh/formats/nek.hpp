#pragma once

// What the formats of Nek5000 and Neko share.

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <tuple>
#include <unordered_map>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/periodic.hpp>
#include <heddle/mesh/detail/slab.hpp>
#include <heddle/mesh/detail/vertex_matching.hpp>
#include <heddle/mesh/formats/id_index.hpp>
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

/// What a file says of an element, beyond its corners. Elements go by their labels.
struct NekEntry {
  /// A `partner` is the other face of a `pair`.
  enum class Kind { curve, label, pair, partner };

  Kind kind = Kind::curve;
  std::int64_t element = 0;
  std::int64_t side = 0;  ///< of a curve, Nek's number for its edge or face; else our face
  std::string name = {};  ///< of a curve, Nek's letter
  NekParameters parameters = {};
  std::int64_t partner = 0;
  int partner_face = 0, label = 0, section = 0;

  auto members() {
    return std::tie(kind, element, side, name, parameters, partner, partner_face, label, section);
  }
};

template <class F>
concept NekSink = std::invocable<F&, NekEntry>;

template <NekSink Sink>
void add_curve(const NekRecord& r, Sink& add) {
  if (!r.code.empty()) add({NekEntry::Kind::curve, r.element, r.side, r.code, r.parameters});
}

template <NekSink Sink>
void add_condition(const NekRecord& r, int section, int dimension, Sink& add) {
  const auto is = [&](const char* code) { return heddle::detail::same_letters(r.code, code); };
  const auto face = [&](std::int64_t element, std::int64_t side) {
    return face_from_nek[checked_side(side, 2 * dimension, element)];
  };
  if (r.code.empty() || is("E")) return;
  NekEntry entry{NekEntry::Kind::label, r.element, face(r.element, r.side), r.code};
  entry.section = section;
  if (is("P")) {
    entry.kind = NekEntry::Kind::pair;
    entry.partner = whole(r.parameters[0]);
    entry.partner_face = face(entry.partner, whole(r.parameters[1]));
  } else if (is("A") && dimension == 2) {
    refuse_axisymmetric(heddle::detail::concat("element ", r.element, " has the condition A"));
  } else if (is("EXO") || is("MSH")) {
    const std::int64_t id = whole(r.parameters[4]);
    if (!std::in_range<int>(id)) fail("the boundary label ", id, " is too large");
    entry.label = static_cast<int>(id);
  }
  add(std::move(entry));
}

/// A reader's share of a file's elements.
struct NekElements {
  int dimension = 0;
  std::vector<Shape> shapes;             ///< in two dimensions, only x and y of four corners
  std::vector<std::int32_t> marks = {};  ///< those of match_corners
};

/// Collects the entries about some elements, which come in any order, and then makes the Mesh.
class NekMesh {
 public:
  explicit NekMesh(NekElements elements)
      : dimension_(elements.dimension),
        shapes_(std::move(elements.shapes)),
        marks_(std::move(elements.marks)),
        index_(labels_of(shapes_), "element") {
    if (dimension_ == 2) extrude(shapes_);
  }

  int faces() const { return 2 * dimension_; }

  std::int64_t position(std::int64_t label) const {
    const auto found = index_.find(label);
    if (!found) fail("a record refers to element ", label, ", which does not exist");
    return *found;
  }

  void operator()(NekEntry entry) {
    const std::int64_t element = position(entry.element);
    const int face = static_cast<int>(entry.side);
    if (entry.kind == NekEntry::Kind::curve) {
      bend(element, entry.name[0], entry.side, entry.parameters);
    } else if (entry.kind == NekEntry::Kind::pair) {
      pairs_.push_back({{element, face}, {position(entry.partner), entry.partner_face}, {}});
    } else {
      labels_.push_back({element, face, entry.label, std::move(entry.name), entry.section});
    }
  }

  /// With their curves.
  std::vector<Shape> take_shapes() {
    for (auto& [element, curves] : curves_) {
      if (!curves.empty())
        shapes_[element].curvature = std::make_shared<Curvature>(std::move(curves));
    }
    return std::move(shapes_);
  }

  Mesh finish() && {
    std::vector<Shape> shapes = take_shapes();
    const Rounding rounding(shapes);
    const std::vector<CornerIds> ids = match_corners(shapes, rounding, marks_);
    Builder builder(std::move(shapes), ids, 8 * std::ssize(ids), dimension_);
    for (BoundaryFace& label : labels_) builder.add_label(std::move(label));
    join_periodic(builder, std::move(pairs_), rounding);
    return std::move(builder).finish();
  }

 private:
  static std::vector<std::int64_t> labels_of(std::span<const Shape> shapes) {
    std::vector<std::int64_t> labels(shapes.size());
    std::ranges::transform(shapes, labels.begin(), &Shape::label);
    return labels;
  }

  /// `kind` is Nek's letter, and `side` its number for an edge or face, from 1.
  void bend(std::int64_t element, char kind, std::int64_t side, const NekParameters& p) {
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
    const int edge = checked_side(side, dimension_ == 2 ? 4 : 12, shape.label);
    bend_edge(element, kind, edge, p);
    if (dimension_ == 2) bend_edge(element, kind, edge + 4, p);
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
  std::vector<std::int32_t> marks_;
  IdIndex index_;
  std::unordered_map<std::int64_t, NekCurves> curves_;
  std::vector<BoundaryFace> labels_;
  std::vector<FacePair> pairs_;
};

/// The reader of a binary file. Its constructor reads the header, and a share of the rest follows.
template <class R>
concept NekReader = requires(R& reader, Share share, NekMesh& mesh) {
  { reader.elements() } -> std::same_as<std::int64_t>;
  { reader.dimension() } -> std::same_as<int>;
  { reader.read_elements(share) } -> std::same_as<NekElements>;
  reader.read_entries(share, mesh);
};

template <NekReader Reader>
Mesh read_whole(Reader reader) {
  NekMesh mesh(reader.read_elements({}));
  reader.read_entries({}, mesh);
  return std::move(mesh).finish();
}

}  // namespace heddle::mesh::detail
