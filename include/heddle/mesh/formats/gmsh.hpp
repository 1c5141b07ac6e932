#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/builder.hpp>
#include <heddle/mesh/formats/gmsh_parser.hpp>
#include <heddle/mesh/formats/gmsh_periodic.hpp>
#include <heddle/mesh/formats/gmsh_plane.hpp>
#include <heddle/mesh/formats/id_index.hpp>

namespace heddle::mesh::detail {

/// Makes a Mesh of a Gmsh file. Elements are connected where they share nodes.
class GmshReader {
 public:
  explicit GmshReader(Input& input)
      : file_(GmshParser(input).parse_file()), index_(file_.node_tags, "node") {}

  Mesh read() {
    for (std::size_t n = 0; n < file_.nodes.size(); ++n) {
      if (!in_range(file_.nodes[n])) out_of_range("node ", file_.node_tags[n]);
    }
    drop_repeats();
    if (is_plane()) thickness_ = flatten(file_, index_);
    check_element_count(std::ssize(file_.cells()));
    std::vector<Shape> shapes = make_shapes();
    Builder builder(std::move(shapes), ids_, vertices(), file_.dimension());
    const std::map<std::int64_t, int> surfaces = label_faces(builder);
    join_periodic(builder, copied_pairs(builder, surfaces), Rounding(builder.shapes()));
    check_copies(builder, surfaces);
    return std::move(builder).finish();
  }

 private:
  bool is_plane() const { return file_.dimension() == 2; }

  /// The vertex at the top of a slab over a node. In three dimensions, the node itself.
  std::int64_t above(std::int64_t node) const {
    return is_plane() ? node + std::ssize(file_.nodes) : node;
  }
  std::int64_t vertices() const { return above(std::ssize(file_.nodes)); }

  /// Version 2 lists an element once for each physical group that holds it. The first is kept.
  void drop_repeats() {
    std::vector<GmshFile::Cell>& cells = file_.cells();
    std::vector<std::pair<CornerIds, std::size_t>> keys(cells.size());
    for (std::size_t e = 0; e < keys.size(); ++e) {
      auto& [corners, position] = keys[e];
      std::copy_n(file_.nodes_of(cells[e]).begin(), 1 << file_.dimension(), corners.begin());
      std::sort(corners.begin(), corners.end());
      position = e;
    }
    std::sort(keys.begin(), keys.end());
    for (std::size_t n = 1, original = 0; n < keys.size(); ++n) {
      if (keys[n].first != keys[original].first) {
        original = n;
        continue;
      }
      const GmshFile::Cell& kept = cells[keys[original].second];
      GmshFile::Cell& copy = cells[keys[n].second];
      if (!std::ranges::is_permutation(file_.nodes_of(kept), file_.nodes_of(copy))) {
        fail("elements ", kept.tag, " and ", copy.tag,
             " differ but have the same corners; a ring takes at least three");
      }
      copy.nodes = 0;
    }
    std::erase_if(cells, [](const GmshFile::Cell& cell) { return cell.nodes == 0; });
  }

  std::vector<Shape> make_shapes() {
    std::vector<Shape> shapes(file_.cells().size());
    ids_.resize(shapes.size());
    std::vector<Point> nodes;
    for (std::size_t e = 0; e < shapes.size(); ++e) {
      const GmshFile::Cell& cell = file_.cells()[e];
      nodes.clear();
      CornerIds corners{};
      for (const std::int64_t tag : file_.nodes_of(cell)) {
        const std::int64_t node = find_node(index_, cell, tag);
        if (nodes.size() < 8) corners[corner_from_file[nodes.size()]] = node;
        nodes.push_back(file_.nodes[node]);
      }
      if (is_plane()) {
        nodes = extruded_nodes(nodes, thickness_);
        for (int c = 0; c < 4; ++c) corners[c + 4] = above(corners[c]);
      }
      shapes[e] = gmsh_shape(nodes, 0);
      const auto [r, s, t] = shapes[e].slopes({});
      const int mirror = dot(r, cross(s, t)) < 0 ? 1 : 0;  // a left-handed element is turned over
      if (mirror == 1) shapes[e] = gmsh_shape(nodes, mirror);
      for (int c = 0; c < 8; ++c) ids_[e][c ^ mirror] = corners[c];
      shapes[e].label = cell.tag;
      check_shape(shapes[e]);
    }
    return shapes;
  }

  std::array<std::int64_t, 4> face_nodes(Side side) const {
    return on_face(ids_[side.element], side.face);
  }

  static bool all_marked(const std::vector<bool>& marked, const std::array<std::int64_t, 4>& ids) {
    return std::all_of(ids.begin(), ids.end(), [&](std::int64_t id) { return marked[id]; });
  }

  /// Gives the facets' groups to the faces that they cover. Returns those faces' surfaces, by
  /// Side::index().
  std::map<std::int64_t, int> label_faces(Builder& builder) const {
    std::multimap<std::array<std::int64_t, 4>, const GmshFile::Facet*> facets;
    std::vector<bool> used(vertices());
    for (const GmshFile::Facet& facet : file_.facets()) {
      std::array<std::int64_t, 4> nodes{};
      for (int c = 0; c < 4; ++c) {
        const auto node = index_.find(facet.corners[c]);
        if (!node) {
          fail(is_plane() ? "a line" : "a quadrilateral", " refers to node ", facet.corners[c],
               ", which does not exist");
        }
        nodes[c] = c < 2 ? *node : above(*node);
        used[nodes[c]] = true;
      }
      facets.emplace(quad_signature(nodes).vertices, &facet);
    }
    std::map<std::int64_t, int> surfaces;
    for (std::int64_t n = 0; n < 6 * std::ssize(ids_); ++n) {
      const Side side = Side::at(n);
      if (!all_marked(used, face_nodes(side))) continue;
      const auto [first, last] = facets.equal_range(quad_signature(face_nodes(side)).vertices);
      for (auto match = first; match != last; ++match) {
        surfaces[n] = match->second->surface;
        // A minus sign only turns the surface over.
        const auto group = static_cast<int>(std::abs(std::int64_t{match->second->group}));
        if (group == 0) continue;
        const auto name = file_.group_names.find({file_.dimension() - 1, group});
        builder.add_label(
            {side.element, side.face, group, name == file_.group_names.end() ? "" : name->second});
      }
    }
    return surfaces;
  }

  std::vector<FacePair> copied_pairs(const Builder& builder,
                                     const std::map<std::int64_t, int>& surfaces) const {
    if (file_.copies.empty()) return {};
    std::vector<FacePair> pairs =
        pair_by_motion(builder, copied_faces(builder, surfaces), copy_motions(file_, index_));
    if (pairs.empty()) {
      fail(
          "its $Periodic joins no two outer faces; mesh one side as a shifted or turned copy of "
          "the other, or remove that section");
    }
    return pairs;
  }

  /// Refuses a surface and its copy if both have faces that were not joined.
  void check_copies(const Builder& builder, const std::map<std::int64_t, int>& surfaces) const {
    std::map<int, std::int64_t> left_open;  // an element of each surface
    for (const auto& [side, surface] : surfaces) {
      if (builder.is_open(Side::at(side)))
        left_open.emplace(surface, builder.shapes()[side / 6].label);
    }
    for (const GmshFile::Copy& copy : file_.copies) {
      const bool rigid = copy.affine.size() < 12 || undo_affine(copy.affine);
      if (!file_.is_surface(copy) || !rigid || !left_open.contains(copy.entity) ||
          !left_open.contains(copy.original))
        continue;
      fail("the periodic ", is_plane() ? "curves " : "surfaces ", copy.entity, " and ",
           copy.original, " do not match at elements ", left_open[copy.entity], " and ",
           left_open[copy.original], "; mesh one as a copy of the other");
    }
  }

  /// The open faces that may be copies: those on a copied surface or, where the file does not tell
  /// their surface, those whose corners $Periodic names. Gmsh names no nodes of a structured
  /// surface; if such a surface has no facets either, any face without one may be on it.
  std::vector<Side> copied_faces(const Builder& builder,
                                 const std::map<std::int64_t, int>& surfaces) const {
    std::set<int> covered, copied;
    for (const auto& [side, surface] : surfaces) covered.insert(surface);
    std::vector<bool> named(vertices());
    bool unlocated = false;
    for (const GmshFile::Copy& copy : file_.copies) {
      if (file_.is_surface(copy) && covered.contains(copy.entity)) {
        copied.insert(copy.entity);
      } else if (file_.is_surface(copy) && copy.nodes.empty()) {
        unlocated = true;
      }
      for (const auto& pair : copy.nodes) {
        for (const std::int64_t tag : pair) {
          const auto node = index_.find(tag);
          if (!node) continue;
          named[*node] = true;
          named[above(*node)] = true;
        }
      }
    }
    std::vector<Side> faces;
    for (std::int64_t n = 0; n < 6 * std::ssize(ids_); ++n) {
      const Side side = Side::at(n);
      if (!builder.is_open(side) || side.face >= 2 * file_.dimension()) continue;
      const auto surface = surfaces.find(n);
      const bool has_surface = surface != surfaces.end();
      if (has_surface && !copied.empty()
              ? copied.contains(surface->second)
              : (unlocated && !has_surface) || all_marked(named, face_nodes(side))) {
        faces.push_back(side);
      }
    }
    return faces;
  }

  GmshFile file_;
  IdIndex index_;
  std::vector<CornerIds> ids_;  // positions in file_.nodes, or above() them
  double thickness_ = 0;
};

}  // namespace heddle::mesh::detail
