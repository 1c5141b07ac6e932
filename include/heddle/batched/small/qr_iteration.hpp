// Implicit QR on tridiagonal matrices (Wilkinson, 1968) and bidiagonal ones (Golub and Kahan,
// 1965). A sweep passes over all of a lane's blocks, with the shift of its last one. So every lane
// goes its own way, and a finished one sees only identities.
#pragma once

#include <heddle/batched/small/rotations.hpp>
#include <heddle/batched/small/scaling.hpp>
#include <heddle/simd/detail/root.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Problems that take turns, step by step, so that one works while another waits for a square root.
inline constexpr int most_interleaved = 4;

/// The eigenvalue of (a b; b c) that is nearer to c.
template <Lanes V>
HEDDLE_INLINE V wilkinson_shift(const V& a, const V& b, const V& c) {
  const V half = (a - c) * V(0.5F);
  const V sum =
      abs(half) + simd::detail::root(max(add_square(half, b * b), V(least_square<V>))).value;
  return c - b * b / select(half < V(0), -sum, sum);
}

/// What both iterations know of their matrix. e has n places, and the last is zero.
template <Lanes V>
struct Band {
  V *d, *e;
  int n = 0;
  int first = 0, end = n - 1;  ///< e is zero outside

  /// Drops what is negligible of e beside its two neighbours in d, so that small values keep their
  /// digits. Any less may be lost in a shift, which would then never part two equal values. It
  /// calls visit(i, coupled) for what it keeps.
  template <bool Bidiagonal, std::invocable<int, MaskOf<V>> Visit>
  HEDDLE_INLINE void deflate(const Visit& visit) {
    int low = end, high = 0;
    const V floor(negligible<V>), rounding(ulp<V>);
    for (int i = first; i < end; ++i) {
      const auto coupled =
          Bidiagonal
              ? abs(e[i]) > mul_add(min(abs(d[i]), abs(d[i + 1])), rounding, floor)
              : e[i] * e[i] > mul_add(abs(d[i] * d[i + 1]), rounding * rounding, floor * floor);
      e[i] = select(coupled, e[i], V(0));
      visit(i, coupled);
      const bool some = any(coupled);
      low = some && i < low ? i : low;
      high = some ? i + 1 : high;
    }
    first = high == 0 ? 0 : low;
    end = high;
  }

  HEDDLE_INLINE MaskOf<V> unfinished() const {
    V most(0);
    for (int i = first; i < end; ++i) most = max(most, abs(e[i]));
    return most > V(0);
  }
};

/// T = Z diag(d) Z^T, in no order. The rotations go on to `z`. Each block starts its own bulge.
template <Lanes V, Lanes Row = V>
struct TridiagonalQr {
  Band<V> band;
  SweepLog<V> log;
  Rows<Row> z;

  struct Chase {
    V *d, *e;
    Rotation<V>* out;
    V shift, g, p;
    Rotation<V> last;
    MaskOf<V> starts;

    HEDDLE_INLINE void aim(int i, bool leading) {
      V r = select(starts, d[i] - shift, g);
      out[i] = givens(r, select(starts, e[i], last.s * e[i]));
      if (!leading) e[i - 1] = select(starts, V(0), r);
    }

    HEDDLE_INLINE void step(int i) {
      const V off = e[i], b = last.c * off;
      const Rotation<V> turn = out[i];
      const V top = d[i] - p;
      const V t = mul_add(turn.c, b + b, turn.s * (d[i + 1] - top));
      p = turn.s * t;
      d[i] = top + p;
      g = mul_add(turn.c, t, -b);
      starts = off == V(0);
      last = turn;
    }

    HEDDLE_INLINE void finish(int end) { d[end] -= p, e[end - 1] = select(starts, V(0), g); }
  };

  /// Returns whether the sweep is left to the chase.
  HEDDLE_INLINE bool begin(int sweep, Chase& chase) {
    V a(0), b(0), c(0);
    V* const d = band.d;
    V* const e = band.e;
    band.template deflate<false>([&](int i, const MaskOf<V>& coupled) HEDDLE_LAMBDA_INLINE {
      a = select(coupled, d[i], a);
      b = select(coupled, e[i], b);
      c = select(coupled, d[i + 1], c);
    });
    chase = {d,
             e,
             log.begin(sweep, band.first, band.end),
             wilkinson_shift(a, b, c),
             V(0),
             V(0),
             {V(1), V(0)},
             V(0) == V(0)};
    return true;
  }

  template <Team T>
  HEDDLE_INLINE void apply(const T& team, int sweeps) const {
    apply_sweeps(team, log, sweeps, z);
  }
};

/// An estimate of the condition number of a bidiagonal matrix, without its decoupled rows.
template <Lanes V>
HEDDLE_FUNCTION V condition_of(const Band<V>& band) {
  const V floor(negligible<V>);
  V column(0), inverse_norm(0), most(0), before(0);
  for (int i = band.first; i <= band.end; ++i) {
    const V own = abs(band.d[i]), after = abs(band.e[i]);
    const auto coupled = before + after > V(0);
    column = min(mul_add(before, column, V(1)) * (V(1) / max(own, floor)), V(1) / floor);
    inverse_norm = select(coupled, max(inverse_norm, column), inverse_norm);
    most = select(coupled, max(most, max(own, after)), most);
    before = after;
  }
  return inverse_norm * most;
}

/// B = U diag(d) V^T for an upper bidiagonal B, in no order and with any signs. A shift costs the
/// small values of a block their digits. So only the last block gets it, and only if its entries
/// are alike.
template <Lanes V, Lanes Row = V>
struct BidiagonalQr {
  Band<V> band;
  SweepLog<V> left, right;
  Rows<Row> u, v;
  MaskOf<V> careful = V(0) == V(0);  ///< elsewhere, the small values have no digits to lose
  bool fresh = true;

  struct Chase {
    V *d, *e;
    Rotation<V>*out_left, *out_right;
    V top, top_f, top_g;  ///< the bulge starts in row `top`, in this direction
    V f;
    Rotation<V> last;

    HEDDLE_INLINE void aim(int i, bool leading) {
      const auto starts = top == V(static_cast<NumberOf<V>>(i));
      V r = select(starts, top_f, f);
      out_right[i] = givens(r, select(starts, top_g, last.s * e[i]));
      if (!leading) e[i - 1] = select(starts, V(0), r);
    }

    HEDDLE_INLINE void step(int i) {
      const Rotation<V> turn = out_right[i];
      V upper = d[i], beside = last.c * e[i];
      turn.apply(upper, beside);
      V below = turn.c * d[i + 1];
      const Rotation<V> back = givens(upper, turn.s * d[i + 1]);
      back.apply(beside, below);
      d[i] = upper;
      d[i + 1] = below;
      f = beside;
      out_left[i] = last = back;
    }

    HEDDLE_INLINE void finish(int end) { e[end - 1] = f; }
  };

  HEDDLE_INLINE bool begin(int sweep, Chase& chase) {
    V a(0), b(0), c(0), above(0), before(0), top(-1), top_d(0), top_e(0), least(largest<V>),
        most(0);
    V* const d = band.d;
    V* const e = band.e;
    band.template deflate<true>([&](int i, const MaskOf<V>& coupled) HEDDLE_LAMBDA_INLINE {
      const auto opens = coupled & (before == V(0));
      top = select(opens, V(static_cast<NumberOf<V>>(i)), top);
      top_d = select(opens, d[i], top_d);
      top_e = select(opens, e[i], top_e);
      a = select(coupled, d[i], a);
      b = select(coupled, e[i], b);
      c = select(coupled, d[i + 1], c);
      above = select(coupled, before, above);
      before = e[i];
      least = select(coupled, min(select(opens, abs(a), least), abs(c)), least);
      most = select(coupled, max(select(opens, abs(a), most), max(abs(b), abs(c))), most);
    });
    // In the block's own unit, fourth powers stay in range.
    const V unit = V(65536) / max(most, V(negligible<V>));
    a *= unit;
    b *= unit;
    c *= unit;
    above *= unit;
    top_d *= unit;
    top_e *= unit;
    const V shift = wilkinson_shift(add_square(a, above * above), a * b, add_square(c, b * b));
    chase = {d,
             e,
             left.begin(sweep, band.first, band.end),
             right.begin(sweep, band.first, band.end),
             top,
             mul_add(top_d, top_d, -shift),
             top_d * top_e,
             V(0),
             {V(1), V(0)}};
    const V alike =
        select(careful, V(1 / span()), V(sizeof(NumberOf<V>) == 4 ? 0x1p-12F : 0x1p-26F));
    auto unlike = least <= mul_add(most, alike, V(negligible<V>));
    // A first sweep without a shift brings a hidden small value on to the diagonal.
    if (fresh && any(careful)) unlike = unlike | (careful & (condition_of(band) > V(span())));
    fresh = false;
    if (!any(unlike)) return true;
    sweep_without_shift(unlike, chase.out_left, chase.out_right);
    return false;
  }

  template <Team T>
  HEDDLE_INLINE void apply(const T& team, int sweeps) const {
    apply_sweeps(team, left, sweeps, u);
    apply_sweeps(team, right, sweeps, v);
  }

 private:
  /// How far the entries of a block may differ, as in LAPACK's bdsqr.
  HEDDLE_INLINE NumberOf<V> span() const { return 100 * static_cast<NumberOf<V>>(band.n); }

  /// Demmel and Kahan's zero-shift sweep (1990), in the given lanes. It moves a zero of d to its
  /// block's end, and splits it off.
  HEDDLE_FUNCTION void sweep_without_shift(const MaskOf<V>& lanes, Rotation<V>* out_left,
                                           Rotation<V>* out_right) const {
    V* const d = band.d;
    V* const e = band.e;
    for (int i = band.first; i <= band.end; ++i) {
      const V beside = abs(e[i]) + (i > 0 ? abs(e[i - 1]) : V(0));
      d[i] = select(lanes & (beside > V(0)) & (abs(d[i]) <= V(negligible<V>)), V(0), d[i]);
    }
    Rotation<V> turn{V(1), V(0)}, back = turn;
    for (int i = band.first; i <= band.end; ++i) {
      V r = d[i] * turn.c;
      turn = givens(r, select(lanes, e[i], V(0)));
      if (i > band.first) e[i - 1] = select(lanes, back.s * r, e[i - 1]);
      d[i] = back.c * r;
      if (i == band.end) break;
      back = givens(d[i], d[i + 1] * turn.s);
      out_right[i] = turn;
      out_left[i] = back;
    }
  }
};

/// Runs up to `Most` problems of one order until they are diagonal, or have had 40 sweeps for each
/// row. `unfinished` tells which.
template <int Most, Team T, class Qr>
  requires std::same_as<decltype(Qr::band), Band<decltype(Qr::Chase::last.c)>>
HEDDLE_FUNCTION void iterate(const T& team, Qr* all, int count) {
  constexpr int capacity = SweepLog<float>::capacity;
  const int n = all[0].band.n;
  team.barrier();
  for (int budget = 40 * n; budget > 0; budget -= capacity) {
    int sweeps = 0;
    for (; team.rank() == 0 && sweeps < capacity; ++sweeps) {
      typename Qr::Chase chases[Most];
      int joined = 0, first = n, end = 0;
      bool busy = false;
      for (int g = 0; g < (Most == 1 ? 1 : count); ++g) {
        const bool chased = all[g].begin(sweeps, chases[Most == 1 ? 0 : joined]);
        const auto& band = all[g].band;
        busy = busy || band.end > 0;
        if (!chased || band.end == 0) continue;
        ++joined;
        first = band.first < first ? band.first : first;
        end = band.end > end ? band.end : end;
      }
      if (!busy) break;
      for (int i = first; i < end; ++i) {
        for (int g = 0; g < (Most == 1 ? 1 : joined); ++g) chases[g].aim(i, i == first);
        for (int g = 0; g < (Most == 1 ? 1 : joined); ++g) chases[g].step(i);
      }
      for (int g = 0; g < Most && g < joined; ++g) chases[g].finish(end);
    }
    sweeps = static_cast<int>(team.sum(static_cast<float>(sweeps)));
    team.barrier();
    for (int g = 0; g < count; ++g) all[g].apply(team, sweeps);
    team.barrier();
    if (sweeps < capacity) return;
  }
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
