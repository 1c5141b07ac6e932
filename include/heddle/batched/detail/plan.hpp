// What every solver's plan is made of: its limits, its knobs and what runs it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <heddle/batched/detail/engine.hpp>
#include <heddle/batched/detail/problems.hpp>
#include <heddle/batched/policies.hpp>
#include <heddle/core/library.hpp>
#include <heddle/core/one_call.hpp>
#include <heddle/core/view_ref.hpp>
#include <heddle/tune/guard.hpp>
#include <heddle/tune/policy.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

namespace library = heddle::detail::library;

template <Policy P>
inline constexpr Routes routes_of =
    std::same_as<P, Jacobi>             ? only(Route::jacobi)
    : std::same_as<P, QrIteration>      ? only(Route::qr_iteration)
    : std::same_as<P, DivideAndConquer> ? only(Route::divide_and_conquer)
    : std::same_as<P, TwoStage>         ? only(Route::two_stage)
    : std::same_as<P, Auto>             ? all_routes
                                        : 0;

template <Policy... Policies>
inline constexpr Routes routes_of<OneOf<Policies...>> = (routes_of<Policies> | ...);

/// Throws unless the input's shape is within a plan's.
template <std::destructible U>
void check_within(const Shape& limits, const char* name, const ArrayRef<U>& input) {
  const Shape shape = shape_of(name, input);
  if (shape.m > limits.m || shape.n > limits.n || shape.batch > limits.batch) {
    fail(name, " must be at most the plan's ", limits.m, " x ", limits.n, " in a batch of ",
         limits.batch, ", but has extents ", input.shape());
  }
}

template <ExecutionSpace Space, Scalar S>
std::string key_of(const char* name, const Shape& limits) {
  return heddle::detail::concat("batched/", name, '/', ComplexEntry<S> ? 'c' : 'f', 8 * sizeof(S),
                                '/', limits.m, 'x', limits.n, '/', Space::name());
}

template <ExecutionSpace Space, Real T>
std::string describe_plan(const char* name, const Shape& limits, const Engine<Space, T>& engine,
                          const char* method) {
  const tune::Hardware hardware = engine.hardware();
  return heddle::detail::concat("batched/", name, ' ', limits.m, " x ", limits.n, " on ",
                                Space::name(), " with ",
                                hardware.gpu.empty() ? hardware.isa : hardware.gpu, ": ", method,
                                "; ", engine.bytes(), " bytes of workspace\n");
}

/// What a plan with the policy Auto would do with the task, without the cost of building one.
template <bool General, ExecutionSpace Space, AnyTask Task>
void solve_once(const Space& space, const char* name, const Settings& settings, const Task& task) {
  using S = typename Task::Entry;
  const heddle::detail::ProfilingRegion region("batched", name);
  if constexpr (library::serves<Space>) {
    library::run<S>(space, Task::is_eigen ? library::Routine::eigen : library::Routine::svd, task,
                    settings);
  } else {
    using Routed = SpectralRoute<typename Engine<Space, RealOf<S>>::Executor, General, Task>;
    const Routed route =
        with_tuning<S>(space, settings, [&](const Tuning& tuning) { return Routed(task, tuning); });
    run_once<RealOf<S>>(space, route.load(), route.knobs, route.packing(), settings, route);
  }
}

/// `General` says that there is a B.
template <ExecutionSpace Space, Scalar S, AnyTask Task, Policy P, bool General = false>
class Plan {
  static constexpr Routes routes = routes_of<P>;
  static_assert(
      routes != 0,
      "Heddle: a solver's policy is Auto, Jacobi, QrIteration, DivideAndConquer, TwoStage "
      "or a OneOf of them");
  static_assert(Task::is_eigen || routes != only(Route::two_stage),
                "Heddle: TwoStage is for eigenproblems");
  using Executor = typename Engine<Space, RealOf<S>>::Executor;

 public:
  /// like(longer, shorter) gives a task of these sides, with data in what is wanted.
  template <std::invocable<int, int> Like>
  Plan(const Space& space, const char* name, const Shape& limits, const Settings& settings,
       const Like& like)
      : name_(name),
        limits_(limits.checked("a plan's matrices")),
        tuning_(tuning_for<S>(space, settings)),
        engine_(space) {
    route_ = checked_route(in_batch(like(limits.longer(), limits.shorter()), limits.batch));
    Load load{limits.batch, limits.longer(), limits.shorter(), true};
    Index bytes = 0;
    for_each_largest(like, [&](const Task& largest) {
      for (const Index batch : {0, 1}) {  // with full packs, and alone
        const Task task = in_batch(largest, batch);
        const auto found = route(task);
        if (!found || (batch == 1 && task.lanes_share == 1)) continue;
        load.in_lanes = load.in_lanes && *found < Route::divide_and_conquer;
        bytes = std::max(bytes, engine_.measure(tuning_.at(task.shorter()), job(task)));
      }
    });
    engine_.reserve(load, bytes, load.in_lanes ? 0 : packing_for(load.longer), settings);
  }

  template <std::destructible U>
  void accept(const char* name, const ArrayRef<U>& input) const {
    check_within(limits_, name, input);
  }

  void launch(const Task& given) const {
    const heddle::detail::ProfilingRegion region("batched", name_);
    const auto call = one_call_.enter("this plan");
    const Task task = in_batch(given, given.batch);
    const bool small = checked_route(task) < Route::divide_and_conquer;
    engine_.run({task.batch, task.longer(), task.shorter(), small}, tuning_.at(task.shorter()),
                job(task));
  }

  /// The route of the plan's own size and batch.
  tune::Choice choice() const {
    using Origin = tune::Choice::Origin;
    constexpr std::array names{"JACOBI", "QR_ITERATION", "DIVIDE_AND_CONQUER", "TWO_STAGE"};
    const auto index = static_cast<std::size_t>(route_);
    return {.key = key_of<Space, S>(name_, limits_),
            .index = index,
            .name = names[index],
            .origin = routes == only(route_) ? Origin::only : Origin::preference,
            .hardware = engine_.hardware()};
  }

  std::string describe() const {
    constexpr bool gpu = Executor::on_gpu;
    constexpr std::array methods{
        gpu ? "Jacobi's method in a thread" : "Jacobi's method in lanes",
        gpu ? "reflectors and QR in shared memory" : "reflectors and QR in lanes",
        "blocked reduction, and divide and conquer",
        "reduction in two stages, and divide and conquer"};
    return describe_plan(name_, limits_, engine_, methods[static_cast<int>(route_)]) +
           tuning_.describe(limits_.shorter());
  }

 private:
  static auto job(const Task& task) { return job_of<Executor, routes, General>(task); }

  static Index packing_for([[maybe_unused]] Index side) {
    if constexpr (routes < only(Route::divide_and_conquer)) {
      return 0;
    } else {
      return packing_size<Executor>(side);
    }
  }

  /// Only Auto minds the batch.
  Task in_batch(Task task, Index batch) const {
    if (std::same_as<P, Auto>)
      task.lanes_share = tuning_.lanes_share(batch, simd::width<RealOf<S>>);
    return task;
  }

  std::optional<Route> route(const Task& task) const {
    return route_of(task, routes, Executor::on_gpu, tuning_.at(task.shorter()));
  }

  Route checked_route(const Task& task) const {
    if (const auto found = route(task)) return *found;
    const Borders most = widest_borders(task, Executor::on_gpu, tuning_.at(0));
    const auto side = most.qr_iteration;
    fail("this plan's policy has no route for a matrix with sides of ", task.longer(), " and ",
         task.shorter(), ": ",
         has(routes, Route::qr_iteration)
             ? heddle::detail::concat("QrIteration takes up to the area of ", side, " x ", side)
             : heddle::detail::concat("Jacobi takes squares up to ", most.jacobi),
         "; add DivideAndConquer to it, or use Auto");
  }

  /// A smaller matrix may take other kernels, and more memory. So this visits the largest size
  /// before each change of route or of knobs.
  template <std::invocable<int, int> Like, std::invocable<Task> Visit>
  void for_each_largest(const Like& like, const Visit& visit) const {
    const int m = limits_.longer(), n = limits_.shorter();
    if (!Executor::on_gpu && has(routes, Route::qr_iteration) && bucket_of(n) == 0 &&
        route(in_batch(like(m, n), 1)).value_or(Route::two_stage) < Route::divide_and_conquer) {
      return visit(like(m, n));  // all smaller ones are in the lanes too
    }
    int widest_tall = m / 3 * 2;
    while (widest_tall > 0 && m < tall_from(widest_tall)) --widest_tall;
    const auto visit_side = [&](int side) {
      if (side < 0 || side > n) return;
      visit(like(m, side));
      if (Task::is_eigen) return;
      visit(like(side, side));
      visit(like(std::min(m, tall_from(side) - 1), side));
    };
    const Knobs knobs = tuning_.at(n);
    for (const int side :
         {n, widest_tall, knobs.two_stage_from - 1, knobs.two_stage_values_from - 1})
      visit_side(side);
    for (const int side : bucket_ends) visit_side(side);
    for (int side = 0; side <= 5; ++side) visit_side(side);
  }

  tune::detail::Guard<Space> guard_;
  heddle::detail::OneCall one_call_;
  const char* name_;
  Shape limits_;
  Tuning tuning_;
  Engine<Space, RealOf<S>> engine_;
  Route route_;
};

/// A host calls the function through a pointer, so that its solvers are compiled once. A GPU's
/// kernels hold a copy.
template <ExecutionSpace Space, Real T, ScalarFunction<T> F>
auto function_for(const F& f) {
  if constexpr (heddle::detail::on_host<Space>) {
    return HostFunction<T>::of(f);
  } else {
    return f;
  }
}

/// The plan of an eigenproblem, with a B if `General`.
template <ExecutionSpace Space, RealOrComplex Given, Policy P, bool General>
class EigenPlan : public Plan<Space, EntryFor<Given>, EigenTask<EntryFor<Given>>, P, General> {
 public:
  EigenPlan(const Space& space, Index n, Index batch, const EighOptions& options)
      : EigenPlan::Plan(space, General ? "sygv" : "syev", {batch, n, n}, options.settings,
                        [&](int, int order) {
                          return blank_eigen_task<EntryFor<Given>>(order, General,
                                                                   options.job == Job::vectors);
                        }),
        options_(options) {
    pairs_wanted(options, n);
  }

  void solve(const EigenViews<Given>& views, const Interval* between = nullptr) const {
    this->accept("a", views.a);
    this->launch(views.task(General, options_, between));
  }

 private:
  EighOptions options_;
};

/// The plan of an SVD, or of the polar decomposition that is made of it.
template <ExecutionSpace Space, RealOrComplex Given, Policy P>
class SvdPlan : public Plan<Space, EntryFor<Given>, SvdTask<EntryFor<Given>>, P> {
  using S = EntryFor<Given>;

 public:
  SvdPlan(const Space& space, const Shape& limits, const SvdOptions& options, bool polar = false)
      : SvdPlan::Plan(space, polar ? "polar" : "gesvd", limits, options.settings,
                      [&](int longer, int shorter) {
                        return blank_svd_task<S>({0, longer, shorter}, options.factors,
                                                 options.signs, polar);
                      }),
        factors(options.factors),
        signs(options.signs) {
    check_signs<S>(limits, factors, signs);
  }

  Factors factors;
  Signs signs;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
