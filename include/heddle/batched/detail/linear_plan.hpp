// What runs a linear task: a plan with its own memory, or a single call.
#pragma once

#include <algorithm>
#include <string>

#include <heddle/batched/detail/linear_problems.hpp>
#include <heddle/batched/detail/linear_solvers.hpp>
#include <heddle/batched/detail/plan.hpp>
#include <heddle/batched/gpu/linear.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

template <Method M, ExecutionSpace Space, Scalar S>
void solve_once(const Space& space, const char* name, const LinearTask<S>& task,
                const Settings& settings = {}) {
  const heddle::detail::ProfilingRegion region("batched", name);
  if constexpr (library::serves<Space>) {
    library::run<S>(space, library::Routine::linear, task, settings, static_cast<int>(M));
  } else {
    const auto route = LinearRoute<typename Engine<Space, RealOf<S>>::Executor, S, M>::of(task);
    const Knobs knobs = with_tuning<S>(
        space, settings, [&](const Tuning& tuning) { return tuning.at(task.job.shorter()); });
    run_once<RealOf<S>>(space, route.load(), knobs, route.packing(), settings, route);
  }
}

/// Its calls take any job whose sizes are at most those of `largest`.
template <ExecutionSpace Space, RealOrComplex Given, Method M, Policy P>
class LinearPlan {
  static_assert(std::same_as<P, Auto> || std::same_as<P, Unblocked> || std::same_as<P, Blocked>,
                "Heddle: a linear solver's policy is Auto, Unblocked or Blocked");
  using S = EntryFor<Given>;
  using Executor = typename Engine<Space, RealOf<S>>::Executor;
  using Route = LinearRoute<Executor, S, M>;
  static constexpr bool gpu = Executor::on_gpu;

 public:
  /// The route of the plan's own sizes and batch.
  tune::Choice choice() const {
    using Origin = tune::Choice::Origin;
    return {.key = key_of<Space, S>(name_, limits_),
            .index = !unblocked_,
            .name = unblocked_ ? "UNBLOCKED" : "BLOCKED",
            .origin = std::same_as<P, Auto> ? Origin::preference : Origin::only,
            .hardware = engine_.hardware()};
  }

  std::string describe() const {
    return describe_plan<Space>(name_, limits_, engine_,
                                !unblocked_ ? "blocked on gemm"
                                : gpu       ? "unblocked in part of a warp"
                                            : "unblocked in lanes");
  }

 protected:
  using In = ViewRef<Space, const Given>;
  using Out = ViewRef<Space, Given>;
  using Statuses = ViewRef<Space, Status>;

  /// `kind` says what the calls do, but for their sizes.
  LinearPlan(const Space& space, const char* name, const Shape& limits, Index columns,
             const LinearJob& kind, const Settings& settings = {})
      : name_(name),
        limits_(limits.checked("a plan's matrices")),
        columns_(Shape{0, limits.m, columns}.checked("a plan's right-hand sides").n),
        knobs_(tuning_for<S>(space, settings).at(limits.shorter())),
        engine_(space) {
    LinearTask<S> task{limits.batch, kind};
    task.job.m = task.job.factor_rows = static_cast<int>(limits.m);
    task.job.n = static_cast<int>(limits.n);
    task.job.columns = static_cast<int>(columns);
    const Route own = Route::template of<P>(task);
    unblocked_ = own.unblocked;
    Index bytes = 0, packing = 0;
    const auto measure = [&](const Route& route) {
      bytes = std::max(bytes, engine_.measure(knobs_, route));
      packing = std::max(packing, route.packing());
    };
    if constexpr (!std::same_as<P, Blocked>) measure({task, true, Route::Solver::unblocked});
    if constexpr (!std::same_as<P, Unblocked>) {
      if (!gpu || !unblocked_) measure({task, false, Route::Solver::blocked});
    }
    engine_.reserve(own.load(), bytes, packing, settings);
  }

  LinearCall<Given> call(const char* name, const In& a, const Statuses& status) const {
    check_within(limits_, name, a);
    return {name, a, status};
  }

  void launch(const LinearCall<Given>& call) const {
    if (!call.task.job.identity && call.task.job.columns > columns_) {
      fail("b must have at most the plan's ", columns_, " right-hand sides, but has ",
           call.task.job.columns);
    }
    const heddle::detail::ProfilingRegion region("batched", name_);
    const auto entered = one_call_.enter("this plan");
    const Route route = Route::template of<P>(call.task);
    engine_.run(route.load(), knobs_, route);
  }

 private:
  tune::detail::Guard<Space> guard_;
  heddle::detail::OneCall one_call_;
  const char* name_;
  Shape limits_;
  Index columns_;
  Knobs knobs_;
  Engine<Space, RealOf<S>> engine_;
  bool unblocked_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
