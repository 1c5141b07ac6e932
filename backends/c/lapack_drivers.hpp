// LAPACK's routines, once their arguments have passed, on the calling thread.
#pragma once

#include <algorithm>
#include <vector>

#include <heddle/backends/c/run.hpp>
#include <heddle/batched/lapack/stages.hpp>

namespace heddle::c::lapack {

namespace cpu = batched::detail::cpu;

template <Scalar S>
using CpuStages = Stages<Cpu<S>, S>;

/// Runs job(executor) on one matrix of these sides, with memory of its own: the caller's workspace
/// is too small, and is left alone.
template <Scalar S, std::invocable<Cpu<S>> Job>
Status execute(Index m, Index n, const Job& job) {
  using T = RealOf<S>;
  const Knobs knobs =
      with_tuning<S>({}, [&](const Tuning& tuning) { return tuning.at(std::min(m, n)); });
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
int xsyevd(bool vectors, bool upper, int n, StridedBatch<S> a, RealOf<S>* w) {
  EigenTask<S> task{1, n, 0, n, false, a, {}, vector(w), vectors ? a : StridedBatch<S>{}};
  task.read(upper ? Triangle::upper : Triangle::lower);
  Status status{};
  task.status = &status;
  run_eigen({}, task);
  return status != Status::ok;
}

/// Type 1 is A x = w B x, 2 is A B x = w x, and 3 is B A x = w x. B gets its Cholesky factor.
template <Scalar S>
int xsygvd(int type, bool vectors, bool upper, int n, StridedBatch<S> a, StridedBatch<S> b,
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
    if (!exec.is_dry()) info = xsyevd(vectors, false, n, c, w);
    if (vectors && type == 3) gemm(exec, n, n, n, l, c, a);
    if (vectors && type != 3) sygst_back(exec, n, n, l, c, a);
  });
  return info;
}

/// The vectors replace z, or multiply it.
template <Scalar S>
int xstedc(bool vectors, bool multiplies, int n, RealOf<S>* d, RealOf<S>* e, StridedBatch<S> z) {
  const Status status = execute<S>(n, n, [&](Cpu<S> exec) {
    if (!multiplies) {
      return CpuStages<S>::xstedc(exec, n, vector(d), vector(e), vectors ? z : StridedBatch<S>{},
                                  false);
    }
    const StridedBatch<S> own = exec.template take<S>(n, n), given = exec.template take<S>(n, n);
    CpuStages<S>::xstedc(exec, n, vector(d), vector(e), own, false);
    if (exec.is_dry() || exec.state().faults.at(0) != Status::ok) return;
    copy(exec, n, n, z, given, {});
    gemm(exec, n, n, n, given, own, z);
  });
  return status != Status::ok;
}

/// A reduction has no info for input that is not finite, so its d and e become NaN.
template <Real T>
void pass_on(Status status, int n, T* d, T* e) {
  if (status != Status::not_finite) return;
  std::fill_n(d, n, not_a_number<T>);
  std::fill_n(e, n - 1, not_a_number<T>);
}

template <Scalar S>
void xsytrd(bool upper, int n, StridedBatch<S> a, RealOf<S>* d, RealOf<S>* e, S* tau) {
  const Triangle triangle = upper ? Triangle::upper : Triangle::lower;
  const Status status = execute<S>(n, n, [&](const Cpu<S>& exec) {
    CpuStages<S>::xsytrd(exec, n, triangle, a, vector(d), vector(e), vector(tau));
  });
  pass_on(status, n, d, e);
}

template <Scalar S>
void xgebrd(int m, int n, StridedBatch<S> a, RealOf<S>* d, RealOf<S>* e, S* tau_q, S* tau_p) {
  const Status status = execute<S>(m, n, [&](const Cpu<S>& exec) {
    CpuStages<S>::xgebrd(exec, m, n, a, vector(d), vector(e), vector(tau_q), vector(tau_p));
  });
  pass_on(status, std::min(m, n), d, e);
}

/// Returns LAPACK's info, as does xpotrf. Only a pivot that is exactly zero is singular.
template <Scalar S>
int xgetrf(int m, int n, StridedBatch<S> a, int* pivots) {
  execute<S>(m, n, [&](const Cpu<S>& exec) { getrf(exec, m, n, a, vector(pivots)); });
  int info = 0;
  for (int k = std::min(m, n); k > 0; --k) {
    ++pivots[k - 1];
    if (a(k - 1, k - 1) == S(0)) info = k;
  }
  return info;
}

/// A zero on the diagonal makes X NaN, where LAPACK divides by it.
template <Scalar S>
void solve_triangles(int n, int columns, const Triangular<S>& first, const Triangular<S>& second,
                     StridedBatch<S> x) {
  execute<S>(n, columns, [&](const Cpu<S>& exec) {
    trsm(exec, n, columns, first, x);
    trsm(exec, n, columns, second, x);
    exec.each(n, 1, CheckDiagonal<S>{first.a, exec.states, Status::singular});
    store(exec, n, columns, x, x);
  });
}

template <Scalar S>
void xgetrs(Op op, int n, int columns, StridedBatch<S> lu, const int* pivots, StridedBatch<S> x) {
  std::vector<int> rows(n);
  for (int k = 0; k < n; ++k) rows[k] = pivots[k] - 1;
  const auto permute = [&](int first, int end) {
    laswp(Cpu<S>({{nullptr, 0}}, {}), first, end, vector(rows.data()), columns, x);
  };
  const Triangular<S> l{lu, false, true, blas::detail::conjugates(op)},
      u{lu, true, false, blas::detail::conjugates(op)};
  if (op == Op::none) {
    permute(0, n);
    solve_triangles(n, columns, l, u, x);
  } else {
    solve_triangles(n, columns, u.transposed(), l.transposed(), x);
    permute(n - 1, -1);
  }
}

/// The columns before one that fails are stored.
template <Scalar S>
int xpotrf(bool upper, int n, StridedBatch<S> a) {
  int info = 0;
  if (upper) a = a.transposed();
  execute<S>(n, n, [&](Cpu<S> exec) {
    const CopyOptions triangle{.real_diagonal = true, .part = lower_triangle};
    const StridedBatch<S> l = exec.template padded<S>(n, n);
    copy(exec, n, n, a, l, triangle);
    potrf(exec, n, n, l);
    if (!exec.is_dry()) info = first_failure(n, l);
    copy(exec, n, info == 0 ? n : info - 1, l, a, {.part = lower_triangle});
  });
  return info;
}

template <Scalar S>
void xpotrs(bool upper, int n, int columns, StridedBatch<S> a, StridedBatch<S> x) {
  const Triangular<S> l = upper ? Triangular<S>{a, true}.adjoint() : Triangular<S>{a};
  solve_triangles(n, columns, l, l.adjoint(), x);
}

}  // namespace heddle::c::lapack
