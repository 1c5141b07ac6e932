// A Gmsh file without hexahedra: a plane mesh of quadrilaterals, or else a mistake.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include <heddle/mesh/detail/point_tree.hpp>
#include <heddle/mesh/detail/slab.hpp>
#include <heddle/mesh/formats/gmsh_file.hpp>

namespace heddle::mesh::detail {

inline void check_plane_elements(GmshFile& file) {
  if (file.has_volumes) {
    fail(
        "it has volumes but no hexahedra; mesh them (gmsh -3), and put them in a physical group if "
        "there are any groups");
  }
  if (file.has_triangles) {
    fail(
        "it has triangles and no hexahedra, and a plane mesh must be all quadrilaterals (in Gmsh, "
        "see Recombine and Mesh.SubdivisionAlgorithm)");
  }
  if (file.cells().empty()) {
    fail(
        "there are no hexahedra or quadrilaterals; if there are physical groups, Gmsh saves only "
        "the elements in those");
  }
  for (const GmshFile::Cell& cell : file.cells()) {
    if (cell.nodes != 12) continue;
    fail("element ", cell.tag,
         " has 12 nodes, and only quadrilaterals with 4, 8, 9, 16, 25 or 36 are supported");
  }
}

/// Moves a plane of constant z to z = 0, and returns the thickness of its slab.
inline double flatten(GmshFile& file, const IdIndex& index) {
  check_plane_elements(file);
  Bounds bounds;
  std::vector<Shape> shapes(file.cells().size());
  for (std::size_t e = 0; e < shapes.size(); ++e) {
    const GmshFile::Cell& cell = file.cells()[e];
    for (std::size_t n = 0; n < cell.nodes; ++n) {
      const Point node = file.nodes[find_node(index, cell, file.nodes_of(cell)[n])];
      bounds.include(node);
      if (n < 4) shapes[e].corners[corner_from_file[n]] = node;
    }
  }
  const Point size = bounds.upper - bounds.lower;
  if (size.z > 1e-6 * std::hypot(size.x, size.y) + 1e-14 * std::abs(bounds.upper.z)) {
    fail(
        "there are no hexahedra, and the quadrilaterals are in no plane of constant z (it is from ",
        bounds.lower.z, " to ", bounds.upper.z,
        "): the mesh is a shell, or its volume was not saved");
  }
  for (Point& node : file.nodes) node.z = 0;
  return slab_thickness(shapes);
}

}  // namespace heddle::mesh::detail
