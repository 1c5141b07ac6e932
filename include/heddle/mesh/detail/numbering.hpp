#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/hexahedron.hpp>

namespace heddle::mesh::detail {

/// An element's reference to a vertex, edge or face of the mesh.
class Link {
 public:
  Link() = default;
  explicit Link(std::int64_t number, Orientation turn = {}) : packed_(8 * number + turn.bits) {}

  std::int64_t number() const { return packed_ / 8; }
  /// Takes the element's own axes on the edge or face to those that all its users agree on.
  Orientation turn() const { return {static_cast<int>(packed_ % 8)}; }

 private:
  std::int64_t packed_ = 0;
};

struct ElementLinks {
  std::array<Link, 8> vertices;
  std::array<Link, 12> edges;
  std::array<Link, 6> faces;
  std::int64_t cell = 0;
};

/// The numbers from which the ids of an element's points follow, for any lx, without looking at
/// another element. Ids go to the vertices first, then to the insides of edges, faces and cells.
struct Numbering {
  std::vector<ElementLinks> elements;
  std::int64_t vertices = 0, edges = 0, faces = 0, cells = 0;  ///< counts in the whole mesh

  std::int64_t points(int lx) const {
    const std::int64_t n = lx - 2;
    return vertices + n * (edges + n * (faces + n * cells));
  }

  /// An element's ids at lx = 3: one for each vertex, edge and face, and its inside.
  std::array<std::int64_t, 27> part_ids(std::int64_t element) const {
    std::array<std::int64_t, 27> ids{};
    write_ids(elements[element], 3, ids.data());
    return ids;
  }

  /// Writes the lx^3 ids of one element.
  void write_ids(const ElementLinks& links, int lx, std::int64_t* ids) const {
    const std::int64_t n = lx - 2;
    const std::array<int, 3> stride{1, lx, lx * lx};
    const auto at = [&](int c) { return ids + (lx - 1) * (c % 2 + lx * (c / 2 % 2 + c / 4 * lx)); };

    std::int64_t first = 1;
    for (int c = 0; c < 8; ++c) *at(c) = first + links.vertices[c].number();

    first += vertices;
    for (int e = 0; e < 12; ++e) {
      const Link edge = links.edges[e];
      for (int i = 0; i < n; ++i) {
        at(edge_corner(e, 0))[(i + 1) * stride[e / 4]] =
            first + n * edge.number() + edge.turn()(i, 0, lx - 3)[0];
      }
    }

    first += n * edges;
    for (int f = 0; f < 6; ++f) {
      const Link face = links.faces[f];
      const auto [a, b] = other_axes(f / 2);
      std::int64_t* inside = at(face_corner(f, 0)) + stride[a] + stride[b];
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i) {
          const auto [p, q] = face.turn()(i, j, lx - 3);
          inside[i * stride[a] + j * stride[b]] = first + p + n * (q + n * face.number());
        }
      }
    }

    first += n * n * (faces + n * links.cell);
    for (int k = 1; k <= n; ++k) {
      for (int j = 1; j <= n; ++j) {
        for (int i = 1; i <= n; ++i) ids[i + lx * (j + lx * k)] = first++;
      }
    }
  }
};

/// What identifies a vertex, edge or face: its vertices, the lowest first, in an agreed order.
template <std::size_t N>
struct Signature {
  std::array<std::int64_t, N> vertices;
  Orientation turn;
};

inline Signature<1> vertex_signature(const CornerIds& ids, int corner) {
  return {{ids[corner]}, {}};
}

inline Signature<2> edge_signature(const CornerIds& ids, int edge) {
  const std::int64_t p = ids[edge_corner(edge, 0)];
  const std::int64_t q = ids[edge_corner(edge, 1)];
  return {{std::min(p, q), std::max(p, q)}, {p < q ? 0 : 1}};
}

inline Signature<4> quad_signature(const std::array<std::int64_t, 4>& ids) {
  const int origin = static_cast<int>(std::min_element(ids.begin(), ids.end()) - ids.begin());
  const int next = ids[origin ^ 1] < ids[origin ^ 2] ? origin ^ 1 : origin ^ 2;
  return {{ids[origin], ids[next], ids[next ^ 3], ids[origin ^ 3]},
          Orientation::from(origin, next)};
}

inline Signature<4> face_signature(const CornerIds& ids, int face) {
  return quad_signature(on_face(ids, face));
}

/// Gives one number to all the parts that have one signature, and returns how many there are.
/// Parts are bucketed by their lowest vertex, so the time is linear.
template <auto signature, std::size_t Parts>
  requires std::invocable<decltype(signature), CornerIds, int>
std::int64_t number_parts(std::span<const CornerIds> ids, std::int64_t id_limit,
                          std::vector<ElementLinks>& elements,
                          std::array<Link, Parts> ElementLinks::* links) {
  const auto of = [&](std::size_t p) { return signature(ids[p / Parts], p % Parts); };
  std::vector<std::size_t> bucket_end(id_limit + 1);
  std::vector<std::size_t> order(ids.size() * Parts);
  for (std::size_t p = 0; p < order.size(); ++p) ++bucket_end[of(p).vertices[0] + 1];
  std::partial_sum(bucket_end.begin(), bucket_end.end(), bucket_end.begin());
  for (std::size_t p = 0; p < order.size(); ++p) order[bucket_end[of(p).vertices[0]]++] = p;

  std::int64_t count = 0;
  std::size_t next = 0;
  std::vector<std::pair<decltype(of(0)), std::size_t>> bucket;
  for (const std::size_t end : bucket_end) {
    bucket.clear();
    for (; next < end; ++next) bucket.emplace_back(of(order[next]), order[next]);
    std::sort(bucket.begin(), bucket.end(),
              [](const auto& a, const auto& b) { return a.first.vertices < b.first.vertices; });
    for (std::size_t i = 0; i < bucket.size(); ++i) {
      const auto& [key, p] = bucket[i];
      if (i == 0 || key.vertices != bucket[i - 1].first.vertices) ++count;
      (elements[p / Parts].*links)[p % Parts] = Link(count - 1, key.turn);
    }
  }
  return count;
}

/// Numbers a mesh whose elements have the given vertices, each in [0, id_limit).
inline Numbering number_mesh(std::span<const CornerIds> ids, std::int64_t id_limit) {
  Numbering n{std::vector<ElementLinks>(ids.size())};
  n.vertices = number_parts<vertex_signature>(ids, id_limit, n.elements, &ElementLinks::vertices);
  n.edges = number_parts<edge_signature>(ids, id_limit, n.elements, &ElementLinks::edges);
  n.faces = number_parts<face_signature>(ids, id_limit, n.elements, &ElementLinks::faces);
  for (ElementLinks& links : n.elements) links.cell = n.cells++;
  return n;
}

}  // namespace heddle::mesh::detail
