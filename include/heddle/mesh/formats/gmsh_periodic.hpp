#pragma once

// $Periodic relates entities and some of their nodes, and how many nodes depends on the writer.
// So the faces are paired by position, under the motions that the section gives or implies.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/periodic.hpp>
#include <heddle/mesh/detail/point_tree.hpp>
#include <heddle/mesh/formats/gmsh_file.hpp>
#include <heddle/mesh/formats/id_index.hpp>

namespace heddle::mesh::detail {

/// The motion from a copy to its original; none if the matrix mirrors or stretches.
inline std::optional<RigidMap> undo_affine(std::span<const double> m) {
  RigidMap map;
  auto& rows = map.rotation;
  for (int i = 0; i < 3; ++i) rows[i] = {m[i], m[4 + i], m[8 + i]};
  map.translation = Point{} - map.rotate({m[3], m[7], m[11]});
  for (int i = 0; i < 3; ++i) {
    if (!(norm(cross(rows[i], rows[(i + 1) % 3]) - rows[(i + 2) % 3]) < 1e-3)) return std::nullopt;
  }
  return map;
}

/// The places of a copy's nodes, and of the original's.
inline std::vector<PointPair> copied_points(const GmshFile& file, const IdIndex& index,
                                            const GmshFile::Copy& copy) {
  std::vector<PointPair> points;
  for (const auto& [from, to] : copy.nodes) {
    const auto p = index.find(from), q = index.find(to);
    if (p && q) points.push_back({file.nodes[*p], file.nodes[*q]});
  }
  return points;
}

/// The mean of the corners of each surface's facets.
inline std::map<int, Point> surface_centres(const GmshFile& file, const IdIndex& index) {
  std::map<int, Point> centres;
  std::map<int, double> counts;
  for (const GmshFile::Facet& facet : file.facets()) {
    Point& mean = centres[facet.surface];
    for (const std::int64_t tag : facet.corners) {
      if (const auto node = index.find(tag))
        mean += (file.nodes[*node] - mean) / ++counts[facet.surface];
    }
  }
  return centres;
}

/// Gmsh's Mesh.ScalingFactor scales the nodes, but not the matrices' translations. This is that
/// factor, as the pairs of nodes give it by least squares, or else the surfaces' centres.
inline double scale_of_nodes(const GmshFile& file, const IdIndex& index) {
  const std::map<int, Point> centres = surface_centres(file, index);
  const bool has_pairs =
      std::ranges::any_of(file.copies, [](const auto& copy) { return !copy.nodes.empty(); });
  double product = 0, square = 0;
  for (const GmshFile::Copy& copy : file.copies) {
    const auto map = copy.affine.size() >= 12 ? undo_affine(copy.affine) : std::nullopt;
    if (!map) continue;
    std::vector<PointPair> points = copied_points(file, index, copy);
    if (!has_pairs && file.is_surface(copy) && centres.contains(copy.entity) &&
        centres.contains(copy.original))
      points = {{centres.at(copy.entity), centres.at(copy.original)}};
    for (const auto& [from, to] : points) {
      // A turn about the origin may have a translation of mere rounding.
      if (!(norm(map->translation) > 1e-12 * norm(from))) continue;
      product += dot(to - map->rotate(from), map->translation);
      square += dot(map->translation, map->translation);
    }
  }
  return square > 0 ? product / square : 1;
}

/// The distinct motions from copied surfaces to their originals. Copied curves and points stand in
/// if a surface has neither a matrix nor enough nodes.
inline std::vector<RigidMap> copy_motions(const GmshFile& file, const IdIndex& index) {
  Bounds bounds;
  for (const Point& p : file.nodes) bounds.include(p);
  const Point size = bounds.upper - bounds.lower;
  std::vector<RigidMap> maps;
  const auto add = [&](const RigidMap& map) {
    std::array<PointPair, 4> probes{{{bounds.lower, map(bounds.lower)}}};
    for (int a = 0; a < 3; ++a) {
      Point p = bounds.lower;
      p[a] += norm(size);
      probes[a + 1] = {p, map(p)};
    }
    const auto same = [&](const RigidMap& old) { return misfit(old, probes) <= 1e-9 * norm(size); };
    if (std::none_of(maps.begin(), maps.end(), same)) maps.push_back(map);
    check_map_count(maps.size());
  };

  const double scale = scale_of_nodes(file, index);
  bool complete = true;
  for (const bool surfaces : {true, false}) {
    for (const GmshFile::Copy& copy : file.copies) {
      if (file.is_surface(copy) != surfaces || (!surfaces && complete)) continue;
      if (copy.affine.size() >= 12) {
        if (const auto map = undo_affine(copy.affine))
          add({map->rotation, scale * map->translation});
        continue;
      }
      const std::vector<PointPair> points = copied_points(file, index, copy);
      complete = complete && std::ssize(points) >= file.dimension();
      if (!points.empty()) add(fit_rigid(points, file.dimension()));
    }
  }
  return maps;
}

/// Pairs each of the given faces with the open face on which one of the motions lays it, if any.
inline std::vector<FacePair> pair_by_motion(const Builder& builder, std::span<const Side> faces,
                                            std::span<const RigidMap> maps) {
  const std::span<const Shape> shapes = builder.shapes();
  std::vector<PointTree::Item> centres;
  for (std::int64_t n = 0; n < 6 * std::ssize(shapes); ++n) {
    if (builder.is_open(Side::at(n))) centres.push_back({Quad(shapes, Side::at(n)).centre(), n});
  }
  const PointTree tree(std::move(centres));

  std::vector<FacePair> pairs;
  std::vector<bool> taken(6 * shapes.size());
  for (const RigidMap& map : maps) {
    for (const Side side : faces) {
      if (taken[side.index()]) continue;
      const Quad quad(shapes, side);
      FacePair pair{side, side, {}};
      double gap = 0.1 * norm(quad.area()) / quad.diameter();
      tree.near(map(quad.centre()), gap, [&](const PointTree::Item& item, double /*distance*/) {
        const Overlay fit = overlay(map, quad, Quad(shapes, Side::at(item.id)));
        if (taken[item.id] || fit.gap > gap) return;
        pair = {side, Side::at(item.id), fit.turn};
        gap = fit.gap;
      });
      if (pair.to == side) continue;
      taken[side.index()] = taken[pair.to.index()] = true;
      pairs.push_back(pair);
    }
  }
  return pairs;
}

}  // namespace heddle::mesh::detail
