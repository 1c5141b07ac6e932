#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/numbering.hpp>

namespace heddle::mesh::detail {

/// Disjoint sets of vertices, edges or faces, each of which knows its orientation in its set.
class OrientedSets {
 public:
  explicit OrientedSets(std::int64_t count) : parent_(count) {
    for (std::int64_t n = 0; n < count; ++n) parent_[n] = Link(n);
  }

  /// Makes two parts one; `turn` takes the axes of the first's element to those of the second's.
  /// Returns false if they are one already, but in another orientation.
  bool merge(Link first, Link second, Orientation turn = {}) {
    Link a = root(first);
    Link b = root(second);
    b = Link(b.number(), then(turn, b.turn()));
    if (a.number() == b.number()) return a.turn().bits == b.turn().bits;
    if (a.number() > b.number()) std::swap(a, b);
    parent_[b.number()] = Link(a.number(), a.turn().after_undoing(b.turn()));
    return true;
  }

  /// Points the elements' links at the sets, numbered without gaps, and returns their count.
  template <std::size_t Parts>
  std::int64_t renumber(std::vector<ElementLinks>& elements,
                        std::array<Link, Parts> ElementLinks::* links) && {
    std::int64_t count = 0;
    // A parent has a lower number than its child, so it is renumbered first.
    for (std::int64_t n = 0; n < std::ssize(parent_); ++n) {
      parent_[n] = parent_[n].number() == n ? Link(count++) : up(parent_[n]);
    }
    for (ElementLinks& element : elements) {
      for (Link& link : element.*links) link = up(link);
    }
    return count;
  }

 private:
  static Orientation then(Orientation first, Orientation second) {
    return second.after_undoing(Orientation{}.after_undoing(first));
  }

  Link up(Link link) const {
    const Link parent = parent_[link.number()];
    return Link(parent.number(), then(link.turn(), parent.turn()));
  }

  Link root(Link link) {
    while (parent_[link.number()].number() != link.number()) {
      parent_[link.number()] = up(parent_[link.number()]);
      link = up(link);
    }
    return link;
  }

  std::vector<Link> parent_;
};

/// The numbering in which the two sides of each seam are one. It joins edges and faces themselves,
/// not by their vertices, which are ambiguous when a period is one or two elements long.
inline Numbering join_seams(Numbering n, std::span<const Seam> seams) {
  OrientedSets vertices(n.vertices);
  OrientedSets edges(n.edges);
  OrientedSets faces(n.faces);
  for (const Seam& seam : seams) {
    const ElementLinks& from = n.elements[seam.from.element];
    const ElementLinks& to = n.elements[seam.to.element];
    const auto here = [&](int c) { return face_corner(seam.from.face, c); };
    const auto there = [&](int c) { return face_corner(seam.to.face, seam.turn(c)); };

    faces.merge(from.faces[seam.from.face], to.faces[seam.to.face], seam.turn);
    for (int c = 0; c < 4; ++c) vertices.merge(from.vertices[here(c)], to.vertices[there(c)]);
    for (const auto& [p, q] : {std::array{0, 1}, {2, 3}, {0, 2}, {1, 3}}) {
      if (!edges.merge(from.edges[edge_between(here(p), here(q))],
                       to.edges[edge_between(there(p), there(q))], {there(p) < there(q) ? 0 : 1})) {
        fail("the periodic faces fold an edge onto itself");
      }
    }
  }
  n.vertices = std::move(vertices).renumber(n.elements, &ElementLinks::vertices);
  n.edges = std::move(edges).renumber(n.elements, &ElementLinks::edges);
  n.faces = std::move(faces).renumber(n.elements, &ElementLinks::faces);
  return n;
}

}  // namespace heddle::mesh::detail
