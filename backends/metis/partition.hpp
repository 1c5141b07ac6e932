// Partitions by METIS. Link heddle::metis.
#pragma once

#include <metis.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include <heddle/mesh/partition.hpp>

namespace heddle::metis {
namespace detail {

/// Which elements share a face, periodic ones too, in compressed rows without loops or repeats.
struct Graph {
  std::vector<idx_t> start, neighbours;

  explicit Graph(const mesh::Mesh& mesh) : start(mesh.elements() + 1) {
    // At lx = 3 each face has one point of its own.
    const std::vector<std::int64_t> ids = mesh.global_ids(3);
    std::vector<std::array<std::int64_t, 2>> faces;
    faces.reserve(6 * mesh.elements());
    for (std::int64_t e = 0; e < mesh.elements(); ++e) {
      for (const int middle : {12, 14, 10, 16, 4, 22}) faces.push_back({ids[27 * e + middle], e});
    }
    std::ranges::sort(faces);
    std::vector<std::array<idx_t, 2>> edges;
    for (std::size_t n = 1; n < faces.size(); ++n) {
      const auto a = static_cast<idx_t>(faces[n - 1][1]), b = static_cast<idx_t>(faces[n][1]);
      if (faces[n - 1][0] == faces[n][0] && a != b) edges.insert(edges.end(), {{a, b}, {b, a}});
    }
    std::ranges::sort(edges);
    edges.erase(std::unique(edges.begin(), edges.end()), edges.end());
    neighbours.reserve(edges.size() + 1);  // never null
    for (const auto [from, to] : edges) ++start[from + 1], neighbours.push_back(to);
    std::partial_sum(start.begin(), start.end(), start.begin());
  }
};

}  // namespace detail

/// Each element's part, such that few faces are cut. With fewer than 8 elements in a part, where
/// METIS leaves parts empty and complains on the standard output, it is `mesh::bisect`.
inline std::vector<int> partition(const mesh::Mesh& mesh, int parts) {
  if (parts <= 1 || mesh.elements() / 8 < parts) return mesh::bisect(mesh, parts);
  detail::Graph graph(mesh);
  auto vertices = static_cast<idx_t>(mesh.elements());
  idx_t constraints = 1, wanted = parts, cut = 0;
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = 1;
  std::vector<idx_t> owners(vertices);
  // The recursive form balances each cut to 0.1 %, and the k-way form only to 3 %.
  const int status = METIS_PartGraphRecursive(
      &vertices, &constraints, graph.start.data(), graph.neighbours.data(), nullptr, nullptr,
      nullptr, &wanted, nullptr, nullptr, options.data(), &cut, owners.data());
  if (status != METIS_OK) {
    heddle::detail::fail("METIS could not cut ", vertices, " elements into ", parts, " parts",
                         status == METIS_ERROR_MEMORY ? ", for lack of memory" : "");
  }
  return {owners.begin(), owners.end()};
}

}  // namespace heddle::metis
