// From a task to the kernels of its route, on any executor. It needs no Kokkos.
#pragma once

#include <heddle/batched/cpu/copies.hpp>
#include <heddle/batched/cpu/lanes.hpp>
#include <heddle/batched/cpu/panels.hpp>
#include <heddle/batched/cpu/sb2st.hpp>
#include <heddle/batched/cpu/stedc.hpp>
#include <heddle/batched/cpu/tall.hpp>
#include <heddle/batched/detail/routes.hpp>
#include <heddle/batched/lapack/gesdd.hpp>
#include <heddle/batched/lapack/syevd.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// Only the routes in R are compiled, and one of them takes the task. `General` says that there is
/// a B.
template <bool General, Routes R, Executor X, AnyTask Task>
void solve(const X& exec, const Task& task) {
  using enum Route;
  using S = typename Task::Entry;
  constexpr bool eigen = Task::is_eigen, qr = has(R, qr_iteration);
  const Index n = task.shorter();
  const Route route = route_of(task, R, X::on_gpu, exec.knobs).value_or(divide_and_conquer);
  if constexpr (!X::on_gpu) {
    const Borders borders = borders_of(task, R, false, exec.knobs);
    if (exec.is_dry())
      cpu::take_lanes(exec.arena, task, std::max(borders.jacobi, borders.qr_iteration));
  }

  if (n > 0 && route == jacobi) {
    // Beside QR, Jacobi's method is left neither the order 1 nor a CPU's generalised problem.
    if constexpr (has(R, jacobi) && (X::on_gpu || !General || !qr)) {
      if constexpr (!qr) {
        if (n == 1) solve_small<1, General>(exec, task);
      }
      if (n == 2) solve_small<2, General>(exec, task);
      if (n == 3) solve_small<3, General>(exec, task);
      if (n == 4) solve_small<4, General>(exec, task);
      if constexpr (!eigen && !X::on_gpu && one_sided_up_to<S> == 5) {
        if (n == 5) solve_small<5, General>(exec, task);
      }
    }
  } else if (n > 0 && route == qr_iteration) {
    if constexpr (qr) solve_small<0, General>(exec, task);
  } else {
    Task full = task;
    full.lanes_share = 1;
    // So that the first vectors of full factors are those of thin ones.
    if constexpr (!eigen) full.shape.columns = std::min(full.shape.columns, full.shape.n);
    const bool careful =
        route_of(full, R, X::on_gpu, exec.knobs).value_or(route) < divide_and_conquer;
    exec.for_each_chunk([&](const X& part, Chunk chunk) {
      const Task some = task.part(chunk, part.batch);
      if (n == 0) {  // there is nothing but, perhaps, a whole basis of one side
        if constexpr (!eigen) part.each(some.shape.m, some.shape.columns, Laset<S>{some.u, 1});
        if constexpr (eigen) part.each(some.found.data ? 1 : 0, 1, FindNone{some.found});
        report(part, some.status);
      } else if (route == two_stage) {
        if constexpr (eigen && has(R, two_stage)) syevd<General, true>(part, some, careful);
      } else if constexpr (eigen && has(R, divide_and_conquer)) {
        syevd<General, false>(part, some, careful);
      } else if constexpr (has(R, divide_and_conquer) && X::on_gpu) {
        gesdd(part, some, careful);
      } else if constexpr (has(R, divide_and_conquer)) {
        gesdd_by_blocks(part, some, careful);
      }
    });
  }
}

/// The numbers that a thread packs, for products with no side over `side`.
template <Executor X>
Index packing_size([[maybe_unused]] Index side) {
  if constexpr (X::on_gpu) {
    return 0;
  } else {
    return X::packing_size(side);
  }
}

/// These are not inline, so that a program can have them compiled once.
template <Executor X, Scalar S, Routes R = all_routes>
struct Solvers {
  static void syev(const X& exec, const EigenTask<S>& task);
  static void sygv(const X& exec, const EigenTask<S>& task);
  static void gesvd(const X& exec, const SvdTask<S>& task);
};

template <Executor X, Scalar S, Routes R>
void Solvers<X, S, R>::syev(const X& exec, const EigenTask<S>& task) {
  solve<false, R>(exec, task);
}

template <Executor X, Scalar S, Routes R>
void Solvers<X, S, R>::sygv(const X& exec, const EigenTask<S>& task) {
  solve<true, R>(exec, task);
}

template <Executor X, Scalar S, Routes R>
void Solvers<X, S, R>::gesvd(const X& exec, const SvdTask<S>& task) {
  solve<false, R>(exec, task);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
