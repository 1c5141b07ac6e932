#pragma once

// The reference element [-1, 1]^3. Bit a of a corner's number is its side along axis a.
// Face 2a + side is normal to axis a. Edges 4a to 4a + 3 run along axis a.

#include <array>
#include <cstdint>
#include <utility>

#include <heddle/core/error.hpp>
#include <heddle/mesh/point.hpp>

namespace heddle::mesh::detail {

using heddle::detail::fail;

using Corners = std::array<Point, 8>;
using CornerIds = std::array<std::int64_t, 8>;

/// Our number for each corner of a file's element, which goes round the bottom, then the top.
inline constexpr std::array<int, 8> corner_from_file{0, 1, 3, 2, 4, 5, 7, 6};

/// The other two axes, in ascending order.
constexpr std::array<int, 2> other_axes(int axis) { return {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2}; }

/// Corner c of a face; bits 0 and 1 of c are its sides along the face's two axes.
constexpr int face_corner(int face, int c) {
  const auto [a, b] = other_axes(face / 2);
  return (face % 2) << (face / 2) | (c % 2) << a | (c / 2) << b;
}

/// The corner at the low (0) or high (1) end of an edge.
constexpr int edge_corner(int edge, int end) { return face_corner(2 * (edge / 4) + end, edge % 4); }

/// The edge between two neighbouring corners.
constexpr int edge_between(int p, int q) {
  const int axis = (p ^ q) / 2;
  const auto [a, b] = other_axes(axis);
  return 4 * axis + (p >> a & 1) + 2 * (p >> b & 1);
}

/// The entries of a per-corner array that belong to a face.
template <std::copyable T>
constexpr std::array<T, 4> on_face(const std::array<T, 8>& values, int face) {
  return {values[face_corner(face, 0)], values[face_corner(face, 1)], values[face_corner(face, 2)],
          values[face_corner(face, 3)]};
}

/// Whether the cross product of a face's two axes points out of the element.
constexpr bool faces_outward(int face) { return (face % 2 == 1) != (face / 2 == 1); }

/// A symmetry of the square: bits 0 and 1 reverse its axes, then bit 2 exchanges them.
struct Orientation {
  int bits = 0;

  /// The image of point (a, b) in a grid whose indices run from 0 to `last`.
  constexpr std::array<int, 2> operator()(int a, int b, int last) const {
    if (bits & 1) a = last - a;
    if (bits & 2) b = last - b;
    if (bits & 4) std::swap(a, b);
    return {a, b};
  }

  /// The image of a corner.
  constexpr int operator()(int corner) const {
    const auto [a, b] = (*this)(corner % 2, corner / 2, 1);
    return a + 2 * b;
  }

  constexpr bool mirrors() const { return ((bits ^ bits >> 1 ^ bits >> 2) & 1) != 0; }

  /// The symmetry that takes corner `origin` to 0 and its neighbour `next` to 1.
  static constexpr Orientation from(int origin, int next) {
    return {origin | ((origin ^ next) == 2 ? 4 : 0)};
  }

  /// The symmetry c -> (*this)(first^-1(c)).
  constexpr Orientation after_undoing(Orientation first) const {
    const int origin = bits & 3;
    return from(first(origin), first(origin ^ (bits & 4 ? 2 : 1)));
  }
};

/// Whether two faces, laid on each other in this way, have their elements on opposite sides.
constexpr bool back_to_back(int face, int other_face, Orientation turn) {
  return (faces_outward(face) == faces_outward(other_face)) == turn.mirrors();
}

/// A face of the mesh.
struct Side {
  std::int64_t element = 0;
  int face = 0;

  static constexpr Side at(std::int64_t index) { return {index / 6, static_cast<int>(index % 6)}; }
  constexpr std::int64_t index() const { return 6 * element + face; }
  friend constexpr bool operator==(Side, Side) = default;
};

/// Corner c of face `from` is the same point as corner turn(c) of face `to`.
struct Seam {
  Side from, to;
  Orientation turn;
  int map = 0;
};

}  // namespace heddle::mesh::detail
