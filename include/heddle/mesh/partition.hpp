#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/mesh/detail/bisection.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh {

/// partitioner(mesh, parts) gives each element's part, from 0 to parts - 1.
template <class P>
concept Partitioner = requires(const P& partitioner, const Mesh& mesh, int parts) {
  { partitioner(mesh, parts) } -> std::same_as<std::vector<int>>;
};

namespace detail {

inline void check_parts(int parts) {
  if (parts < 1) fail("parts must be at least 1, not ", parts);
}

inline Cell cell_of(const Mesh& mesh, std::int64_t element) {
  std::array<double, 8> x, y, z;
  mesh.coordinates(element, std::array{-1.0, 1.0}, x, y, z);
  Corners corners;
  for (int c = 0; c < 8; ++c) corners[c] = {x[c], y[c], z[c]};
  return {corners, element};
}

}  // namespace detail

/// Each element's part, by recursive coordinate bisection, in time E log(parts). The parts' sizes
/// differ by at most 1, and part 0 is among the largest.
inline std::vector<int> bisect(const Mesh& mesh, int parts) {
  detail::check_parts(parts);
  std::vector<detail::Cell> cells;
  cells.reserve(mesh.elements());
  for (std::int64_t e = 0; e < mesh.elements(); ++e) cells.push_back(detail::cell_of(mesh, e));
  detail::Bisection(comm::SingleProcess{}, mesh.elements(), parts).cut(cells);
  std::vector<int> owners(mesh.elements());
  for (const detail::Cell& cell : cells) owners[cell.element] = cell.part;
  return owners;
}

/// The elements of each part in rising order, as `Mesh::subset` takes them.
inline std::vector<std::vector<std::int64_t>> members(std::span<const int> owners, int parts) {
  detail::check_parts(parts);
  std::vector<std::vector<std::int64_t>> lists(parts);
  for (std::int64_t e = 0; e < std::ssize(owners); ++e) {
    if (owners[e] < 0 || owners[e] >= parts) {
      detail::fail("a part must be from 0 to ", parts - 1, ", but that of element ", e, " is ",
                   owners[e]);
    }
    lists[owners[e]].push_back(e);
  }
  return lists;
}

}  // namespace heddle::mesh
