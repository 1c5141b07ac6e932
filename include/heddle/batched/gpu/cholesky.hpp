// Blocked Cholesky factors, and solves with them. The factor's diagonal holds the inverses of L's.
#pragma once

#include <algorithm>

#include <heddle/batched/gpu/copies.hpp>
#include <heddle/batched/gpu/product.hpp>
#include <heddle/batched/small/cholesky.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

inline constexpr int triangle_side = 32;

/// Factorises m x n columns, of which the earlier ones have been taken.
template <Scalar S>
struct CholeskyPanel {
  static constexpr int max_threads = 128;
  static constexpr simt::Features features{};
  int m, n;
  Stack<S> all;
  States<S> states;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const Cta team(block);
    const Strided<S> l = all[block.index()];
    Faults<RealOf<S>>& known = states[block.index()].data->faults;
    Faults<RealOf<S>> faults = known;
    detail::factorise(team, n, l, faults);
    substitute<ComplexEntry<S>>(team, n, m - n, l, l.from(n, 0).transposed());
    if (team.rank() == 0) known = faults;
  }
};

/// B = L L^H in the lower triangle.
template <AnyPipeline P, Scalar S>
void factorise_cholesky(const P& pipeline, int n, Stack<S> b, States<S> states) {
  for (int j = 0; j < n; j += triangle_side) {
    const int count = std::min(triangle_side, n - j);
    gemm(pipeline, n - j, count, j, b.from(j, 0), b.from(j, 0).transposed(), b.from(j, j),
         {.alpha = -1, .adds = true, .conjugate_b = true, .region = Region::lower});
    pipeline.launch(pipeline.batch, {CholeskyPanel<S>::max_threads, cta_bytes},
                    CholeskyPanel<S>{n - j, count, b.from(j, j), states});
  }
}

template <Scalar S, bool Conjugate>
struct SubstituteColumn {
  int n;
  Stack<S> l, x;

  HEDDLE_SIMT void operator()(Index b, int j, int) const {
    substitute<Conjugate>(OneThread{}, n, 1, l[b], x[b].from(0, j));
  }
};

/// X = L^-1 X, or with the conjugate of L.
template <bool Conjugate, AnyPipeline P, Scalar S>
void divide_left(const P& pipeline, int n, int columns, Stack<S> l, Stack<S> x) {
  for (int i = 0; i < n; i += triangle_side) {
    const int count = std::min(triangle_side, n - i);
    gemm(pipeline, count, columns, i, l.from(i, 0), x, x.from(i, 0),
         {.alpha = -1, .adds = true, .conjugate_a = Conjugate});
    each(pipeline, columns, 1, SubstituteColumn<S, Conjugate>{count, l.from(i, i), x.from(i, 0)});
  }
}

/// A = L^-1 A L^-H, from the lower triangle.
template <AnyPipeline P, Scalar S>
void make_standard(const P& pipeline, int n, Stack<S> l, Stack<S> a) {
  mirror(pipeline, n, a);
  divide_left<ComplexEntry<S>>(pipeline, n, n, l, a.transposed());
  divide_left<false>(pipeline, n, n, l, a);
}

/// Z = L^-H Z, which is the same solve from the last row up.
template <AnyPipeline P, Scalar S>
void undo_standard(const P& pipeline, int n, int columns, Stack<S> l, Stack<S> z) {
  divide_left<ComplexEntry<S>>(pipeline, n, columns, reversed(n, n, l).transposed(),
                               reversed(n, columns, z));
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
