// How every driver starts and ends.
#pragma once

#include <heddle/batched/lapack/executor.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Real T>
struct ClearState {
  States<T> states;

  HEDDLE_SIMT void operator()(Index b, int, int) const { states[b].data->faults = {}; }
};

/// Gives each matrix a state without faults.
template <Executor X>
void start(X& exec) {
  exec.states = exec.template take<State<typename X::Real>>(1);
  exec.each(1, 1, ClearState<typename X::Real>{exec.states});
}

template <Real T>
struct ReportStatus {
  States<T> states;
  StridedBatch<Status> to;

  HEDDLE_SIMT void operator()(Index b, int, int) const {
    to[b](0, 0) = states.data ? states[b].data->faults.at(0) : Status::ok;
  }
};

/// Gives the caller the statuses. Before `start`, all are ok.
template <Executor X>
void report(const X& exec, StridedBatch<Status> to) {
  exec.each(to.data ? 1 : 0, 1, ReportStatus<typename X::Real>{exec.states, to});
}

/// Makes a matrix Hermitian, from its lower triangle.
template <Executor X, Scalar S>
void mirror(const X& exec, int n, StridedBatch<S> a) {
  copy(exec, n, n, a, a.transposed(),
       {.conjugate = true, .real_diagonal = true, .part = lower_triangle});
}

/// A scaled and padded copy of an m x n matrix, or of its conjugate.
template <Executor X, Scalar S>
StridedBatch<S> load(X& exec, int m, int n, StridedBatch<S> from, bool conjugate = false) {
  const StridedBatch<S> a = exec.template padded<S>(m, n);
  copy(exec, m, n, from, a, {.conjugate = conjugate});
  normalise(exec, m, n, a, State<RealOf<S>>::of_a);
  return a;
}

/// The same with both triangles, from the lower one.
template <Executor X, Scalar S>
StridedBatch<S> load_hermitian(X& exec, int n, StridedBatch<S> from, bool conjugate = false,
                               int which = State<RealOf<S>>::of_a) {
  const StridedBatch<S> a = exec.template padded<S>(n, n);
  copy(exec, n, n, from, a, {.conjugate = conjugate, .part = lower_triangle});
  mirror(exec, n, a);
  normalise(exec, n, n, a, which);
  return a;
}

/// Copies a result to the caller, or NaN after a fault.
template <Executor X, Scalar S>
void store(const X& exec, int m, int n, StridedBatch<S> from, StridedBatch<S> to,
           bool conjugate = false) {
  copy(exec, m, n, from, to, {.conjugate = conjugate, .on_fault = OnFault::fill_nan});
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
