// LAPACK's routines, once their arguments have passed, on the calling thread.
#pragma once

#include <algorithm>
#include <vector>

#include <heddle/backends/netlib/fortran.hpp>
#include <heddle/batched/detail/tuning.hpp>
#include <heddle/batched/instances.hpp>

namespace heddle::netlib::detail {

using namespace batched::detail;
namespace cpu = batched::detail::cpu;

/// The knobs are read once.
template <Scalar S>
const Tuning& tuning() {
  static const Tuning once(sizeof(RealOf<S>), ComplexEntry<S>);
  return once;
}

template <Scalar S>
using Cpu = cpu::CpuExecutor<RealOf<S>>;

template <Scalar S>
using CpuStages = Stages<Cpu<S>, S>;

/// Runs job(executor) on one matrix of these sides, with memory of its own: the caller's workspace
/// is too small, and is left alone.
template <Scalar S, std::invocable<Cpu<S>> Job>
Status execute(Index m, Index n, const Job& job) {
  using T = RealOf<S>;
  const Knobs knobs = tuning<S>().at(std::min(m, n));
  const auto run = [&](Cpu<S> exec) {
    start(exec);
    job(exec);
    return exec.is_dry() ? Status::ok : exec.state().faults.at(0);
  };
  Index bytes = 0;
  run(Cpu<S>({cpu::Arena(bytes)}, knobs));
  const Index size = bytes / Index{sizeof(T)};
  const blas::detail::Workspace<T> memory(size + Cpu<S>::packing_size(std::max(m, n)));
  return run(Cpu<S>({{memory.data(), bytes}, memory.data() + size}, knobs));
}

template <std::destructible U>
StridedBatch<U> vector(U* x) {
  return {x, 0, 1, 0};
}

template <AnyTask Task>
Status solve_alone(Task task) {
  using S = typename Task::Entry;
  Status status{};
  task.status = &status;
  task.lanes_share = tuning<S>().lanes_share(1, simd::width<RealOf<S>>);
  execute<S>(task.longer(), task.shorter(), [&](const Cpu<S>& exec) {
    if constexpr (Task::is_eigen) {
      Solvers<Cpu<S>, S>::syev(exec, task);
    } else {
      Solvers<Cpu<S>, S>::gesvd(exec, task);
    }
  });
  return status;
}

/// The order of the first minor that potrf found not to be positive, or 0.
template <Scalar S>
int first_failure(int n, StridedBatch<S> l) {
  for (int j = 0; j < n; ++j) {
    if (!(real(l(j, j)) > 0)) return j + 1;
  }
  return 0;
}

/// Returns LAPACK's info, as do the next two.
template <Scalar S>
int syevd(bool vectors, bool upper, int n, StridedBatch<S> a, RealOf<S>* w) {
  EigenTask<S> task{1, n, 0, n, false, a, {}, vector(w), vectors ? a : StridedBatch<S>{}};
  task.read(upper ? Triangle::upper : Triangle::lower);
  return solve_alone(task) != Status::ok;
}

/// Type 1 is A x = w B x, 2 is A B x = w x, and 3 is B A x = w x. B gets its Cholesky factor.
template <Scalar S>
int sygvd(int type, bool vectors, bool upper, int n, StridedBatch<S> a, StridedBatch<S> b,
          RealOf<S>* w) {
  int info = 0;
  const CopyOptions triangle{.conjugate = upper, .real_diagonal = true, .part = lower_triangle};
  if (upper) b = b.transposed();
  execute<S>(n, n, [&](Cpu<S> exec) {
    const StridedBatch<S> l = exec.template padded<S>(n, n), c = exec.template padded<S>(n, n);
    copy(exec, n, n, b, l, triangle);
    potrf(exec, n, n, l);
    if (!exec.is_dry() && first_failure(n, l) > 0) info = n + first_failure(n, l);
    if (info != 0) return;
    copy(exec, n, n, l, b, triangle);
    clear(exec, n, n, l, {.highest = -1});
    copy(exec, n, n, upper ? a.transposed() : a, c, triangle);
    mirror(exec, n, c);
    if (type == 1) {
      sygst(exec, n, l, c);
    } else {
      const StridedBatch<S> half = Cpu<S>(exec).template take<S>(n, n);
      gemm(exec, n, n, n, c, l, half);
      gemm(exec, n, n, n, l.transposed(), half, c, {.conjugate_a = true});
    }
    if (!exec.is_dry()) info = syevd(vectors, false, n, c, w);
    if (vectors && type == 3) gemm(exec, n, n, n, l, c, a);
    if (vectors && type != 3) sygst_back(exec, n, n, l, c, a);
  });
  return info;
}

/// With the job V, the vectors multiply z.
template <Scalar S>
int stedc(char job, int n, RealOf<S>* d, RealOf<S>* e, StridedBatch<S> z) {
  const Status status = execute<S>(n, n, [&](Cpu<S> exec) {
    if (!is(job, "V")) {
      return CpuStages<S>::xstedc(exec, n, vector(d), vector(e),
                                  is(job, "I") ? z : StridedBatch<S>{}, false);
    }
    const StridedBatch<S> own = exec.template take<S>(n, n), given = exec.template take<S>(n, n);
    CpuStages<S>::xstedc(exec, n, vector(d), vector(e), own, false);
    if (exec.is_dry() || exec.state().faults.at(0) != Status::ok) return;
    copy(exec, n, n, z, given, {});
    gemm(exec, n, n, n, given, own, z);
  });
  return status != Status::ok;
}

/// Each job is A for all vectors, S for min(m, n) of them, O for those in place of `a`, or N.
template <Scalar S>
Status gesvd(char job_u, char job_v, int m, int n, StridedBatch<S> a, RealOf<S>* s,
             StridedBatch<S> u, StridedBatch<S> vh) {
  if (m < n) return gesvd(job_v, job_u, n, m, a.transposed(), s, vh.transposed(), u.transposed());
  const int columns = is(job_u, "A") ? m : is(job_u, "N") && is(job_v, "N") ? 0 : n;
  std::vector<S> unwanted(columns == 0     ? 0
                          : is(job_u, "N") ? Index{m} * n
                          : is(job_v, "N") ? Index{n} * n
                                           : 0);
  const auto target = [&](char job, StridedBatch<S> given, int rows) {
    return is(job, "O") ? a : is(job, "N") ? StridedBatch<S>(unwanted.data(), 0, 1, rows) : given;
  };
  return solve_alone(SvdTask<S>{1,
                                {m, n, columns},
                                false,
                                a,
                                vector(s),
                                target(job_u, u, m),
                                target(job_v, vh, n).transposed()});
}

/// A reduction has no info for input that is not finite, so its d and e become NaN.
template <Real T>
void pass_on(Status status, int n, T* d, T* e) {
  if (status != Status::not_finite) return;
  std::fill_n(d, n, not_a_number<T>);
  std::fill_n(e, n - 1, not_a_number<T>);
}

}  // namespace heddle::netlib::detail
