// Recursive coordinate bisection (Berger and Bokhari, 1987), of elements that may lie on any ranks.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <heddle/comm/communicator.hpp>
#include <heddle/mesh/detail/point_tree.hpp>

namespace heddle::mesh::detail {

/// An element as the box around its corners.
struct Cell {
  Point centre, width;
  std::int64_t element;  ///< in the whole mesh
  int part = 0;

  Cell(std::span<const Point, 8> corners, std::int64_t element) : element(element) {
    Bounds box;
    for (const Point& p : corners) box.include(p);
    centre = (box.lower + box.upper) / 2;
    width = box.upper - box.lower;
  }
};

/// All cuts of one depth are made together, and no cell leaves its rank.
template <comm::Communicator Comm>
class Bisection {
 public:
  Bisection(const Comm& comm, std::int64_t elements, int parts)
      : comm_(comm), elements_(elements), parts_(parts) {}

  /// Collective. Gives each of this rank's cells its part, and changes their order.
  void cut(std::span<Cell> cells) const {
    std::vector<Group> groups;
    add(groups, 0, parts_, cells);
    while (!groups.empty()) {
      choose_axes(groups);
      find_medians(groups);
      for (const Group& group : std::exchange(groups, {})) {
        const Cell* const median = group.undecided.data();
        const auto below = static_cast<std::size_t>(median - group.cells.data());
        add(groups, group.first, group.middle(), group.cells.first(below));
        add(groups, group.middle(), group.end, group.cells.subspan(below));
      }
    }
  }

 private:
  /// This rank's cells of the parts from `first` to before `end`.
  struct Group {
    int first, end;
    std::span<Cell> cells, undecided;
    std::int64_t wanted;  ///< of all ranks' undecided cells, how many belong below the cut
    int axis = 0;

    int middle() const { return std::midpoint(first, end); }
  };

  std::int64_t start_of(int part) const { return (elements_ * part + parts_ - 1) / parts_; }

  void add(std::vector<Group>& groups, int first, int end, std::span<Cell> cells) const {
    if (end - first > 1 && start_of(end) > start_of(first)) {
      groups.push_back(
          {first, end, cells, cells, start_of(std::midpoint(first, end)) - start_of(first)});
    } else {
      for (Cell& cell : cells) cell.part = first;
    }
  }

  /// The axis along which most elements lie in a row, so that a cut across it meets the fewest.
  void choose_axes(std::span<Group> groups) const {
    // For each group and axis: minus the lowest centre, the highest, and the largest width.
    std::vector<double> most(9 * groups.size(), -HUGE_VAL), widths(3 * groups.size());
    for (std::size_t n = 0; n < widths.size(); ++n) {
      const int a = static_cast<int>(n % 3);
      for (const Cell& cell : groups[n / 3].cells) {
        most[3 * n] = std::max(most[3 * n], -cell.centre[a]);
        most[3 * n + 1] = std::max(most[3 * n + 1], cell.centre[a]);
        most[3 * n + 2] = std::max(most[3 * n + 2], cell.width[a]);
      }
    }
    comm_.all_reduce(most, comm::Op::max);
    // In whole numbers, whose sum does not depend on the order of the cells.
    for (std::size_t n = 0; n < widths.size(); ++n) {
      for (const Cell& cell : groups[n / 3].cells)
        widths[n] += std::round(cell.width[static_cast<int>(n % 3)] / most[3 * n + 2] * 0x1p26);
    }
    comm_.all_reduce(widths, comm::Op::add);
    for (std::size_t g = 0; g < groups.size(); ++g) {
      std::array<double, 3> count{};
      for (std::size_t n = 3 * g; n < 3 * g + 3; ++n)
        count[n % 3] = (most[3 * n] + most[3 * n + 1]) / (most[3 * n + 2] * widths[n]);
      groups[g].axis = static_cast<int>(std::ranges::max_element(count) - count.begin());
    }
  }

  /// Bit n, from the highest, of a key that rises with the centre and then with the element.
  static bool bit(const Cell& cell, int axis, int n) {
    if (n >= 64) return (cell.element >> (95 - n) & 1) != 0;
    const auto bits = std::bit_cast<std::uint64_t>(cell.centre[axis] + 0.0);
    return ((bits >> 63 != 0 ? ~bits : bits | std::uint64_t{1} << 63) >> (63 - n) & 1) != 0;
  }

  /// A radix selection. The cut then lies before each group's undecided cells.
  void find_medians(std::span<Group> groups) const {
    std::vector<std::size_t> own(groups.size());
    std::vector<double> zeros(groups.size());
    for (int n = 0; n < 96 && std::ranges::any_of(groups, &Group::wanted); ++n) {
      for (std::size_t g = 0; g < groups.size(); ++g) {
        const std::span<Cell> cells = groups[g].undecided;
        const auto is_zero = [&](const Cell& cell) { return !bit(cell, groups[g].axis, n); };
        own[g] = std::partition(cells.begin(), cells.end(), is_zero) - cells.begin();
        zeros[g] = static_cast<double>(own[g]);
      }
      comm_.all_reduce(zeros, comm::Op::add);
      for (std::size_t g = 0; g < groups.size(); ++g) {
        Group& group = groups[g];
        const auto count = static_cast<std::int64_t>(zeros[g]);
        const bool below = count <= group.wanted;
        group.undecided = below ? group.undecided.subspan(own[g]) : group.undecided.first(own[g]);
        if (below) group.wanted -= count;
      }
    }
  }

  const Comm& comm_;
  std::int64_t elements_;
  int parts_;
};

}  // namespace heddle::mesh::detail
