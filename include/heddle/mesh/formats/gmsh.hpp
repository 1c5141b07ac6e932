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
#include <heddle/mesh/formats/id_index.hpp>

namespace heddle::mesh::detail {

/// Makes a Mesh of a Gmsh file. Elements are connected where they share nodes.
class GmshReader {
 public:
  explicit GmshReader(Input& input)
      : file_(GmshParser(input).parse_file()), index_(file_.node_tags, "node") {}

  Mesh read() {
    if (file_.hexahedra.empty() && file_.has_flat_elements) {
      fail("there are no hexahedra: the mesh is two-dimensional, or its volume was not saved");
    }
    for (std::size_t n = 0; n < file_.nodes.size(); ++n) {
      if (!in_range(file_.nodes[n])) out_of_range("node ", file_.node_tags[n]);
    }
    drop_repeats();
    check_element_count(std::ssize(file_.hexahedra));
    std::vector<Shape> shapes = make_shapes();
    Builder builder(std::move(shapes), ids_, std::ssize(file_.nodes));
    const std::map<std::int64_t, int> surfaces = label_faces(builder);
    if (!file_.copies.empty()) join_copies(builder, surfaces);
    return std::move(builder).finish();
  }

 private:
  /// Version 2 lists an element once for each physical group that holds it. The first is kept.
  void drop_repeats() {
    std::vector<std::pair<CornerIds, std::size_t>> keys(file_.hexahedra.size());
    for (std::size_t e = 0; e < keys.size(); ++e) {
      auto& [corners, position] = keys[e];
      std::copy_n(&file_.hexahedron_nodes[file_.hexahedra[e].first], 8, corners.begin());
      std::sort(corners.begin(), corners.end());
      position = e;
    }
    std::sort(keys.begin(), keys.end());
    const auto all_nodes = [&](const GmshFile::Hexahedron& hexahedron) {
      return std::span(file_.hexahedron_nodes).subspan(hexahedron.first, hexahedron.nodes);
    };
    for (std::size_t n = 1, original = 0; n < keys.size(); ++n) {
      if (keys[n].first != keys[original].first) {
        original = n;
        continue;
      }
      auto &kept = file_.hexahedra[keys[original].second], &copy = file_.hexahedra[keys[n].second];
      if (!std::ranges::is_permutation(all_nodes(kept), all_nodes(copy))) {
        fail("elements ", kept.tag, " and ", copy.tag,
             " differ but have the same corners; a ring takes at least three");
      }
      copy.nodes = 0;
    }
    std::erase_if(file_.hexahedra, [](const auto& hexahedron) { return hexahedron.nodes == 0; });
  }

  std::vector<Shape> make_shapes() {
    std::vector<Shape> shapes(file_.hexahedra.size());
    ids_.resize(shapes.size());
    std::vector<Point> nodes;
    for (std::size_t e = 0; e < shapes.size(); ++e) {
      const auto [label, first, count] = file_.hexahedra[e];
      nodes.clear();
      CornerIds corners;
      for (int n = 0; n < count; ++n) {
        const std::int64_t tag = file_.hexahedron_nodes[first + n];
        const auto node = index_.find(tag);
        if (!node) fail("element ", label, " refers to node ", tag, ", which does not exist");
        nodes.push_back(file_.nodes[*node]);
        if (n < 8) corners[corner_from_file[n]] = *node;
      }
      shapes[e] = gmsh_shape(nodes, 0);
      const auto [r, s, t] = shapes[e].slopes({});
      const int mirror = dot(r, cross(s, t)) < 0 ? 1 : 0;  // a left-handed element is turned over
      if (mirror == 1) shapes[e] = gmsh_shape(nodes, mirror);
      for (int c = 0; c < 8; ++c) ids_[e][c ^ mirror] = corners[c];
      shapes[e].label = label;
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

  /// Gives the quadrilaterals' groups to the faces that they cover. Returns those faces' surfaces,
  /// by Side::index().
  std::map<std::int64_t, int> label_faces(Builder& builder) const {
    std::multimap<std::array<std::int64_t, 4>, const GmshFile::Quadrilateral*> quadrilaterals;
    std::vector<bool> used(file_.nodes.size());
    for (const auto& quadrilateral : file_.quadrilaterals) {
      auto nodes = quadrilateral.corners;
      for (std::int64_t& node : nodes) {
        const auto found = index_.find(node);
        if (!found) fail("a quadrilateral refers to node ", node, ", which does not exist");
        node = *found;
        used[node] = true;
      }
      quadrilaterals.emplace(quad_signature(nodes).vertices, &quadrilateral);
    }
    std::map<std::int64_t, int> surfaces;
    for (std::int64_t n = 0; n < 6 * std::ssize(ids_); ++n) {
      const Side side = Side::at(n);
      if (!all_marked(used, face_nodes(side))) continue;
      const auto [first, last] =
          quadrilaterals.equal_range(quad_signature(face_nodes(side)).vertices);
      for (auto match = first; match != last; ++match) {
        surfaces[n] = match->second->surface;
        // A minus sign only turns the surface over.
        const auto group = static_cast<int>(std::abs(std::int64_t{match->second->group}));
        if (group == 0) continue;
        const auto name = file_.group_names.find(group);
        builder.add_label(
            {side.element, side.face, group, name == file_.group_names.end() ? "" : name->second});
      }
    }
    return surfaces;
  }

  void join_copies(Builder& builder, const std::map<std::int64_t, int>& surfaces) const {
    const std::vector<FacePair> pairs =
        pair_by_motion(builder, copied_faces(builder, surfaces), copy_motions(file_, index_));
    if (pairs.empty()) {
      fail(
          "its $Periodic joins no two outer faces; mesh one side as a shifted or turned copy of "
          "the "
          "other, or remove that section");
    }
    join_periodic(builder, pairs);

    std::map<int, std::int64_t> left_open;  // an element of each surface
    for (const auto& [side, surface] : surfaces) {
      if (builder.is_open(Side::at(side)))
        left_open.emplace(surface, builder.shapes()[side / 6].label);
    }
    for (const GmshFile::Copy& copy : file_.copies) {
      const bool rigid = copy.affine.size() < 12 || undo_affine(copy.affine);
      if (copy.dimension != 2 || !rigid || !left_open.contains(copy.entity) ||
          !left_open.contains(copy.original))
        continue;
      fail("the periodic surfaces ", copy.entity, " and ", copy.original,
           " do not match at elements ", left_open[copy.entity], " and ", left_open[copy.original],
           "; mesh one as a copy of the other");
    }
  }

  /// The open faces that may be copies: those on a copied surface or, where the file does not tell
  /// their surface, those whose corners $Periodic names. Gmsh names no nodes of a structured
  /// surface; if such a surface has no quadrilaterals either, any face without one may be on it.
  std::vector<Side> copied_faces(const Builder& builder,
                                 const std::map<std::int64_t, int>& surfaces) const {
    std::set<int> covered, copied;
    for (const auto& [side, surface] : surfaces) covered.insert(surface);
    std::vector<bool> named(file_.nodes.size());
    bool unlocated = false;
    for (const GmshFile::Copy& copy : file_.copies) {
      if (copy.dimension == 2 && covered.contains(copy.entity)) {
        copied.insert(copy.entity);
      } else if (copy.dimension == 2 && copy.nodes.empty()) {
        unlocated = true;
      }
      for (const auto& pair : copy.nodes) {
        for (const std::int64_t tag : pair) {
          if (const auto node = index_.find(tag)) named[*node] = true;
        }
      }
    }
    std::vector<Side> faces;
    for (std::int64_t n = 0; n < 6 * std::ssize(ids_); ++n) {
      const Side side = Side::at(n);
      if (!builder.is_open(side)) continue;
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
  std::vector<CornerIds> ids_;  // positions in file_.nodes
};

}  // namespace heddle::mesh::detail
