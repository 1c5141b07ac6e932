// Products of which only the lower triangle is wanted, and nothing else may be touched.
#pragma once

#include <algorithm>

#include <heddle/blas/cpu/routines.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu {

/// Finds `count` square products of at most `diagonal_block` rows whole, in `buffer`, and copies
/// their lower triangles.
template <Scalar S, std::invocable<Index, Index> GetWork>
void through_buffer(const Batch<S>& batch, S* buffer, const GetWork& get_work) {
  const Product<S>& p = batch.first;
  const Index n = p.n;
  Batch<S> whole = batch;
  const bool across = p.a.row_stride != 1 && (p.b.column_stride == 1 || p.lies_across());
  whole.first.c = {buffer, across ? n : 1, across ? 1 : n};
  whole.c_step = n * n;
  const auto copy = [&](const Batch<S>& from, const Batch<S>& to) {
    if (n > 8) {
      for (Index at = 0; at < batch.count; ++at)
        lacpy(n, n, from.at(at).c, to.at(at).c, false, lower_triangle);
      return;
    }
    for (Index j = 0; j < n; ++j) {
      for (Index i = j; i < n; ++i) {
        const S* const x = &from.first.c(i, j);
        S* const y = &to.first.c(i, j);
        for (Index at = 0; at < batch.count; ++at) y[at * to.c_step] = x[at * from.c_step];
      }
    }
  };
  if (p.beta != S(0)) {
    std::fill_n(buffer, batch.count * n * n, S(0));
    copy(batch, whole);
  }
  run_blocked(ThreadTeam{}, Blocked<S>::usual(), whole, get_work);
  copy(whole, batch);
}

/// The lower triangles of a batch of square products. If `hermitian`, their diagonals become real.
template <Scalar S>
void syrk(const ThreadTeam& threads, const Batch<S>& batch, bool hermitian) {
  using T = RealOf<S>;
  constexpr Index side = Context<T>::diagonal_block;
  const Index n = batch.first.n, workers = workers_for(threads, batch);
  const bool together = batch.count < workers;
  threads.share(together ? 1 : workers, batch.count, [&](int, Index first, Index end) {
    Workspace<T> work(0);
    Index size = 0;
    const auto get_work = [&](Index count, Index each) {
      if (count * each > size) work = Workspace<T>(size = count * each);
      return work.data();
    };
    alignas(64) S buffer[side * side];
    // Interleaved matrices share their cache lines, so they go together.
    const Index few = std::max<Index>(1, side * side / (n * n)),
                step = batch.c_step == 1 ? std::max<Index>(few, 32) : few;
    for (; first < end; first += step) {
      const Batch<S> part{batch.at(first), std::min(step, end - first), batch.a_step, batch.b_step,
                          batch.c_step};
      for (Index at = 0; at < part.count && hermitian && part.first.beta != S(0); ++at)
        make_diagonal_real(n, part.at(at).c);
      const auto block = [&](Index i, Index j, Index rows, Index columns) {
        Batch<S> some = part;
        some.first = part.first.part(i, j, rows, columns);
        return some;
      };
      by_halves<side>(
          0, n,
          [&](Index j, Index width) {
            const Batch<S> all = block(j, j, width, width);
            for (Index at = 0; at < all.count; at += few)
              through_buffer<S>(
                  {all.at(at), std::min(few, all.count - at), all.a_step, all.b_step, all.c_step},
                  buffer, get_work);
          },
          [&](Index i, Index j, Index rows, Index columns) {
            run_blocked(together ? threads : ThreadTeam{}, Blocked<S>::usual(),
                        block(i, j, rows, columns), get_work);
          });
      for (Index at = 0; at < part.count && hermitian; ++at) make_diagonal_real(n, part.at(at).c);
    }
  });
}

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::cpu
