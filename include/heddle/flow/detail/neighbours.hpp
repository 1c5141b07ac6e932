// Which boxes of which leaves cover a place in an octree.
#pragma once

#include <set>

#include <heddle/flow/detail/pieces.hpp>
#include <heddle/flow/octree.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// The 26 ways out of a block, less those along a flat axis.
inline std::vector<Triple<int>> directions(const BlockShape& shape) {
  std::vector<Triple<int>> all;
  for (int n = 0; n < 27; ++n) {
    const Triple<int> way{n % 3 - 1, n / 3 % 3 - 1, n / 9 - 1};
    if (n != 13 && !(way[0] && shape.flat[0]) && !(way[1] && shape.flat[1]) &&
        !(way[2] && shape.flat[2]))
      all.push_back(way);
  }
  return all;
}

inline int axes_of(const Triple<int>& way) { return (way[0] != 0) + (way[1] != 0) + (way[2] != 0); }

/// The part of a direction that leads out of the domain.
inline Triple<int> way_out(const Domain& domain, const Leaf& leaf, Triple<int> way) {
  for (int d = 0; d < 3; ++d) {
    const int at = leaf.at[d] + way[d];
    if (domain.periodic[d] || (at >= 0 && at < domain.count(d, leaf.level))) way[d] = 0;
  }
  return way;
}

/// The place on the leaf's level, for a direction that stays in the domain.
inline Leaf beside(const Domain& domain, Leaf leaf, const Triple<int>& way) {
  for (int d = 0; d < 3; ++d) {
    const int count = domain.count(d, leaf.level);
    leaf.at[d] = (leaf.at[d] + way[d] + count) % count;
  }
  return leaf;
}

/// Completes a piece whose `from` counts the cells of `place`, with the leaves that are there.
inline void add_cover(std::vector<Piece>& pieces, const Octree& tree, const Leaf& place,
                      Piece piece) {
  const Domain& domain = tree.domain();
  const Triple<int> n = domain.block.cells;
  if (const auto same = tree.find(place)) {
    piece.kind = Piece::Kind::copy, piece.from.block = *same;
    return pieces.push_back(piece);
  }
  Triple<int>& ratio = piece.ratio;
  for (int d = 0; d < 3; ++d) ratio[d] = domain.halves(d) ? 2 : 1;
  if (n[0] % ratio[0] || n[1] % ratio[1] || n[2] % ratio[2])
    fail("blocks on different levels need even sides, but have ", n[0], " x ", n[1], " x ", n[2],
         " cells");
  if (const auto coarse = tree.find(place.parent(domain.halved()))) {
    piece.kind = Piece::Kind::refine, piece.from.block = *coarse;
    for (int d = 0; d < 3; ++d) piece.from.cell[d] += place.at[d] % ratio[d] * n[d];
    return pieces.push_back(piece);
  }
  for (int number = 0; number < domain.children(); ++number) {
    const Leaf one = place.child(number, domain.halved());
    Piece part = piece;
    for (int d = 0; d < 3; ++d) {
      const int size = n[d] / ratio[d], start = one.at[d] % ratio[d] * size,
                low = std::max(piece.from.cell[d], start);
      part.size[d] = std::min(piece.from.cell[d] + piece.size[d], start + size) - low;
      part.to.cell[d] += low - piece.from.cell[d];
      part.from.cell[d] = ratio[d] * (low - start);
    }
    if (std::ranges::min(part.size.at) <= 0) continue;
    const auto fine = tree.find(one);
    if (!fine)
      fail("leaves must be within one level of those that they touch or replace, but leaf ",
           piece.to.block, " is not");
    part.kind = Piece::Kind::average, part.from.block = *fine;
    pieces.push_back(part);
  }
}

/// The ghosts of a leaf in one direction, without their source.
inline Piece ghost_box(const BlockShape& shape, int leaf, const Triple<int>& way, int depth) {
  Piece piece{Piece::Kind::copy, {}, {leaf, {}}, shape.cells};
  for (int d = 0; d < 3; ++d) {
    if (way[d] == 0) continue;
    piece.size[d] = depth;
    piece.to.cell[d] = way[d] < 0 ? -depth : shape.cells[d];
    piece.from.cell[d] = way[d] < 0 ? shape.cells[d] - depth : 0;
  }
  return piece;
}

/// Calls visit(leaf, way), in the order of the leaves, for each direction that stays in the domain
/// from a leaf of the rank or from one that touches those.
template <std::invocable<int, const Triple<int>&> Visit>
void for_each_contact(const Octree& tree, int rank, const Visit& visit) {
  const Domain& domain = tree.domain();
  const std::vector<Triple<int>> ways = directions(domain.block);
  const auto from = [&](int leaf, const auto& act) {
    for (const Triple<int>& way : ways) {
      if (axes_of(way_out(domain, tree.leaves()[leaf], way)) == 0) act(leaf, way);
    }
  };
  std::set<int> near;
  std::vector<Piece> pieces;
  for (int own = tree.first(rank); own < tree.first(rank + 1); ++own) {
    near.insert(own);
    if (tree.ranks() == 1) continue;
    pieces.clear();
    from(own, [&](int leaf, const Triple<int>& way) {
      add_cover(pieces, tree, beside(domain, tree.leaves()[leaf], way),
                ghost_box(domain.block, leaf, way, 1));
    });
    for (const Piece& piece : pieces) near.insert(piece.from.block);
  }
  for (const int leaf : near) from(leaf, visit);
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
