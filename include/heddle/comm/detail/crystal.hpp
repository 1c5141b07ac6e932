// The crystal router's partners. It halves the range of ranks until one is left, and at each stage
// a rank hands one partner all that is bound for the other half.
#pragma once

#include <algorithm>
#include <vector>

namespace heddle::comm::detail {

struct CrystalStage {
  int middle;  ///< the first rank of the upper half
  bool upper;  ///< this rank's half
  int to;
  std::vector<int> from;  ///< none, one or two

  bool forwards(int destination) const { return (destination >= middle) != upper; }
};

/// In an odd range, the lower half's last rank sends to the upper half's first, and gets nothing.
inline std::vector<CrystalStage> crystal_stages(int rank, int ranks) {
  std::vector<CrystalStage> stages;
  for (int first = 0, end = ranks; end - first > 1;) {
    const int half = (end - first + 1) / 2, middle = first + half;
    const bool upper = rank >= middle, odd = (end - first) % 2 == 1;
    const int partner = upper ? rank - half : rank + half;
    CrystalStage stage{middle, upper, partner == end ? middle : partner, {}};
    if (partner != end) stage.from.push_back(partner);
    if (odd && rank == middle) stage.from.push_back(middle - 1);
    stages.push_back(stage);
    (upper ? first : end) = middle;
  }
  return stages;
}

}  // namespace heddle::comm::detail
