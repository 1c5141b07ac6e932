#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <unordered_map>
#include <vector>

#include <heddle/core/error.hpp>
#include <heddle/mesh/detail/frames.hpp>
#include <heddle/mesh/detail/numbering.hpp>
#include <heddle/mesh/detail/shapes.hpp>
#include <heddle/mesh/faces.hpp>
#include <heddle/mesh/point.hpp>

namespace heddle::mesh {

inline constexpr std::int64_t max_elements = 100'000'000;
inline constexpr int max_lx = 256;

/// Whether the points of a periodic pair count as one.
enum class Periodic { joined, apart };

namespace detail {
class Builder;
class PartNumbering;
}  // namespace detail

/// A conforming mesh of hexahedra, or a part of one, for any polynomial degree.
/// It never changes, so threads may share it.
class Mesh {
 public:
  std::int64_t elements() const { return std::ssize(shapes_); }

  /// 2 if the source is a plane mesh, else 3. A plane mesh is a slab from z = 0 to thickness(): one
  /// periodic layer of elements, whose t runs along z.
  int dimension() const { return thickness_ > 0 ? 2 : 3; }

  /// The slab's, which is about a typical element's edge; 0 in three dimensions.
  double thickness() const { return thickness_; }

  /// The number by which the mesh's source knows an element.
  std::int64_t element_label(std::int64_t element) const { return shape(element).label; }

  /// The same for all elements.
  std::vector<std::int64_t> element_labels() const {
    std::vector<std::int64_t> all(shapes_.size());
    std::ranges::transform(shapes_, all.begin(), &detail::Shape::label);
    return all;
  }

  /// An element's map at the tensor grid of `nodes` in [-1, 1]. With n nodes, x, y and z hold n^3
  /// values each, that of point (i, j, k) at i + n (j + n k).
  void coordinates(std::int64_t element, std::span<const double> nodes, std::span<double> x,
                   std::span<double> y, std::span<double> z) const {
    const std::size_t n = nodes.size();
    if (n > max_lx) detail::fail("nodes must hold at most ", max_lx, " values, not ", n);
    for (const std::size_t size : {x.size(), y.size(), z.size()}) {
      if (size != n * n * n) {
        detail::fail("x, y and z must hold ", n * n * n, " values each, not ", size);
      }
    }
    shape(element).evaluate({nodes, x, y, z});
  }

  /// A positive id for each point i + lx (j + lx (k + lx e)), equal exactly where points coincide.
  /// The whole mesh uses 1 to unique_points(lx). The lx nodes must be symmetric about 0.
  std::vector<std::int64_t> global_ids(int lx, Periodic periodic = Periodic::joined) const {
    check_lx(lx);
    const detail::Numbering& numbers = numbering(periodic);
    const std::int64_t points = lx * lx * lx;
    std::vector<std::int64_t> ids(elements() * points);
    for (std::int64_t e = 0; e < elements(); ++e) {
      numbers.write_ids(numbers.elements[e], lx, &ids[e * points]);
    }
    return ids;
  }

  /// The number of distinct ids in the whole mesh, also when this is a subset.
  std::int64_t unique_points(int lx, Periodic periodic = Periodic::joined) const {
    check_lx(lx);
    return numbering(periodic).points(lx);
  }

  /// Each face of the domain's boundary that is not periodic, once, with its first label if any.
  /// This and the following lists are sorted by element, then face.
  std::span<const BoundaryFace> boundary() const { return boundary_; }

  /// Each labelled face that lies between two elements, with its first label.
  std::span<const BoundaryFace> interfaces() const { return interfaces_; }

  /// Every label in the source, wherever its face lies; a face may have several.
  std::span<const BoundaryFace> labels() const { return labels_; }

  /// Each periodic pair once. A subset keeps the pairs of which it has both elements.
  std::span<const PeriodicPair> periodic() const { return periodic_; }

  /// The distinct motions, inverses left out, that join the periodic pairs of the whole mesh.
  std::span<const RigidMap> periodic_maps() const { return maps_; }

  /// The points at which vectors turn across a periodic pair. Translations give none.
  std::vector<PeriodicFrame> periodic_frames(int lx) const {
    check_lx(lx);
    std::vector<PeriodicFrame> points;
    for (const auto& [element, part, frame] : frames_) {
      const auto first = [&](int place) { return place == 2 ? lx - 1 : place; };
      const auto end = [&](int place) { return place == 2 ? lx : first(place + 1); };
      for (int k = first(part / 9); k < end(part / 9); ++k) {
        for (int j = first(part / 3 % 3); j < end(part / 3 % 3); ++j) {
          for (int i = first(part % 3); i < end(part % 3); ++i)
            points.push_back({i + lx * (j + lx * (k + lx * element)), frame});
        }
      }
    }
    return points;
  }

  /// The given elements, each at most once, in the given order. They keep their ids, their labels
  /// and their share of the boundary; the faces that the choice cuts are not boundary.
  Mesh subset(std::span<const std::int64_t> elements) const {
    Mesh part;
    Positions positions(elements.size());
    part.shapes_.reserve(elements.size());
    for (const std::int64_t e : elements) {
      if (!positions.emplace(e, part.elements()).second) {
        detail::fail("a subset must not list element ", e, " twice");
      }
      part.shapes_.push_back(shape(e));
    }
    part.apart_ = pick(apart_, elements);
    if (!maps_.empty()) part.joined_ = pick(joined_, elements);
    part.boundary_ = pick(boundary_, elements);
    part.interfaces_ = pick(interfaces_, elements);
    part.labels_ = pick(labels_, elements);
    part.maps_ = maps_;
    part.thickness_ = thickness_;
    part.frames_ = pick(frames_, elements);
    for (PeriodicPair pair : pick(periodic_, elements)) {
      const auto partner = positions.find(pair.partner);
      if (partner == positions.end()) continue;
      pair.partner = partner->second;
      part.periodic_.push_back(pair);
    }
    return part;
  }

 private:
  friend class detail::Builder;
  friend class detail::PartNumbering;
  template <bool packs>
  friend class detail::Packing;
  using Positions = std::unordered_map<std::int64_t, std::int64_t>;

  static void check_lx(int lx) {
    if (lx < 2 || lx > max_lx) detail::fail("lx must be from 2 to ", max_lx, ", not ", lx);
  }

  const detail::Shape& shape(std::int64_t element) const {
    if (element < 0 || element >= elements()) {
      detail::fail("element must be at least 0 and below ", elements(), ", not ", element);
    }
    return shapes_[element];
  }

  const detail::Numbering& numbering(Periodic periodic) const {
    return periodic == Periodic::joined && !maps_.empty() ? joined_ : apart_;
  }

  static detail::Numbering pick(const detail::Numbering& whole,
                                std::span<const std::int64_t> elements) {
    detail::Numbering part{{}, whole.vertices, whole.edges, whole.faces, whole.cells};
    part.elements.reserve(elements.size());
    for (const std::int64_t e : elements) part.elements.push_back(whole.elements[e]);
    return part;
  }

  template <std::copyable Face>
  static std::vector<Face> pick(const std::vector<Face>& whole,
                                std::span<const std::int64_t> elements) {
    std::vector<Face> part;
    for (std::int64_t n = 0; n < std::ssize(elements); ++n) {
      auto face = std::partition_point(whole.begin(), whole.end(),
                                       [&](const Face& f) { return f.element < elements[n]; });
      for (; face != whole.end() && face->element == elements[n]; ++face) {
        part.emplace_back(*face).element = n;
      }
    }
    return part;
  }

  std::vector<detail::Shape> shapes_;
  detail::Numbering apart_, joined_;  // joined_ is empty without periodicity
  std::vector<BoundaryFace> boundary_, interfaces_, labels_;
  std::vector<PeriodicPair> periodic_;
  std::vector<RigidMap> maps_;
  std::vector<detail::FramedPart> frames_;
  double thickness_ = 0;
};

}  // namespace heddle::mesh
