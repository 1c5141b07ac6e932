#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/builder.hpp>
#include <heddle/mesh/detail/quad.hpp>
#include <heddle/mesh/detail/rigid_fit.hpp>
#include <heddle/mesh/detail/slab.hpp>
#include <heddle/mesh/detail/vertex_matching.hpp>

namespace heddle::mesh::detail {

inline void check_map_count(std::size_t count) {
  constexpr std::size_t limit = 1000;
  if (count > limit) fail("its periodic faces need more than ", limit, " different rigid motions");
}

/// Two faces that a file calls periodic, and how their corners match if it says so.
struct FacePair {
  Side from, to;
  std::optional<Orientation> turn;
};

/// Finds the rigid motions behind periodic pairs, and from them how the faces' corners match.
/// One pair leaves up to four motions open, so the motion that explains most pairs is taken.
class SeamFinder {
 public:
  SeamFinder(std::span<const Shape> shapes, int dimension, std::vector<FacePair> pairs)
      : shapes_(shapes), dimension_(dimension) {
    while (!pairs.empty()) {
      const FacePair seed =
          *std::max_element(pairs.begin(), pairs.end(), [&](const FacePair& a, const FacePair& b) {
            return norm(quad(a.from).area()) < norm(quad(b.from).area());
          });
      Group group = best_group(seed, pairs);
      if (group.seams.empty()) {
        fail("the periodic faces of elements ", shapes[seed.from.element].label, " and ",
             shapes[seed.to.element].label, " differ in shape");
      }
      maps.push_back(fit(group.seams));
      check_map_count(maps.size());
      seams.insert(seams.end(), group.seams.begin(), group.seams.end());
      pairs = std::move(group.rest);
    }
  }

  std::vector<Seam> seams;
  std::vector<RigidMap> maps;

 private:
  /// The pairs that one motion explains, and the others.
  struct Group {
    std::vector<Seam> seams;
    std::vector<FacePair> rest;
  };

  Quad quad(Side side) const { return {shapes_, side}; }

  RigidMap fit(std::span<const Seam> group) const {
    std::vector<PointPair> points;
    for (const Seam& seam : group) {
      const Quad from = quad(seam.from), to = quad(seam.to);
      for (int c = 0; c < 4; ++c) points.push_back({from.corners[c], to.corners[seam.turn(c)]});
    }
    return fit_rigid(points, dimension_);
  }

  Group explain(const RigidMap& map, std::span<const FacePair> pairs, double tolerance) const {
    Group group;
    const int number = static_cast<int>(maps.size());
    for (const FacePair& pair : pairs) {
      const auto undo = pair.turn ? Orientation{}.after_undoing(*pair.turn) : pair.turn;
      const Overlay forth = overlay(map, quad(pair.from), quad(pair.to), pair.turn);
      const Overlay back = overlay(map, quad(pair.to), quad(pair.from), undo);
      if (std::min(forth.gap, back.gap) > tolerance) {
        group.rest.push_back(pair);
      } else if (forth.gap <= back.gap) {
        group.seams.push_back({pair.from, pair.to, forth.turn, number});
      } else {
        group.seams.push_back({pair.to, pair.from, back.turn, number});
      }
    }
    return group;
  }

  /// Ties go to the smallest rotation, and among half turns to the one that is no screw.
  Group best_group(const FacePair& seed, std::span<const FacePair> pairs) const {
    const Quad from = quad(seed.from), to = quad(seed.to);
    const double tolerance = 0.02 * from.diameter();
    const Point shift = to.centre() - from.centre();
    Group best;
    double best_score = 0;
    for (int bits = 0; bits < 8; ++bits) {
      if (seed.turn && seed.turn->bits != bits) continue;
      const Seam seam{seed.from, seed.to, {bits}};
      const RigidMap map = fit({&seam, 1});
      if (overlay(map, from, to, seam.turn).gap > tolerance) continue;
      Group group = explain(map, pairs, tolerance);
      const double screw = norm(shift + map.rotate(shift)) / (norm(shift) + tolerance);
      const double score = 8 * static_cast<double>(group.seams.size()) + trace(map) - screw / 100;
      if (score > best_score) {
        best = std::move(group);
        best_score = score;
      }
    }
    return best;
  }

  std::span<const Shape> shapes_;
  int dimension_;
};

/// Refuses a seam whose corners miss each other by more than the file's rounding explains. Each of
/// two corners may be off by that, and so may the points from which the motion was found.
inline void check_seams(std::span<const Shape> shapes, const SeamFinder& found, Rounding rounding) {
  for (const Seam& seam : found.seams) {
    const Quad from(shapes, seam.from), to(shapes, seam.to);
    const double allowed = 4 * rounding.within(norm(from.area()) / from.diameter());
    for (int c = 0; c < 4; ++c) {
      const double gap = norm(found.maps[seam.map](from.corners[c]) - to.corners[seam.turn(c)]);
      if (gap <= allowed) continue;
      fail("the periodic faces of elements ", shapes[seam.from.element].label, " and ",
           shapes[seam.to.element].label, " miss each other by ", gap,
           "; mesh one side as a copy of the other");
    }
  }
}

/// Joins periodic pairs, which may be listed more than once and from either side.
/// A pair whose faces both have a neighbour already, as where a ring closes, needs no joining.
/// The top and bottom of a slab are joined as well.
inline void join_periodic(Builder& builder, std::vector<FacePair> pairs, Rounding rounding) {
  const auto key = [](const FacePair& pair) {
    const std::int64_t a = pair.from.index(), b = pair.to.index();
    return std::pair{std::min(a, b), std::max(a, b)};
  };
  std::erase_if(pairs, [&](const FacePair& pair) {
    return !builder.is_open(pair.from) && !builder.is_open(pair.to);
  });
  std::sort(pairs.begin(), pairs.end(), [&](const FacePair& a, const FacePair& b) {
    return std::pair{key(a), a.from.index()} < std::pair{key(b), b.from.index()};
  });
  pairs.erase(
      std::unique(pairs.begin(), pairs.end(), [&](auto& a, auto& b) { return key(a) == key(b); }),
      pairs.end());
  const bool slab = builder.dimension() == 2;
  if (slab) {
    for (FacePair& pair : pairs) pair.turn = upright_turn(pair.from.face, pair.to.face);
  }
  SeamFinder found(builder.shapes(), builder.dimension(), std::move(pairs));
  check_seams(builder.shapes(), found, rounding);
  if (slab)
    add_slab_seams(std::ssize(builder.shapes()), builder.thickness(), found.seams, found.maps);
  builder.add_seams(std::move(found.seams), std::move(found.maps));
}

}  // namespace heddle::mesh::detail
