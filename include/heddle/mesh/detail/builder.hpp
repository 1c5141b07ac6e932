#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/conformity.hpp>
#include <heddle/mesh/detail/seams.hpp>
#include <heddle/mesh/detail/validity.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh::detail {

/// Makes a Mesh from elements, then labels and periodic seams. Every source goes through it.
class Builder {
 public:
  enum class Kind : char { open, shared, periodic };

  /// Takes shapes that passed check_shape, and for each its eight vertices, in [0, id_limit).
  /// In two dimensions they are extruded ones, which join_periodic must then close.
  Builder(std::vector<Shape> shapes, std::span<const CornerIds> ids, std::int64_t id_limit,
          int dimension = 3) {
    mesh_.shapes_ = std::move(shapes);
    if (dimension == 2) mesh_.thickness_ = mesh_.shapes_[0].corners[4].z;
    for (std::int64_t e = 0; e < mesh_.elements(); ++e) {
      CornerIds sorted = ids[e];
      std::sort(sorted.begin(), sorted.end());
      if (std::adjacent_find(sorted.begin(), sorted.end()) != sorted.end()) {
        fail("element ", name(e), " uses one vertex twice");
      }
    }
    mesh_.apart_ = number_mesh(ids, id_limit);
    find_neighbours();
  }

  std::span<const Shape> shapes() const { return mesh_.shapes_; }
  int dimension() const { return mesh_.dimension(); }
  double thickness() const { return mesh_.thickness(); }

  /// Whether no other element has this face, and no seam has claimed it.
  bool is_open(Side side) const { return kinds_[side.index()] == Kind::open; }

  /// For a part of a mesh, whose face has its neighbour in another part.
  void close(Side side, Kind kind) {
    if (is_open(side)) kinds_[side.index()] = kind;
  }

  void add_label(BoundaryFace label) {
    const Side side{label.element, label.face};
    labels_.emplace(side.index(), std::move(label));
  }

  /// Joins the seams' faces. `maps` is what the seams' entries `map` refer to.
  void add_seams(std::vector<Seam> seams, std::vector<RigidMap> maps) {
    if (seams.empty()) return;
    std::sort(seams.begin(), seams.end(),
              [](const Seam& a, const Seam& b) { return a.from.index() < b.from.index(); });
    for (const auto& [from, to, turn, map] : seams) {
      for (const Side side : {from, to}) {
        if (!is_open(side)) {
          fail("a periodic face of element ", name(side.element), " has two neighbours");
        }
        kinds_[side.index()] = Kind::periodic;
      }
      mesh_.periodic_.push_back({from.element, from.face, to.element, to.face, map});
    }
    mesh_.maps_ = std::move(maps);
    mesh_.joined_ = join_seams(mesh_.apart_, seams);
    if (!std::ranges::all_of(mesh_.maps_, &RigidMap::is_translation))
      mesh_.frames_ = FrameFinder(mesh_.apart_, seams, mesh_.maps_).parts();
  }

  /// Refuses cracks, hanging nodes and overlaps.
  Mesh finish() && {
    return std::move(*this).finish(std::views::iota(std::int64_t{0}, mesh_.elements()));
  }

  /// The same, but only at these elements.
  template <std::ranges::input_range Elements>
  Mesh finish(const Elements& checked) && {
    using Face = Conformity::Face;
    std::vector<Face> faces(kinds_.size(), Face::shared);
    for (std::int64_t side = 0; side < std::ssize(kinds_); ++side) {
      // A slab's faults show at its outline, so its top and bottom need no probing.
      if (Side::at(side).face >= 2 * dimension()) continue;
      if (kinds_[side] == Kind::periodic) faces[side] = Face::periodic;
      if (kinds_[side] == Kind::open)
        faces[side] = labels_.contains(side) ? Face::labelled : Face::unlabelled;
    }
    const Conformity conformity(mesh_.shapes_, mesh_.apart_.elements, faces);
    for (const std::int64_t e : checked) conformity.check(e);
    return std::move(*this).finish_unchecked();
  }

  /// For a mesh that conforms by its making.
  Mesh finish_unchecked() && {
    auto& labels = mesh_.labels_;
    const auto index = [](const BoundaryFace& f) { return Side{f.element, f.face}.index(); };
    for (auto& entry : labels_) labels.push_back(std::move(entry.second));
    labels.erase(std::unique(labels.begin(), labels.end()), labels.end());

    auto label = labels.begin();
    for (std::int64_t side = 0; side < std::ssize(kinds_); ++side) {
      while (label != labels.end() && index(*label) < side) ++label;
      const bool labelled = label != labels.end() && index(*label) == side;
      if (kinds_[side] == Kind::open) {
        mesh_.boundary_.push_back(labelled ? *label
                                           : BoundaryFace{side / 6, Side::at(side).face, 0, {}});
      } else if (kinds_[side] == Kind::shared && labelled) {
        mesh_.interfaces_.push_back(*label);
      }
    }
    return std::move(mesh_);
  }

 private:
  std::int64_t name(std::int64_t element) const { return mesh_.element_label(element); }
  Link link(Side side) const { return mesh_.apart_.elements[side.element].faces[side.face]; }

  void find_neighbours() {
    kinds_.assign(6 * mesh_.elements(), Kind::open);
    std::vector<std::int64_t> first_user(mesh_.apart_.faces, -1);
    for (std::int64_t e = 0; e < mesh_.elements(); ++e) {
      std::array<std::int64_t, 6> neighbours{-1, -1, -1, -1, -1, -1};
      for (int f = 0; f < 6; ++f) {
        const Side side{e, f};
        std::int64_t& first = first_user[link(side).number()];
        if (first < 0) {
          first = side.index();
          continue;
        }
        const Side other = Side::at(first);
        const Orientation turn = link(side).turn().after_undoing(link(other).turn());
        if (!is_open(other) || !back_to_back(f, other.face, turn)) {
          fail("element ", name(e), " overlaps another at a face of element ", name(other.element));
        }
        if (neighbours[f ^ 1] == other.element) {
          fail("elements ", name(other.element), " and ", name(e),
               " form a ring, which takes at least three");
        }
        neighbours[f] = other.element;
        kinds_[first] = kinds_[side.index()] = Kind::shared;
      }
    }
  }

  Mesh mesh_;
  // By Side::index(); the labels of one face stay in the order of their arrival.
  std::vector<Kind> kinds_;
  std::multimap<std::int64_t, BoundaryFace> labels_;
};

}  // namespace heddle::mesh::detail
