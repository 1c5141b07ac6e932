#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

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

/// An element as the box around its corners.
struct Cell {
  Point centre, width;
  std::int64_t element;
};

inline Cell cell_of(const Mesh& mesh, std::int64_t element) {
  std::array<std::array<double, 8>, 3> corners;
  mesh.coordinates(element, std::array{-1.0, 1.0}, corners[0], corners[1], corners[2]);
  Cell cell{.centre = {}, .width = {}, .element = element};
  for (int a = 0; a < 3; ++a) {
    const auto [low, high] = std::ranges::minmax(corners[a]);
    cell.centre[a] = (low + high) / 2, cell.width[a] = high - low;
  }
  return cell;
}

/// The axis along which most elements lie in a row, so that a cut across it meets the fewest.
inline int longest_axis(std::span<const Cell> cells) {
  std::array<double, 3> count{};
  for (int a = 0; a < 3; ++a) {
    double low = HUGE_VAL, high = -HUGE_VAL, widest = 0;
    for (const Cell& cell : cells) {
      low = std::min(low, cell.centre[a]), high = std::max(high, cell.centre[a]);
      widest = std::max(widest, cell.width[a]);
    }
    // In whole numbers, whose sum does not depend on the order in which the last cut left the
    // cells.
    std::int64_t widths = 0;
    for (const Cell& cell : cells) widths += std::llround(cell.width[a] / widest * 0x1p30);
    count[a] = (high - low) / (widest * static_cast<double>(widths));
  }
  return static_cast<int>(std::ranges::max_element(count) - count.begin());
}

}  // namespace detail

/// Each element's part, by recursive coordinate bisection, in time E log(parts). The parts' sizes
/// differ by at most 1, and part 0 is among the largest.
inline std::vector<int> bisect(const Mesh& mesh, int parts) {
  detail::check_parts(parts);
  const std::int64_t elements = mesh.elements();
  std::vector<detail::Cell> cells(elements);
  for (std::int64_t e = 0; e < elements; ++e) cells[e] = detail::cell_of(mesh, e);
  const auto start_of = [&](int part) {
    return cells.begin() + (elements * part + parts - 1) / parts;
  };

  std::vector<int> owners(elements);
  for (std::vector<std::array<int, 2>> ranges{{0, parts}}; !ranges.empty();) {
    const auto [first, end] = ranges.back();
    ranges.pop_back();
    const std::span held(start_of(first), start_of(end));
    if (end - first == 1 || held.empty()) {
      for (const detail::Cell& cell : held) owners[cell.element] = first;
      continue;
    }
    const int middle = std::midpoint(first, end), axis = detail::longest_axis(held);
    std::ranges::nth_element(
        start_of(first), start_of(middle), start_of(end), {},
        [axis](const detail::Cell& cell) { return std::pair(cell.centre[axis], cell.element); });
    ranges.insert(ranges.end(), {{first, middle}, {middle, end}});
  }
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
