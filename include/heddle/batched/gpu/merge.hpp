// One level of divide and conquer, with a block of threads for each merge. Solutions pass from one
// set of arrays to another, so that no column has to move twice.
#pragma once

#include <heddle/batched/gpu/executor.hpp>
#include <heddle/batched/small/secular.hpp>
#include <heddle/batched/small/tearing.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

/// The values of the parts, in no order, and their vectors on the diagonal of zero matrices. Where
/// no vectors are wanted, v has only each part's first and last row.
template <Real T>
struct Solved {
  StridedBatch<T> values, v, u;
};

/// What the kernels of divide and conquer know of their matrices.
template <Real T, bool Svd>
struct Torn {
  int n, leaves;
  bool vectors;
  StridedBatch<T> de;

  HEDDLE_SIMT Tearing<T, Svd> operator[](Index at) const {
    return {n, leaves, &de[at](0, 0), &de[at](0, 1)};
  }

  /// How many of v and u are there.
  HEDDLE_INLINE int sides() const { return Svd && vectors ? 2 : 1; }
};

/// How many of n values come before number j, with number `least` before all.
template <Real T>
HEDDLE_SIMT int place_of(int j, int n, const T* values, int least = -1) {
  const auto key = [&](int i) {  // a NaN must have a place too
    return i == least ? -largest<T> : values[i] <= largest<T> ? values[i] : largest<T>;
  };
  const T mine = key(j);
  int place = 0;
  for (int i = 0; i < n; ++i) place += key(i) < mine || (key(i) == mine && i < j);
  return place;
}

/// The merges that join pairs of `span` leaves.
template <Real T, bool Svd>
struct Level {
  static constexpr int int_columns = 7, double_columns = 9;
  Torn<T, Svd> torn;
  int span;
  Solved<T> from, to;
  StridedBatch<int> ints;
  StridedBatch<double> doubles;
  StridedBatch<T> secular;  ///< n x n for each side

  HEDDLE_INLINE int merges() const { return torn.leaves / (2 * span); }
};

template <Real T, bool Svd>
class Merge {
 public:
  HEDDLE_SIMT Merge(const Level<T, Svd>& level, Index which)
      : level_(level), at_(which / level.merges()) {
    const Tearing<T, Svd> tearing = level.torn[at_];
    const int leaf = static_cast<int>(which % level.merges()) * 2 * level.span;
    first_ = tearing.border(leaf);
    half_ = tearing.border(leaf + level.span) - first_;
    size_ = tearing.border(leaf + 2 * level.span) - first_;
    n_ = size_ - (Svd && first_ + size_ < tearing.n);
  }

  /// All but the products. A root has `width` lanes.
  template <simt::Block B>
  HEDDLE_SIMT void prepare(const B& block, const Cta<B>& team, int width) const {
    const double coupling_squared = team.total(coupling(team));
    if (team.rank() == 0) deflate(coupling_squared);
    team.barrier();
    rotate(team);
    find_roots(Group(block, width));
    team.barrier();
    find_exact_coupling(team);
    team.barrier();
    const Group warp(block);
    for (int side = 0; side < level_.torn.sides(); ++side) {
      for (int j = warp.index(); j < size_; j += warp.count()) find_column(warp, side, j);
    }
  }

  /// Tiles `first`, `first + step` and so on of each half's old vectors times the new ones.
  template <simt::Block B>
  HEDDLE_SIMT void multiply(const TileGemm<T, B>& tiles, Index first, Index step) const {
    const int k = counts()[Reach::lower];
    for (int part = 0; part < 2 * level_.torn.sides(); ++part) {
      const bool lower = part % 2 == 1;
      const int side = part / 2, top = lower ? half_ : 0,
                skipped = lower ? counts()[Reach::upper] : 0;
      const int m = lower ? size_ - half_ : half_,
                depth = (lower ? k : counts()[Reach::both]) - skipped;
      tiles.template run<true>(
          product_of(m, k, depth, vectors(level_.from, side).from(top, 0),
                     secular(side).from(skipped, 0), vectors(level_.to, side).from(top, 0), {}),
          Region::all, first, step, sources() + skipped);
      first = (first + step - WarpTile<T>::count(m, k) % step) % step;
    }
  }

 private:
  HEDDLE_SIMT int* ints(int column) const { return &level_.ints[at_](first_, column); }
  HEDDLE_SIMT double* doubles(int column) const { return &level_.doubles[at_](first_, column); }

  HEDDLE_SIMT int* order() const { return ints(0); }
  HEDDLE_SIMT int* reach() const { return ints(1); }
  HEDDLE_SIMT int* kept() const { return ints(2); }
  /// The kept columns grouped by their reach, which are the secular vectors' rows, and then the
  /// rest.
  HEDDLE_SIMT int* sources() const { return ints(3); }
  /// The end of each reach's group, and the number of rotations.
  HEDDLE_SIMT int* counts() const { return ints(4); }
  HEDDLE_SIMT int* turned(int which) const { return ints(5 + which); }

  HEDDLE_SIMT double* z() const { return doubles(0); }
  HEDDLE_SIMT double* poles() const { return doubles(1); }
  HEDDLE_SIMT double* weights() const { return doubles(2); }
  HEDDLE_SIMT double* origins() const { return doubles(3); }
  HEDDLE_SIMT double* offsets() const { return doubles(4); }
  HEDDLE_SIMT double* row_poles() const { return doubles(5); }
  HEDDLE_SIMT double* row_z() const { return doubles(6); }
  HEDDLE_SIMT double* angle(int which) const { return doubles(7 + which); }

  HEDDLE_SIMT T* values(const Solved<T>& set) const { return &set.values[at_](first_, 0); }
  HEDDLE_SIMT int rows() const { return level_.torn.vectors ? size_ : 2; }

  HEDDLE_SIMT Strided<T> vectors(const Solved<T>& set, int side) const {
    return (side == 0 ? set.v[at_] : set.u[at_]).from(level_.torn.vectors ? first_ : 0, first_);
  }

  HEDDLE_SIMT Strided<T> secular(int side) const {
    return level_.secular[at_].from(first_, first_ + side * level_.torn.n);
  }

  HEDDLE_SIMT double to_root(double pole, int j) const {
    return pole_distance<Svd>(pole, origins()[j]) - offsets()[j];
  }

  /// Finds z and the order of the values. Returns this thread's share of |z|^2.
  template <Team Threads>
  HEDDLE_SIMT double coupling(const Threads& team) const {
    double squares = 0;
    share(team, 0, size_, [&](int j) {
      const bool above = j < half_;
      T& entry = vectors(level_.from, 0)(level_.torn.vectors ? half_ - above : above, j);
      z()[j] = level_.torn[at_].weight(first_ + half_, above) * entry;
      if (!level_.torn.vectors) entry = 0;
      squares = add_square(z()[j], squares);
      reach()[j] = above ? Reach::upper : Reach::lower;
      if (j < n_) order()[place_of(j, n_, values(level_.from), Svd ? half_ - 1 : -1)] = j;
    });
    return squares;
  }

  /// One thread's work. It only notes the rotations.
  HEDDLE_SIMT void deflate(double coupling_squared) const {
    int turns = 0;
    const auto note = [&](int x, int y, double c, double s) {
      turned(0)[turns] = x;
      turned(1)[turns] = y;
      angle(0)[turns] = c;
      angle(1)[turns++] = s;
    };
    const Deflation<T, Svd> deflation{n_,     half_,  values(level_.from), z(), reach(),
                                      kept(), poles()};
    if (n_ < size_) deflation.absorb_spare(note);
    const int k =
        deflation.run(order(), coupling_squared, level_.torn[at_].tolerance(first_ + half_), note);

    int next[3] = {};
    for (int i = 0; i < k; ++i) {
      next[1] += reach()[kept()[i]] == Reach::upper;
      next[2] += reach()[kept()[i]] != Reach::lower;
    }
    counts()[Reach::upper] = next[1];
    counts()[Reach::both] = next[2];
    counts()[Reach::lower] = k;
    counts()[3] = turns;
    for (int i = 0; i < k; ++i) {
      const int j = kept()[i], its = reach()[j];
      const int row = its == Reach::upper ? next[0]++ : its == Reach::both ? next[1]++ : next[2]++;
      sources()[row] = j;
      row_poles()[row] = poles()[i];
      weights()[i] = z()[j] * z()[j];
      reach()[j] = -1;
    }
    for (int j = 0, column = k; j < size_; ++j) {
      if (reach()[j] >= 0) sources()[column++] = j;
    }
  }

  /// A thread takes a row through all the rotations. That of the spare column leaves u alone.
  template <Team Threads>
  HEDDLE_SIMT void rotate(const Threads& team) const {
    share(team, 0, level_.torn.sides() * rows(), [&](int row) {
      const int side = row >= rows(), i = row - side * rows();
      const Strided<T> q = vectors(level_.from, side);
      for (int t = 0; t < counts()[3]; ++t) {
        const Rotation<T> turn{static_cast<T>(angle(0)[t]), static_cast<T>(angle(1)[t])};
        if (side == 0 || turned(1)[t] < n_) turn.apply(q(i, turned(0)[t]), q(i, turned(1)[t]));
      }
    });
  }

  template <simt::Block B>
  HEDDLE_SIMT void find_roots(const Group<B>& group) const {
    const int k = counts()[Reach::lower];
    if (group.index() >= k) return;
    double total = 0;
    share(group, 0, k, [&](int i) { total += weights()[i]; });
    const Secular<Svd> equation{k, poles(), weights(), group.sum(total), root_tolerance<T>};
    for (int j = group.index(); j < k; j += group.count()) {
      const Root<double> root = equation.template roots<double>(j, group);
      if (group.rank() == 0) {
        origins()[j] = root.origin;
        offsets()[j] = root.offset;
      }
    }
  }

  /// The z of which the roots are the exact ones (Gu and Eisenstat), and the new values.
  template <Team Threads>
  HEDDLE_SIMT void find_exact_coupling(const Threads& team) const {
    const int k = counts()[Reach::lower];
    share(team, k, size_, [&](int j) { values(level_.to)[j] = values(level_.from)[sources()[j]]; });
    share(team, 0, k, [&](int i) {
      const double pole = row_poles()[i], origin = origins()[i], offset = offsets()[i];
      double product = 1;
      for (int j = 0; j < k; ++j) {
        const double apart = pole_distance<Svd>(pole, poles()[j]);
        product *= to_root(pole, j) / (apart == 0 ? 1 : apart);
      }
      row_z()[i] = (z()[sources()[i]] < 0 ? -1 : 1) * sqrt(abs(product));
      values(level_.to)[i] =
          static_cast<T>(Svd ? sqrt(mul_add(origin, origin, offset)) : origin + offset);
    });
  }

  /// A deflated column is copied, and another gets its secular vector. Where only the end rows are
  /// kept, that is multiplied in at once, so that memory is linear in n.
  template <simt::Block B>
  HEDDLE_SIMT void find_column(const Group<B>& warp, int side, int j) const {
    const int k = counts()[Reach::lower];
    const Strided<T> from = vectors(level_.from, side), to = vectors(level_.to, side);
    if (j >= k) return share(warp, 0, rows(), [&](int i) { to(i, j) = from(i, sources()[j]); });
    const bool whole = level_.torn.vectors;
    double squares = 0, top = 0, bottom = 0;
    share(warp, 0, k, [&](int i) {
      const double pole = row_poles()[i];
      double x = row_z()[i] / to_root(pole, j);
      if (side == 1) x = pole == 0 ? -1 : x * pole;
      squares = add_square(x, squares);
      if (whole) {
        secular(side)(i, j) = static_cast<T>(x);
      } else {
        top += x * from(0, sources()[i]);
        bottom += x * from(1, sources()[i]);
      }
    });
    const double factor = 1 / sqrt(warp.sum(squares));
    if (whole)
      return share(warp, 0, k, [&](int i) { secular(side)(i, j) *= static_cast<T>(factor); });
    top = warp.sum(top);
    bottom = warp.sum(bottom);
    if (warp.rank() == 0) {
      to(0, j) = static_cast<T>(top * factor);
      to(1, j) = static_cast<T>(bottom * factor);
    }
  }

  const Level<T, Svd>& level_;
  Index at_;
  int first_, half_, size_;
  int n_;  ///< without an SVD's spare column
};

/// With `Whole`, the products too.
template <Real T, bool Svd, bool Whole>
struct MergeLevel {
  static constexpr int max_threads = 512;
  Level<T, Svd> level;
  int threads_per_root;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Merge merge(level, block.index());
    merge.prepare(block, team, threads_per_root);
    if constexpr (Whole) {
      team.barrier();
      merge.multiply(TileGemm<T, B>(block), team.warp(), team.warps());
    }
  }
};

template <Real T, bool Svd>
struct MultiplyLevel {
  static constexpr int max_threads = 128;
  Level<T, Svd> level;
  Index blocks_each;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const int warps = Group(block).count();
    Merge(level, block.index() / blocks_each)
        .multiply(TileGemm<T, B>(block), block.index() % blocks_each * warps + block.warp(),
                  blocks_each * warps);
  }
};

template <OnGpu X, Real T, bool Svd>
void merge_level(const X& exec, const Level<T, Svd>& level) {
  const Knobs& knobs = exec.knobs;
  const int threads = 64 * knobs.stedc_wg_multiplier;
  const int per_root = std::min(knobs.stedc_threads_per_root, exec.device().warp_size);
  const Index merges = exec.batch * level.merges();
  if (level.torn.vectors && knobs.stedc_merge_variant == merge_fused_cta) {
    return exec.launch(merges, {threads, cta_bytes + WarpTile<T>::bytes(exec.warps_in(threads))},
                       MergeLevel<T, Svd, true>{level, per_root});
  }
  exec.launch(merges, {threads, cta_bytes}, MergeLevel<T, Svd, false>{level, per_root});
  if (!level.torn.vectors) return;
  using Kernel = MultiplyLevel<T, Svd>;
  const int size = ceil_div(level.torn.n, level.merges()),
            warps = exec.warps_in(Kernel::max_threads);
  const Index blocks =
      ceil_div(2 * level.torn.sides() * WarpTile<T>::count(ceil_div(size, 2), size), warps);
  exec.launch(merges * blocks, {Kernel::max_threads, WarpTile<T>::bytes(warps)},
              Kernel{level, blocks});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
