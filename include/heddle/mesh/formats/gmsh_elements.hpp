#pragma once

// Gmsh's element types, and the order of a hexahedron's nodes.

#include <algorithm>
#include <array>
#include <cmath>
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
      {92, {hexahedron, 64}},    {93, {hexahedron, 125}},   {94, {hexahedron, 216}},
      {3, {quadrilateral, 4}},   {16, {quadrilateral, 8}},  {10, {quadrilateral, 9}},
      {39, {quadrilateral, 12}}, {36, {quadrilateral, 16}}, {37, {quadrilateral, 25}},
      {38, {quadrilateral, 36}}, {15, {ignored, 1}},        {1, {ignored, 2}},
      {8, {ignored, 3}},         {26, {ignored, 4}},        {27, {ignored, 5}},
      {28, {ignored, 6}},        {2, {ignored, 3}},         {9, {ignored, 6}},
      {20, {ignored, 9}},        {21, {ignored, 10}},       {23, {ignored, 15}},
      {25, {ignored, 21}}};
  for (const auto& [number, entry] : known) {
    if (number == type) return entry;
  }
  const auto among = [&](std::initializer_list<int> types) {
    return std::find(types.begin(), types.end(), type) != types.end();
  };
  const char* name = among({4, 11, 29, 30, 31})          ? "tetrahedra"
                     : among({6, 13, 18, 90, 91, 106})   ? "prisms"
                     : among({7, 14, 19, 118, 119, 120}) ? "pyramids"
                                                         : "elements";
  fail("it has ", name, " of Gmsh type ", type,
       ", and only hexahedra with 8, 20, 27, 64, 125 or 216 nodes are supported");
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

/// The grid position (i, j, k) of each node of a hexahedron. After the corners come the nodes
/// inside the edges, the faces and the cell. Those of a face, or of the cell, are in turn ordered
/// as an element whose degree is lower by two.
class GmshNodeOrder {
 public:
  using Position = std::array<int, 3>;

  explicit GmshNodeOrder(int degree) {
    for (int low = 0, high = degree; low <= high; ++low, --high) add_shell(low, high);
  }

  const Position& operator[](std::size_t node) const { return order_[node]; }

 private:
  /// So many steps from a position towards another on its line.
  static Position toward(Position from, const Position& to, int steps) {
    for (int a = 0; a < 3; ++a) from[a] += steps * ((to[a] > from[a]) - (to[a] < from[a]));
    return from;
  }

  void add_inside(const Position& from, const Position& to, int degree) {
    for (int step = 1; step < degree; ++step) order_.push_back(toward(from, to, step));
  }

  void add_inside(const std::array<Position, 4>& quad, int degree) {
    if (degree < 2) return;
    std::array<Position, 4> inner;
    for (int c = 0; c < 4; ++c) inner[c] = toward(quad[c], quad[c ^ 2], 1);
    order_.insert(order_.end(), inner.begin(), inner.begin() + (degree == 2 ? 1 : 4));
    for (int c = 0; c < 4; ++c) add_inside(inner[c], inner[(c + 1) % 4], degree - 2);
    add_inside(inner, degree - 2);
  }

  void add_shell(int low, int high) {
    std::array<Position, 8> at;
    for (int c = 0; c < 8; ++c) {
      for (int a = 0; a < 3; ++a) at[c][a] = corner_from_file[c] >> a & 1 ? high : low;
    }
    order_.insert(order_.end(), at.begin(), at.begin() + (low == high ? 1 : 8));
    for (const auto& [p, q] : gmsh_edges) add_inside(at[p], at[q], high - low);
    for (const auto& [p, q, r, s] : gmsh_faces)
      add_inside({at[p], at[q], at[r], at[s]}, high - low);
  }

  std::vector<Position> order_;
};

/// The shape of a hexahedron with the given nodes. `mirror` is 1 to reverse its first axis, else 0.
inline Shape gmsh_shape(std::span<const Point> nodes, int mirror) {
  Shape shape;
  const auto corner = [&](int in_file) { return corner_from_file[in_file] ^ mirror; };
  for (int n = 0; n < 8; ++n) shape.corners[corner(n)] = nodes[n];
  if (nodes.size() == 8) return shape;
  if (nodes.size() == 20) {
    NekCurves curves;
    for (int e = 0; e < 12; ++e) {
      const auto [p, q] = gmsh_edges[e];
      curves.add_midpoint(shape.corners, {corner(p), corner(q)}, nodes[8 + e]);
    }
    if (!curves.empty()) shape.curvature = std::make_shared<Curvature>(std::move(curves));
    return shape;
  }
  static const std::array orders{GmshNodeOrder(2), GmshNodeOrder(3), GmshNodeOrder(4),
                                 GmshNodeOrder(5)};
  const int degree = static_cast<int>(std::lround(std::cbrt(nodes.size()))) - 1;
  LagrangeNodes curve{degree, std::vector<Point>(nodes.size())};
  bool straight = true;
  for (std::size_t n = 8; n < nodes.size(); ++n) {
    auto [i, j, k] = orders[degree - 2][n];
    if (mirror == 1) i = degree - i;
    const Point place = trilinear(shape.corners, {curve.node(i), curve.node(j), curve.node(k)});
    curve.offsets[i + (degree + 1) * (j + (degree + 1) * k)] = nodes[n] - place;
    straight = straight && departure(shape.corners, nodes[n], place) == Point{};
  }
  if (!straight) shape.curvature = std::make_shared<Curvature>(std::move(curve));
  return shape;
}

}  // namespace heddle::mesh::detail
