// A task on its route, as an engine takes it: a job(executor, chunk), with its load and its memory.
// It needs no Kokkos.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/linear_solvers.hpp>
#include <heddle/batched/detail/tuning.hpp>
#include <heddle/batched/policies.hpp>
#include <heddle/tune/policy.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

using heddle::detail::fail;

/// What the choice of threads knows of a batch.
struct Load {
  Index batch, longer, shorter;
  bool in_lanes = false;
  bool divisible = true;  ///< whether threads can share one matrix
  int lightness = 1;      ///< how many times less work it is than an eigenproblem
};

/// An engine's job for an eigen or SVD task.
template <Executor X, Routes R, bool General, AnyTask Task>
auto job_of(const Task& task) {
  return [&task](const X& exec, Chunk chunk) {
    using Compiled = Solvers<X, typename Task::Entry, R>;
    if constexpr (!Task::is_eigen) {
      Compiled::gesvd(exec, task.part(chunk, exec.batch));
    } else if constexpr (Task::holds_function) {
      solve<false, R>(exec, task.part(chunk, exec.batch));
    } else if constexpr (General) {
      Compiled::sygv(exec, task.part(chunk, exec.batch));
    } else {
      Compiled::syev(exec, task.part(chunk, exec.batch));
    }
  };
}

/// An eigen or SVD task on the route that a plan with the policy Auto would give it.
template <Executor X, bool General, AnyTask Task>
struct SpectralRoute {
  Task task;
  Knobs knobs;
  bool small;

  SpectralRoute(const Task& given, const Tuning& tuning)
      : task(given), knobs(tuning.at(given.shorter())) {
    task.lanes_share = tuning.lanes_share(task.batch, simd::width<RealOf<typename Task::Entry>>);
    small = route_of(task, all_routes, X::on_gpu, knobs) < Route::divide_and_conquer;
  }

  Load load() const { return {task.batch, task.longer(), task.shorter(), small}; }
  Index packing() const { return small ? 0 : packing_size<X>(task.longer()); }

  void operator()(const X& exec, Chunk chunk) const {
    job_of<X, all_routes, General>(task)(exec, chunk);
  }
};

/// What an engine needs to run a task of one method on one route.
template <Executor X, Scalar S, Method M>
struct LinearRoute {
  using Solver = LinearSolver<X, S, M>;

  const LinearTask<S>& task;
  bool unblocked;
  void (*solve)(const X&, const LinearTask<S>&);

  /// Only the policy's routes are compiled.
  template <Policy P = Auto>
  static LinearRoute of(const LinearTask<S>& task) {
    if constexpr (std::same_as<P, Unblocked>) {
      if (!fits_unblocked<M, S>(task.job, X::on_gpu)) {
        fail("Unblocked has no space for a matrix of ", task.job.m, " x ", task.job.n, " with ",
             task.job.columns, " right-hand sides; use Blocked or Auto");
      }
      return {task, true, Solver::unblocked};
    } else {
      if constexpr (std::same_as<P, Auto>) {
        if (goes_unblocked<M, S>(task.job, task.batch, X::on_gpu))
          return {task, true, Solver::unblocked};
      }
      return {task, false, Solver::blocked};
    }
  }

  Load load() const {
    const LinearJob& job = task.job;
    return {task.batch,    std::max(job.longer(), job.columns),
            job.shorter(), unblocked,
            true,          M == Method::qr || M == Method::least_squares ? 4 : 16};
  }

  Index packing() const { return unblocked ? 0 : packing_size<X>(load().longer); }

  void operator()(const X& exec, Chunk chunk) const { solve(exec, task.part(chunk, exec.batch)); }
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
