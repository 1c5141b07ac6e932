#pragma once

// Gmsh's element types, and the order of their nodes.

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
  enum class Role { ignored, line, triangle, quadrilateral, hexahedron };
  Role role;
  int nodes;
};

/// Refuses the types of volume element that are not supported, and unknown types.
inline GmshType gmsh_type(int type) {
  using enum GmshType::Role;
  static constexpr std::pair<int, GmshType> known[]{{5, {hexahedron, 8}},
                                                    {17, {hexahedron, 20}},
                                                    {12, {hexahedron, 27}},
                                                    {92, {hexahedron, 64}},
                                                    {93, {hexahedron, 125}},
                                                    {94, {hexahedron, 216}},
                                                    {3, {quadrilateral, 4}},
                                                    {16, {quadrilateral, 8}},
                                                    {10, {quadrilateral, 9}},
                                                    {39, {quadrilateral, 12}},
                                                    {36, {quadrilateral, 16}},
                                                    {37, {quadrilateral, 25}},
                                                    {38, {quadrilateral, 36}},
                                                    {15, {ignored, 1}},
                                                    {1, {line, 2}},
                                                    {8, {line, 3}},
                                                    {26, {line, 4}},
                                                    {27, {line, 5}},
                                                    {28, {line, 6}},
                                                    {2, {triangle, 3}},
                                                    {9, {triangle, 6}},
                                                    {20, {triangle, 9}},
                                                    {21, {triangle, 10}},
                                                    {23, {triangle, 15}},
                                                    {25, {triangle, 21}}};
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
       ", and only hexahedra with 8, 20, 27, 64, 125 or 216 nodes are supported, or quadrilaterals "
       "with 4, 8, 9, 16, 25 or 36");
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

/// The grid position (i, j, k) of each node of a hexahedron or quadrilateral. After the corners
/// come the nodes inside the edges, the faces and the cell. Those of a face, or of the cell, are in
/// turn ordered as an element whose degree is lower by two.
class GmshNodeOrder {
 public:
  using Position = std::array<int, 3>;

  /// For degrees from 1 to LagrangeNodes::max_degree.
  static const std::vector<Position>& of(int dimension, int degree) {
    static const auto all = [] {
      std::array<std::vector<Position>, 2 * LagrangeNodes::max_degree> orders;
      for (int n = 0; n < std::ssize(orders); ++n)
        orders[n] = GmshNodeOrder(2 + n % 2, 1 + n / 2).order_;
      return orders;
    }();
    return all[2 * (degree - 1) + dimension - 2];
  }

 private:
  GmshNodeOrder(int dimension, int degree) {
    if (dimension == 2) {
      add_quadrilateral({{{0, 0, 0}, {degree, 0, 0}, {degree, degree, 0}, {0, degree, 0}}}, degree);
      return;
    }
    for (int low = 0; 2 * low <= degree; ++low) add_shell(low, degree - low);
  }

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
    add_quadrilateral(inner, degree - 2);
  }

  void add_quadrilateral(const std::array<Position, 4>& quad, int degree) {
    order_.insert(order_.end(), quad.begin(), quad.begin() + (degree == 0 ? 1 : 4));
    for (int c = 0; c < 4; ++c) add_inside(quad[c], quad[(c + 1) % 4], degree);
    add_inside(quad, degree);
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

/// The nodes of the hexahedron that a quadrilateral at z = 0 sweeps. One without a centre node
/// gives the hexahedron of 20 nodes, which are the first of the 27.
inline std::vector<Point> extruded_nodes(std::span<const Point> nodes, double thickness) {
  const int degree = static_cast<int>(std::lround(std::sqrt(nodes.size()))) - 1;
  const LagrangeNodes lattice{degree, {}};
  std::array<std::array<Point, LagrangeNodes::max_degree + 1>, LagrangeNodes::max_degree + 1> plane;
  for (std::size_t n = 0; n < nodes.size(); ++n) {
    const auto [i, j, k] = GmshNodeOrder::of(2, degree)[n];
    plane[i][j] = nodes[n];
  }
  std::vector<Point> swept;
  for (const auto [i, j, k] : GmshNodeOrder::of(3, degree))
    swept.push_back(plane[i][j] + along({}, {0, 0, thickness}, lattice.node(k)));
  if (nodes.size() == 8) swept.resize(20);
  return swept;
}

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
  const int degree = static_cast<int>(std::lround(std::cbrt(nodes.size()))) - 1;
  LagrangeNodes curve{degree, std::vector<Point>(nodes.size())};
  bool straight = true;
  for (std::size_t n = 8; n < nodes.size(); ++n) {
    auto [i, j, k] = GmshNodeOrder::of(3, degree)[n];
    if (mirror == 1) i = degree - i;
    const Point place = trilinear(shape.corners, {curve.node(i), curve.node(j), curve.node(k)});
    curve.offsets[i + (degree + 1) * (j + (degree + 1) * k)] = nodes[n] - place;
    straight = straight && departure(shape.corners, nodes[n], place) == Point{};
  }
  if (!straight) shape.curvature = std::make_shared<Curvature>(std::move(curve));
  return shape;
}

}  // namespace heddle::mesh::detail
