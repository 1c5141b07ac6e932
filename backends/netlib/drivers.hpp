// LAPACK's routines, once their arguments have passed, on the calling thread.
#pragma once

#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include <heddle/backends/netlib/fortran.hpp>
#include <heddle/batched/detail/tuning.hpp>
#include <heddle/batched/instances.hpp>

namespace heddle::netlib::detail {

using namespace batched::detail;

/// The knobs are read once. A lone matrix would leave most lanes idle.
template <Scalar S>
Knobs knobs_for(Index n) {
  static const Tuning tuning(sizeof(RealOf<S>), ComplexEntry<S>);
  Knobs knobs = tuning.at(n);
  for (int* const most : {&knobs.eigh_lanes_up_to, &knobs.svd_lanes_up_to,
                          &knobs.eigh_values_lanes_up_to, &knobs.svd_values_lanes_up_to}) {
    *most = std::min(*most, 24);
  }
  return knobs;
}

/// Memory for one call. The caller's own workspace is too small, and is left alone.
template <Real T>
class Memory {
 public:
  Memory(Index room, Index side, const Knobs& knobs)
      : knobs_(knobs),
        room_(round_up(room, 64)),
        packing_(round_up(Work<T>::packing_size(side), 64)),
        lines_(new Line[(room_ + packing_) * sizeof(T) / sizeof(Line)]) {}

  operator Work<T>() const {
    T* const first = reinterpret_cast<T*>(lines_.get());
    return {first, room_, first + room_, packing_, knobs_};
  }

 private:
  struct alignas(64) Line {
    char bytes[64];
  };

  Knobs knobs_;
  Index room_, packing_;
  std::unique_ptr<Line[]> lines_;
};

/// For a stage on a matrix of m x n with k reflectors.
template <Scalar S>
Memory<RealOf<S>> memory_for(Index m, Index n, Index k) {
  const Knobs knobs = knobs_for<S>(k);
  return {Stages<S>::room(m, n, k, knobs), std::max(m, n), knobs};
}

template <std::destructible U>
Strided<U> vector(U* x) {
  return {x, 1, 0};
}

template <std::destructible U>
Stack<U> alone(Strided<U> x) {
  return {x.data, 0, x.row_stride, x.column_stride};
}

/// Returns LAPACK's info, as do the others.
template <Scalar S>
int syevd(bool vectors, bool upper, int n, Strided<S> a, RealOf<S>* w) {
  Status status{};
  const EigenTask<S> task{1,
                          n,
                          0,
                          n,
                          upper,
                          alone(upper ? a.transposed() : a),
                          {},
                          alone(vector(w)),
                          vectors ? alone(a) : Stack<S>{},
                          {&status}};
  const Knobs knobs = knobs_for<S>(n);
  Solvers<S>::syev(Memory<RealOf<S>>(room_for(task, knobs), n, knobs), task, 0, 1);
  return status != Status::ok;
}

/// Type 1 is A x = w B x, 2 is A B x = w x, and 3 is B A x = w x. B gets its Cholesky factor.
template <Scalar S>
int sygvd(int type, bool vectors, bool upper, int n, Strided<S> a, Strided<S> b, RealOf<S>* w) {
  Index positive = 0;
  const Status status = Stages<S>::potrf(memory_for<S>(n, n, 0), n,
                                         upper ? Triangle::upper : Triangle::lower, b, positive);
  if (status != Status::ok) return n + static_cast<int>(std::min<Index>(positive + 1, n));

  const Memory<RealOf<S>> memory(3 * parts<S> * padded(n, n) + 256, n, knobs_for<S>(n));
  Work<RealOf<S>> work = memory;
  const Strided<S> l = work.template zeros<S>(n, n), c = work.template zeros<S>(n, n);
  copy(n, n, upper ? b.transposed() : b, l, upper, Part::lower);
  copy(n, n, upper ? a.transposed() : a, c, upper, Part::lower);
  mirror(n, c);
  if (type == 1) {
    to_standard_form(work, n, l, c);
  } else {
    const Strided<S> half = Work(work).template matrix<S>(n, n);
    work.gemm(n, n, n, 1, c, l, 0, half);
    work.gemm(n, n, n, 1, l.transposed(), half, 0, c, {.a = true});
  }
  const int info = syevd(vectors, false, n, c, w);
  if (vectors && type == 3) work.gemm(n, n, n, 1, l, c, 0, a);
  if (vectors && type != 3) from_standard_form(work, n, n, l, 1, c, a);
  return info;
}

/// With the job V, the vectors multiply z.
template <Scalar S>
int stedc(char job, int n, RealOf<S>* d, RealOf<S>* e, Strided<S> z) {
  const Knobs knobs = knobs_for<S>(n);
  const Memory<RealOf<S>> memory(Stages<S>::room_to_solve(n, !is(job, "N"), knobs), n, knobs);
  std::vector<S> both(is(job, "V") ? 2 * Index{n} * n : 0);
  const Strided<S> own{both.data(), 1, n};
  if (Stages<S>::stedc(memory, n, vector(d), vector(e), is(job, "I") ? z : own) != Status::ok)
    return 1;
  if (both.empty()) return 0;
  copy(n, n, z, own.from(0, n));
  Work<RealOf<S>>(memory).gemm(n, n, n, 1, own.from(0, n), own, 0, z);
  return 0;
}

/// Each job is A for all vectors, S for min(m, n) of them, O for those in place of `a`, or N.
template <Scalar S>
int gesvd(char job_u, char job_v, int m, int n, Strided<S> a, RealOf<S>* s, Strided<S> u,
          Strided<S> vh) {
  if (m < n) return gesvd(job_v, job_u, n, m, a.transposed(), s, vh.transposed(), u.transposed());
  const int columns = is(job_u, "A") ? m : is(job_u, "N") && is(job_v, "N") ? 0 : n;
  std::vector<S> unwanted(columns == 0     ? 0
                          : is(job_u, "N") ? Index{m} * n
                          : is(job_v, "N") ? Index{n} * n
                                           : 0);
  const auto target = [&](char job, Strided<S> given, int rows) {
    return alone(is(job, "O") ? a : is(job, "N") ? Strided<S>{unwanted.data(), 1, rows} : given);
  };
  Status status{};
  const SvdTask<S> task{1,
                        {m, n, columns},
                        false,
                        alone(a),
                        alone(vector(s)),
                        target(job_u, u, m),
                        target(job_v, vh, n).transposed(),
                        {&status}};
  const Knobs knobs = knobs_for<S>(n);
  Solvers<S>::gesvd(Memory<RealOf<S>>(room_for(task, knobs), m, knobs), task, 0, 1);
  return status != Status::ok;
}

/// A reduction has no info for input that is not finite, so its d and e become NaN.
template <Real T>
void pass_on(Status status, int n, T* d, T* e) {
  if (status != Status::not_finite) return;
  fill(n, 1, vector(d), not_a_number<T>), fill(n - 1, 1, vector(e), not_a_number<T>);
}

}  // namespace heddle::netlib::detail
