// The Hermitian eigenproblem by a blocked reduction, and divide and conquer.
#pragma once

#include <heddle/batched/lapack/potrf.hpp>
#include <heddle/batched/lapack/reductions.hpp>
#include <heddle/batched/lapack/spectrum.hpp>
#include <heddle/batched/lapack/tasks.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// With `General`, it is LAPACK's sygvd. With `TwoStages`, the reduction goes through a band. If
/// `careful`, a graded matrix keeps all the digits that it would in a lane.
template <bool General, bool TwoStages, Executor X, Scalar S, std::copy_constructible F>
void syevd(X exec, const EigenTask<S, F>& task, bool careful) {
  using T = RealOf<S>;
  const int n = task.n;
  const bool vectors = task.v.data != nullptr;
  start(exec);
  const StridedBatch<S> a = load_hermitian(exec, n, task.a, task.conjugate);
  StridedBatch<S> l;
  if constexpr (General) {
    l = load_hermitian(exec, n, task.b, task.conjugate, State<T>::of_b);
    potrf(exec, n, n, l);
    sygst(exec, n, l, a);
    normalise(exec, n, n, a, State<T>::of_standard_form);
  }
  const auto sorted = sort_graded<true>(exec, n, n, a);

  const StridedBatch<T> de = exec.template take<T>(n, 2);
  const StridedBatch<S> tau = exec.template take<S>(n);
  const int band = TwoStages ? exec.knobs.sy2sb_bandwidth : 1;
  StridedBatch<S> chased;
  if constexpr (TwoStages) {
    if (vectors) chased = exec.template take<S>(n, n);
    sy2sb(exec, n, band, a, tau);
    sb2st(exec, n, band, a, de, chased);
  } else {
    sytrd(exec, n, a, de, tau);
  }

  const Solution<T> all = stedc<false>(
      exec, n, de,
      {.vectors = vectors,
       .general = General,
       .graded = sorted.graded,
       .careful = careful && sorted.graded,
       .wanted = {task.first, task.count, task.found.data != nullptr, task.lower, task.upper}});
  const auto [values, order, count] = select_pairs(exec, task, all);
  store(exec, count, 1, values, task.w);
  if (!vectors || count == 0) return report(exec, task.status);

  const StridedBatch<S> z = exec.template take<S>(n, count);
  gather(exec, n, count, n, all.v, order, z, General);
  if constexpr (TwoStages) sb2st_back(exec, n, band, chased, count, z);
  const int width = TwoStages ? exec.knobs.sy2sb_ormqr_nb : exec.knobs.ormqr_block_size;
  ormqr(exec, Reflectors<S>{n - band, n - band, a.from(band, 0), tau, width}, Apply::plain, count,
        z.from(band, 0));
  sorted.restore(exec, count, z, {});
  if constexpr (General) {
    sygst_back(exec, n, count, l, z, task.v);
  } else {
    store_vectors(exec, task, count, values, z);
  }
  report(exec, task.status);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
