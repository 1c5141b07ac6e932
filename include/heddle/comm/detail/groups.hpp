// From global ids to lists of the local points that share one.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <span>
#include <vector>

namespace heddle::comm::detail {

/// The position of a point in this process. Half the width is half the index traffic.
using Local = std::uint32_t;
inline constexpr Local none = std::numeric_limits<Local>::max();

/// The copies of each id as linked lists in ascending order, found by hashing in linear time.
struct Copies {
  std::vector<Local> next;     ///< the next point with the same id, or none
  std::vector<bool> is_first;  ///< false for id 0

  explicit Copies(std::span<const std::int64_t> ids)
      : next(ids.size(), none), is_first(ids.size()) {
    // Neighbouring ids stay neighbours in the table, which keeps a mesh's accesses in the cache.
    const std::uint64_t mask = std::bit_ceil(ids.size() + 1) - 1;
    const auto bucket = [mask](std::uint64_t id) {
      std::uint64_t mixed = (id >> 8) * 0x9E3779B97F4A7C15ULL;
      mixed = (mixed ^ mixed >> 32) * 0xD6E8FEB86659FD93ULL;
      return ((mixed >> 32) + (id & 255)) & mask;
    };
    std::vector<Local> heads(mask + 1, none);
    std::vector<Local> chain(ids.size());  // the next first copy in the same bucket
    for (auto p = static_cast<Local>(ids.size()); p-- > 0;) {
      if (ids[p] == 0) continue;
      Local* link = &heads[bucket(std::abs(ids[p]))];
      while (*link != none && std::abs(ids[*link]) != std::abs(ids[p])) link = &chain[*link];
      next[p] = *link;
      chain[p] = *link == none ? none : chain[*link];
      if (*link != none) is_first[*link] = false;
      is_first[p] = true;
      *link = p;
    }
  }
};

/// Groups of points in compressed rows.
struct GroupList {
  std::vector<Local> start{0};
  std::vector<Local> points;
  std::vector<unsigned char> negative;  ///< for each of the points, where signs matter

  Local size() const { return static_cast<Local>(start.size() - 1); }

  /// Adds the group that begins at `first`. Signs are kept if the ids are given.
  void add(Local first, const Copies& copies, std::span<const std::int64_t> ids = {}) {
    for (Local p = first; p != none; p = copies.next[p]) {
      points.push_back(p);
      if (!ids.empty()) negative.push_back(ids[p] < 0);
    }
    start.push_back(static_cast<Local>(points.size()));
  }
};

/// Entries of padding after a list of tuples, so that a kernel may look this far ahead.
inline constexpr int look_ahead = 192;

/// A run is this many tuples, or up to twice as many, whose points each follow those of the tuple
/// before. Rows of points on a face are such, and a CPU combines them in vectors.
inline constexpr int run_width = 4;

struct TupleStart {
  Local tuples, runs;
};

/// Groups of N points each.
template <int N>
struct TupleList {
  std::vector<Local> tuples;
  std::vector<Local> runs;  ///< the first tuple, then the run's length less `run_width`

  TupleStart end() const {
    return {static_cast<Local>(tuples.size() / N), static_cast<Local>(runs.size() / (N + 1))};
  }

  /// Moves the runs out of the tuples from `first` on.
  void find_runs(std::size_t first) {
    std::size_t kept = N * first;
    for (std::size_t at = kept; at < tuples.size();) {
      const auto goes_on = [&](std::size_t length) {
        bool follows = at + N * length < tuples.size();
        for (int n = 0; n < N && follows; ++n)
          follows = tuples[at + N * length + n] == tuples[at + n] + length;
        return follows;
      };
      Local length = 1;
      while (length < 2 * run_width && goes_on(length)) ++length;
      if (length < run_width) {
        for (int n = 0; n < N; ++n) tuples[kept++] = tuples[at++];
        continue;
      }
      for (int n = 0; n < N; ++n) runs.push_back(tuples[at + n]);
      runs.push_back(length - run_width);
      at += std::size_t{N} * length;
    }
    tuples.resize(kept);
  }

  void pad() {
    tuples.resize(tuples.size() + look_ahead);
    runs.resize(runs.size() + look_ahead);
  }
};

/// Where a block starts in each list of LocalGroups, counted in groups.
struct BlockStart {
  TupleStart pairs, quads;
  Local plain, signs;
};

/// The groups that lie wholly in this process, cut into blocks by their first points, so that one
/// pass over the blocks is one pass through the field.
struct LocalGroups {
  TupleList<2> pairs;  ///< the commonest case, a face between two elements
  TupleList<4> quads;  ///< the next, an edge between four
  GroupList plain;     ///< other groups of positive ids
  GroupList signs;     ///< groups with a negative id
  std::vector<BlockStart> blocks;

  LocalGroups(std::span<const std::int64_t> ids, const Copies& copies,
              const std::vector<bool>& is_shared, std::size_t block_points, bool with_runs) {
    for (std::size_t begin = 0;; begin += block_points) {
      blocks.push_back({pairs.end(), quads.end(), plain.size(), signs.size()});
      if (begin >= ids.size()) break;
      for (std::size_t p = begin; p < std::min(ids.size(), begin + block_points); ++p) {
        if (copies.is_first[p] && !is_shared[p]) add(static_cast<Local>(p), ids, copies);
      }
      if (!with_runs) continue;
      pairs.find_runs(blocks.back().pairs.tuples);
      quads.find_runs(blocks.back().quads.tuples);
    }
    pairs.pad();
    quads.pad();
  }

 private:
  void add(Local first, std::span<const std::int64_t> ids, const Copies& copies) {
    Local count = 0;
    bool any_negative = false;
    for (Local p = first; p != none; p = copies.next[p], ++count) any_negative |= ids[p] < 0;
    if (any_negative) {
      signs.add(first, copies, ids);
    } else if (count == 2 || count == 4) {
      for (Local p = first; p != none; p = copies.next[p])
        (count == 2 ? pairs.tuples : quads.tuples).push_back(p);
    } else if (count > 2) {
      plain.add(first, copies);
    }
  }
};

}  // namespace heddle::comm::detail
