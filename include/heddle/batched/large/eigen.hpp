// The eigenproblem of one large matrix.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/tasks.hpp>
#include <heddle/batched/large/cholesky.hpp>
#include <heddle/batched/large/divide.hpp>
#include <heddle/batched/large/two_stage.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Matrix `at` of the task. After a fault, its results are left to the caller.
template <bool General, Scalar S>
Status solve_large(Work<RealOf<S>> work, const EigenTask<S>& task, Index at) {
  using T = RealOf<S>;
  const int n = task.n, count = task.count;
  const bool vectors = task.v.data != nullptr;
  Faults<T> faults;
  const auto [a, scaling] = load_hermitian(work, n, task.a[at], task.conjugate, faults);
  Scaled<S> b{};
  Scaling<T> standard{};
  if constexpr (General) {
    b = load_hermitian(work, n, task.b[at], task.conjugate, faults);
    factorise(work, n, b.a, faults);
    if (faults.at(0) != Status::ok) return faults.at(0);
    to_standard_form(work, n, b.a, a);
    standard = normalise(n, a, faults);
    if (faults.at(0) != Status::ok) return Status::overflow;
  }
  if (faults.at(0) != Status::ok) return faults.at(0);

  const auto grading = sort_if_graded<true>(work, n, n, a);
  T* const d = work.template take<T>(n);
  T* const e = work.template take<T>(n);
  S* const tau = work.template take<S>(n);
  const Knobs& knobs = work.knobs;
  const bool two_stages = n >= (vectors ? knobs.two_stage_from : knobs.two_stage_values_from);
  const Index width = two_stages ? knobs.sy2sb_bandwidth : 1;
  const Strided<S> chased = two_stages && vectors ? work.template matrix<S>(n, n) : Strided<S>{};
  if (two_stages) {
    reduce_to_band(work, n, width, a, tau);
    reduce_band(work, n, width, a, d, e, chased);
  } else {
    reduce_to_tridiagonal(work, n, a, d, e, tau);
  }

  const Tearing<T, false> tearing{n, count_leaves(n, knobs.stedc_recursion_threshold), d, e};
  const bool whole = grading && tearing.blurs_a_row();
  Divide<T, false> solved(work, n, d, e, vectors, faults, whole);
  if (whole) solved.sharpen(work, faults);
  const auto value = [&, &scaling = scaling](int j) {
    const T x = solved.values[solved.order[j]];
    return General ? scaling.undo_over(standard.undo(x), b.scaling) : scaling.undo(x);
  };
  faults.note(!(std::max(abs(value(0)), abs(value(n - 1))) <= largest<T>), Status::overflow);
  for (int j = 0; j < count; ++j) task.w[at](j, 0) = value(task.first + j);
  if (!vectors) return faults.at(0);

  const Strided<S> z = work.template matrix<S>(n, count);
  gather_columns(n, count, solved.v, solved.order + task.first, z);
  if (two_stages) multiply_by_band_q(work, n, width, chased, count, z);
  multiply_by_q<S>(work, {n - width, n - width, a.from(width, 0), tau}, false, count,
                   z.from(width, 0), two_stages ? knobs.sy2sb_ormqr_nb : knobs.ormqr_block_size);
  if (grading) grading->restore_left(OneThread{}, count, z);
  if constexpr (General) {
    from_standard_form(work, n, count, b.a, 1 / b.scaling.root(), z, task.v[at]);
  } else {
    copy(n, count, z, task.v[at]);
  }
  return faults.at(0);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
