#pragma once

// Gmsh's element types, and the order of a hexahedron's nodes.

#include <algorithm>
#include <array>
#include <initializer_list>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/shapes.hpp>

namespace heddle::mesh::detail {

struct GmshType {
  enum class Role { ignored, quadrilateral, hexahedron };
  Role role;
  int nodes;
};

/// Refuses the types of volume element that are not supported, and unknown types.
inline GmshType gmsh_type(int type) {
  using enum GmshType::Role;
  static constexpr std::pair<int, GmshType> known[]{
      {5, {hexahedron, 8}},      {17, {hexahedron, 20}},    {12, {hexahedron, 27}},
      {92, {hexahedron, 64}},    {3, {quadrilateral, 4}},   {16, {quadrilateral, 8}},
      {10, {quadrilateral, 9}},  {39, {quadrilateral, 12}}, {36, {quadrilateral, 16}},
      {37, {quadrilateral, 25}}, {15, {ignored, 1}},        {1, {ignored, 2}},
      {8, {ignored, 3}},         {26, {ignored, 4}},        {27, {ignored, 5}},
      {2, {ignored, 3}},         {9, {ignored, 6}},         {20, {ignored, 9}},
      {21, {ignored, 10}},       {23, {ignored, 15}}};
  for (const auto& [number, entry] : known) {
    if (number == type) return entry;
  }
  const auto among = [&](std::initializer_list<int> types) {
    return std::find(types.begin(), types.end(), type) != types.end();
  };
  const char* name = among({4, 11, 29, 30})    ? "tetrahedra"
                     : among({6, 13, 18, 90})  ? "prisms"
                     : among({7, 14, 19, 118}) ? "pyramids"
                                               : "elements";
  fail("it has ", name, " of Gmsh type ", type,
       ", and only hexahedra with 8, 20, 27 or 64 nodes are supported");
}

inline constexpr std::array<std::array<int, 2>, 12> gmsh_edges{{{0, 1},
                                                                {0, 3},
                                                                {0, 4},
                                                                {1, 2},
                                                                {1, 5},
                                                                {2, 3},
                                                                {2, 6},
                                                                {3, 7},
                                                                {4, 5},
                                                                {4, 7},
                                                                {5, 6},
                                                                {6, 7}}};
inline constexpr std::array<std::array<int, 4>, 6> gmsh_faces{
    {{0, 3, 2, 1}, {0, 1, 5, 4}, {0, 4, 7, 3}, {1, 2, 6, 5}, {2, 3, 7, 6}, {4, 5, 6, 7}}};

/// The grid position (i, j, k) of each node of a hexahedron of degree 2 or 3. After the corners
/// come the nodes inside the edges, the faces and the cell: one each, or one next to each corner in
/// turn.
inline std::vector<std::array<int, 3>> gmsh_node_order(int degree) {
  std::vector<std::array<int, 3>> order;
  const auto add = [&](std::span<const int> corners) {
    int free_axes = 0;
    for (const int c : corners) free_axes |= corner_from_file[c] ^ corner_from_file[corners[0]];
    for (const int c : corners.first(degree == 2 ? 1 : corners.size())) {
      auto& position = order.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        const int inset = free_axes >> axis & 1;
        position[axis] = corner_from_file[c] >> axis & 1 ? degree - inset : inset;
      }
    }
  };
  constexpr std::array<int, 8> cell{0, 1, 2, 3, 4, 5, 6, 7};
  for (const int& corner : cell) add({&corner, 1});
  for (const auto& edge : gmsh_edges) add(edge);
  for (const auto& face : gmsh_faces) add(face);
  add(cell);
  return order;
}

/// The curvature of a hexahedron with the given nodes; null if it is straight.
inline std::shared_ptr<const Curvature> gmsh_curvature(const Corners& corners,
                                                       std::span<const Point> nodes) {
  if (nodes.size() == 8) return nullptr;
  if (nodes.size() == 20) {
    NekCurves curves;
    for (int e = 0; e < 12; ++e) {
      const auto [p, q] = gmsh_edges[e];
      curves.add_midpoint(corners, {corner_from_file[p], corner_from_file[q]}, nodes[8 + e]);
    }
    return curves.empty() ? nullptr : std::make_shared<Curvature>(std::move(curves));
  }
  static const std::array orders{gmsh_node_order(2), gmsh_node_order(3)};
  const int degree = nodes.size() == 27 ? 2 : 3;
  LagrangeNodes curve{degree, std::vector<Point>(nodes.size())};
  bool straight = true;
  for (std::size_t n = 8; n < nodes.size(); ++n) {
    const auto [i, j, k] = orders[degree - 2][n];
    const Point place = trilinear(corners, {curve.node(i), curve.node(j), curve.node(k)});
    curve.offsets[i + (degree + 1) * (j + (degree + 1) * k)] = nodes[n] - place;
    straight = straight && departure(corners, nodes[n], place) == Point{};
  }
  return straight ? nullptr : std::make_shared<Curvature>(std::move(curve));
}

}  // namespace heddle::mesh::detail
