#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <heddle/mesh/formats/gmsh_elements.hpp>
#include <heddle/mesh/formats/id_index.hpp>

namespace heddle::mesh::detail {

/// What a Gmsh file says about a mesh. Nodes are referred to by their tags. Cells are hexahedra and
/// facets are quadrilaterals; in a file without hexahedra they are quadrilaterals and lines, and a
/// "surface" is a curve.
class GmshFile {
 public:
  struct Cell {
    std::int64_t tag;
    std::size_t first;  ///< in cell_nodes_
    std::size_t nodes;
  };
  struct Facet {
    std::array<std::int64_t, 4> corners;  ///< a line has its two ends twice
    int surface, group;                   ///< group is 0 if there is none
  };
  /// An entity that is a copy of another.
  struct Copy {
    int dimension = 0, entity = 0, original = 0;
    std::vector<double> affine;  ///< from the original to the copy; 4 x 4 by rows, or empty
    std::vector<std::array<std::int64_t, 2>> nodes;  ///< of the copy, of the original
  };

  std::vector<std::int64_t> node_tags;
  std::vector<Point> nodes;
  std::map<std::pair<int, int>, std::string> group_names;  ///< by dimension and tag
  std::vector<Copy> copies;
  bool has_triangles = false;
  bool has_volumes = false;  ///< among its entities, which only version 4 lists

  int dimension() const { return hexahedra_.empty() ? 2 : 3; }
  bool is_surface(const Copy& copy) const { return copy.dimension == dimension() - 1; }

  std::vector<Cell>& cells() { return dimension() == 3 ? hexahedra_ : quadrilaterals_; }
  std::span<const std::int64_t> nodes_of(const Cell& cell) const {
    return std::span(cell_nodes_).subspan(cell.first, cell.nodes);
  }

  /// Each once for every physical group that holds it.
  std::span<const Facet> facets() const { return dimension() == 3 ? faces_ : lines_; }

  void add_element(std::int64_t tag, GmshType::Role role, std::span<const std::int64_t> tags,
                   int entity, std::span<const int> groups) {
    using enum GmshType::Role;
    const auto add_facet = [&](std::vector<Facet>& list, std::array<std::int64_t, 4> corners) {
      if (groups.empty()) list.push_back({corners, entity, 0});
      for (const int group : groups) list.push_back({corners, entity, group});
    };
    if (role == triangle) has_triangles = true;
    if (role == line) add_facet(lines_, {tags[0], tags[1], tags[0], tags[1]});
    if (role == quadrilateral) add_facet(faces_, {tags[0], tags[1], tags[3], tags[2]});
    if (role != quadrilateral && role != hexahedron) return;
    (role == hexahedron ? hexahedra_ : quadrilaterals_)
        .push_back({tag, cell_nodes_.size(), tags.size()});
    cell_nodes_.insert(cell_nodes_.end(), tags.begin(), tags.end());
  }

 private:
  std::vector<Cell> hexahedra_, quadrilaterals_;
  std::vector<std::int64_t> cell_nodes_;
  std::vector<Facet> faces_, lines_;
};

/// The position of one of a cell's nodes.
inline std::int64_t find_node(const IdIndex& index, const GmshFile::Cell& cell, std::int64_t tag) {
  const auto node = index.find(tag);
  if (!node) fail("element ", cell.tag, " refers to node ", tag, ", which does not exist");
  return *node;
}

}  // namespace heddle::mesh::detail
