#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/builder.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh {

/// A mesh of trilinear elements. Each lists eight positions in `vertices`, as Gmsh and VTK do:
/// (r, s) = (-,-), (+,-), (+,+), (-,+) at t = -1, then at t = 1. Its label is its position, from 0.
/// Faces that touch without sharing their vertices are a thin wall, and must be among `labels`.
inline Mesh from_connectivity(std::span<const Point> vertices,
                              std::span<const std::array<std::int64_t, 8>> hexahedra,
                              std::span<const BoundaryFace> labels = {}) {
  detail::check_element_count(std::ssize(hexahedra));
  std::vector<detail::Shape> shapes(hexahedra.size());
  std::vector<detail::CornerIds> ids(hexahedra.size());
  for (std::int64_t e = 0; e < std::ssize(hexahedra); ++e) {
    for (int c = 0; c < 8; ++c) {
      const std::int64_t vertex = ids[e][c] = hexahedra[e][detail::corner_from_file[c]];
      if (vertex < 0 || vertex >= std::ssize(vertices)) {
        detail::fail("element ", e, " refers to vertex ", vertex, ", which does not exist");
      }
      shapes[e].corners[c] = vertices[vertex];
    }
    shapes[e].label = e;
    detail::check_shape(shapes[e]);
  }
  detail::Builder builder(std::move(shapes), ids, std::ssize(vertices));
  for (const BoundaryFace& label : labels) {
    if (label.element < 0 || label.element >= std::ssize(hexahedra) || label.face < 0 ||
        label.face > 5)
      detail::fail("a label is on face ", label.face, " of element ", label.element,
                   ", which does not exist");
    builder.add_label(label);
  }
  return std::move(builder).finish();
}

}  // namespace heddle::mesh
