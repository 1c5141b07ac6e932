// The numbering and the mask of a coarser order, from those of a finer one alone.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/sem/detail/strided_field.hpp>

namespace heddle::sem::detail {

/// On the host.
struct Numbering {
  Grid grid;
  std::vector<std::int64_t> ids;
  std::vector<float> roles;  ///< as in detail/roles.hpp
};

/// Each coarse point stands for a fine point of the same vertex, edge, face or cell. The coarse
/// points of an edge or a face are the block of fine ones that starts at its inner corner of the
/// lowest id, which all of its elements agree on however they are turned.
template <std::totally_ordered Id>
Numbering coarsen_numbering(Grid fine, const Id* ids, const float* roles, int lx) {
  Numbering coarse{{fine.elements, lx}, {}, {}};
  coarse.ids.resize(coarse.grid.points());
  coarse.roles.resize(coarse.grid.points());
  const auto point = [](std::int64_t e, int n, const std::array<int, 3>& at) {
    return at[0] + n * (at[1] + n * (at[2] + n * e));
  };
  const int surplus = fine.lx - lx;
  for (std::int64_t e = 0; e < fine.elements; ++e) {
    for (int part = 0; part < 27; ++part) {
      const std::array place{part % 3, part / 3 % 3, part / 9};
      std::array<int, 3> first{}, count{}, shift{};
      for (int a = 0; a < 3; ++a) {
        first[a] = place[a] == 2 ? lx - 1 : place[a];
        count[a] = place[a] == 1 ? lx - 2 : 1;
      }
      if (count[0] * count[1] * count[2] == 0) continue;
      Id lowest{};
      for (int corner = 0; corner < 8; ++corner) {
        std::array<int, 3> moved{}, at{};
        for (int a = 0; a < 3; ++a) {
          const bool high = place[a] == 2 || (place[a] == 1 && (corner >> a & 1) != 0);
          moved[a] = high ? surplus : 0;
          at[a] = first[a] + (high ? surplus + count[a] - 1 : 0);
        }
        const Id id = ids[point(e, fine.lx, at)];
        if (corner > 0 && !(id < lowest)) continue;
        lowest = id;
        shift = moved;
      }
      for (int k = first[2]; k < first[2] + count[2]; ++k) {
        for (int j = first[1]; j < first[1] + count[1]; ++j) {
          for (int i = first[0]; i < first[0] + count[0]; ++i) {
            const auto from = point(e, fine.lx, {i + shift[0], j + shift[1], k + shift[2]});
            const auto to = point(e, lx, {i, j, k});
            coarse.ids[to] = static_cast<std::int64_t>(ids[from]);
            coarse.roles[to] = roles[from];
          }
        }
      }
    }
  }
  return coarse;
}

}  // namespace heddle::sem::detail
