// What is made of a solved eigenproblem: a range of its pairs, or a function of its matrix.
#pragma once

#include <algorithm>

#include <heddle/batched/lapack/auxiliary.hpp>
#include <heddle/batched/lapack/tasks.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Real T>
struct Pairs {
  StridedBatch<T> values;
  StridedBatch<int> order;  ///< their columns, or -1 for zeros
  int count;
};

struct FindNone {
  StridedBatch<int> found;

  HEDDLE_SIMT void operator()(Index b, int, int) const { found[b](0, 0) = 0; }
};

/// Moves the pairs in the interval to the front.
template <Real T>
struct SelectBetween {
  int n;
  double lower, upper;
  Solution<T> all;
  Pairs<T> to;
  StridedBatch<int> found;
  States<T> states;

  HEDDLE_SIMT int count_up_to(Index b, double bound) const {
    int low = 0;
    for (int high = n; low < high;) {
      const int middle = (low + high) / 2;
      if (all.values[b](middle, 0) <= bound) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  HEDDLE_SIMT void operator()(Index b, int k, int) const {
    const int below = count_up_to(b, lower);
    const int count = states[b].data->faults.where() ? 0 : count_up_to(b, upper) - below;
    if (k == 0) found[b](0, 0) = count;
    to.values[b](k, 0) = k < count ? all.values[b](below + k, 0) : 0;
    to.order[b](k, 0) = k < count ? all.order[b](below + k, 0) : -1;
  }
};

/// The pairs that the task asks for. The host leaves out those that are zeros, and stores them.
template <Executor X, Scalar S, std::copy_constructible F>
Pairs<RealOf<S>> select_pairs(X& exec, const EigenTask<S, F>& task,
                              const Solution<RealOf<S>>& all) {
  using T = RealOf<S>;
  Pairs<T> pairs{all.values.from(task.first, 0), all.order.from(task.first, 0), task.count};
  if (!task.found.data && !exec.is_dry()) return pairs;
  const int places = std::max(task.count, 1);
  pairs = {exec.template take<T>(places), exec.template take<int>(places), task.count};
  exec.each(places, 1,
            SelectBetween<T>{task.n, task.lower, task.upper, all, pairs, task.found, exec.states});
  if constexpr (!X::on_gpu) {
    if (exec.is_dry() || exec.state().faults.where()) return pairs;
    pairs.count = std::min(task.count, task.found(0, 0));
    const int rest = task.count - pairs.count;
    exec.each(rest, 1, Laset<T>{task.w.from(pairs.count, 0)});
    if (task.v.column_stride == 1) {
      exec.each(rest, task.n, Laset<S>{task.v.from(0, pairs.count).transposed()});
    } else if (task.v.data) {
      exec.each(task.n, rest, Laset<S>{task.v.from(0, pairs.count)});
    }
  }
  return pairs;
}

template <Scalar S>
struct ScaleColumns {
  StridedBatch<S> from, to;
  StridedBatch<RealOf<S>> by;

  HEDDLE_SIMT void operator()(Index b, int i, int j) const {
    to[b](i, j) = from[b](i, j) * by[b](j, 0);
  }
};

/// Stores V diag(values) V^H, by way of two more n x n matrices.
template <Executor X, Scalar S>
void store_hermitian_product(const X& exec, int n, StridedBatch<S> v,
                             StridedBatch<RealOf<S>> values, StridedBatch<S> scaled,
                             StridedBatch<S> product, StridedBatch<S> to) {
  exec.each(n, n, ScaleColumns<S>{v, scaled, values});
  gemm(exec, n, n, n, scaled, v.transposed(), product,
       {.conjugate_b = true, .region = Region::hermitian});
  store(exec, n, n, product, to);
}

template <Real T, std::invocable<T> F>
struct ApplyFunction {
  F f;
  StridedBatch<T> values;
  States<T> states;

  HEDDLE_SIMT void operator()(Index b, int k, int) const {
    const T x = values[b](k, 0) = static_cast<T>(f(values[b](k, 0)));
    if (!(abs(x) <= largest<T>)) states[b].data->faults.note(true, Status::out_of_domain);
  }
};

/// Stores `count` vectors, or the task's function of its matrix.
template <Executor X, Scalar S, std::copy_constructible F>
void store_vectors(X exec, const EigenTask<S, F>& task, int count, StridedBatch<RealOf<S>> values,
                   StridedBatch<S> z) {
  const int n = task.n;
  if constexpr (!X::on_gpu || EigenTask<S, F>::holds_function) {
    if (task.has_function()) {
      exec.each(n, 1, ApplyFunction<RealOf<S>, F>{task.function, values, exec.states});
      const StridedBatch<S> scaled = exec.template take<S>(n, n);
      return store_hermitian_product(exec, n, z, values, scaled, exec.template take<S>(n, n),
                                     task.v);
    }
  }
  store(exec, n, count, z, task.v);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
