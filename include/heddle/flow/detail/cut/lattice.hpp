// The cells of one level, numbered across the whole domain, and values on a few of them.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>

#include <heddle/flow/functions.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// Of a cell, or of its lowest corner.
using Index = Triple<int>;

inline Index plus(const Index& a, const Index& b) {
  return {a[0] + b[0], a[1] + b[1], a[2] + b[2]};
}

inline Index moved(Index a, int axis, int steps) {
  a[axis] += steps;
  return a;
}

/// The cells from `lower` to just below `upper`.
struct IndexBox {
  Index lower, upper;

  template <std::invocable<Index> Visit>
  void for_each(const Visit& visit) const {
    for (int k = lower[2]; k < upper[2]; ++k) {
      for (int j = lower[1]; j < upper[1]; ++j) {
        for (int i = lower[0]; i < upper[0]; ++i) visit({i, j, k});
      }
    }
  }
};

struct Lattice {
  Domain domain;
  int level;
  Index count;
  Triple<double> spacing;

  Lattice(const Domain& whole, int finest)
      : domain(whole), level(finest), count{}, spacing(placement(whole, {finest, {}}).spacing) {
    for (int d = 0; d < 3; ++d) {
      const std::int64_t cells = std::int64_t{domain.count(d, level)} * domain.block.cells[d];
      if (cells > 1 << 30)
        fail("a level with bodies may have 2^30 cells along an axis, not ", cells);
      count[d] = static_cast<int>(cells);
    }
  }

  bool flat(int axis) const { return domain.block.flat[axis]; }

  /// Of a cell, along the axes that are not flat.
  double diagonal() const {
    return std::hypot(flat(0) ? 0 : spacing[0], flat(1) ? 0 : spacing[1], flat(2) ? 0 : spacing[2]);
  }

  /// Brings an index back across the periodic sides. Returns whether it is then in the domain, as a
  /// cell or else as a corner.
  bool wrap(Index& at, bool corner = false) const {
    for (int d = 0; d < 3; ++d) {
      if (at[d] >= 0 && at[d] < count[d]) continue;
      if (domain.periodic[d]) {
        at[d] = (at[d] % count[d] + count[d]) % count[d];
      } else if (!corner || flat(d) || at[d] != count[d]) {
        return false;
      }
    }
    return true;
  }

  /// `within` counts cells from the corner. Along a flat axis, all lies in the cell's middle.
  Point point(const Index& corner, const Point& within = {}) const {
    Point x;
    for (int d = 0; d < 3; ++d)
      x[d] = std::fma(corner[d] + (flat(d) ? 0.5 : within[d]), spacing[d], domain.lower[d]);
    return x;
  }

  /// The box around one cell.
  IndexBox around(int radius) const {
    const Index r{flat(0) ? 0 : radius, flat(1) ? 0 : radius, flat(2) ? 0 : radius};
    return {{-r[0], -r[1], -r[2]}, plus(r, {1, 1, 1})};
  }

  /// A leaf of this level or a coarser one, with some more layers where the domain has them.
  IndexBox box(const Leaf& leaf, int margin = 0) const {
    IndexBox cells{};
    for (int d = 0; d < 3; ++d) {
      const int size = count[d] / domain.count(d, leaf.level), more = flat(d) ? 0 : margin;
      cells.lower[d] = leaf.at[d] * size - more;
      cells.upper[d] = (leaf.at[d] + 1) * size + more;
      if (domain.periodic[d]) continue;
      cells.lower[d] = std::max(cells.lower[d], 0);
      cells.upper[d] = std::min(cells.upper[d], count[d]);
    }
    return cells;
  }
};

/// Values in bricks of four cells along each axis that is not flat. Indices are not negative.
template <std::semiregular Value>
class Sparse {
 public:
  explicit Sparse(const Lattice& lattice, const Value& absent = {})
      : shift_{lattice.flat(0) ? 0 : 2, lattice.flat(1) ? 0 : 2, lattice.flat(2) ? 0 : 2},
        absent_(absent) {}

  Index brick_of(const Index& at) const {
    return {at[0] >> shift_[0], at[1] >> shift_[1], at[2] >> shift_[2]};
  }

  IndexBox cells_of(const Index& brick) const {
    const Index lower{brick[0] << shift_[0], brick[1] << shift_[1], brick[2] << shift_[2]};
    return {lower, plus(lower, {1 << shift_[0], 1 << shift_[1], 1 << shift_[2]})};
  }

  const Value& operator()(const Index& at) const {
    const Brick* const brick = find(brick_of(at));
    if (!brick) return absent_;
    return brick->each ? (*brick->each)[place(at)] : brick->all;
  }

  /// The reference lasts.
  Value& operator[](const Index& at) {
    Brick* brick = find(brick_of(at));
    if (!brick) brick = &bricks_.try_emplace(brick_of(at), absent_).first->second;
    if (!brick->each) {
      brick->each = std::make_unique<std::array<Value, 64>>();
      brick->each->fill(brick->all);
    }
    return (*brick->each)[place(at)];
  }

  /// Gives a whole brick one value. Returns whether it is new.
  bool fill(const Index& brick, const Value& value) {
    const auto [where, added] = bricks_.try_emplace(brick, value);
    where->second.all = value;
    return added;
  }

 private:
  struct Brick {
    explicit Brick(const Value& value) : all(value) {}
    Value all;
    std::unique_ptr<std::array<Value, 64>> each;
  };

  struct Hash {
    std::size_t operator()(const Index& at) const noexcept {
      return (static_cast<std::size_t>(at[2]) * 1000003 + at[1]) * 1009 + at[0];
    }
  };

  static int place(const Index& at) { return (at[0] & 3) | (at[1] & 3) << 2 | (at[2] & 3) << 4; }

  Brick* find(const Index& brick) const {
    auto& [key, known] = recent_[place(brick)];
    if (known && key == brick) return known;
    const auto found = bricks_.find(brick);
    key = brick;
    known = found == bricks_.end() ? nullptr : &found->second;
    return known;
  }

  Index shift_;
  Value absent_;
  mutable std::unordered_map<Index, Brick, Hash> bricks_;
  mutable std::array<std::pair<Index, Brick*>, 64> recent_{};
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
