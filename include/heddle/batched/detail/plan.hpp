// What every solver's plan is made of: its limits, its knobs and what runs it.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string>

#include <heddle/batched/detail/engine.hpp>
#include <heddle/batched/detail/views.hpp>
#include <heddle/batched/policies.hpp>
#include <heddle/core/one_call.hpp>
#include <heddle/tune/guard.hpp>
#include <heddle/tune/policy.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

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
  using Compiled = Solvers<Executor, S, routes>;

 public:
  /// like(longer, shorter) gives a task of these sides, with data in what is wanted.
  template <std::invocable<int, int> Like>
  Plan(const Space& space, const char* name, const Shape& limits, const Settings& settings,
       const Like& like)
      : name_(name),
        limits_(limits.checked("a plan's matrices")),
        tuning_(tuning_for<S>(space, settings)),
        engine_(space) {
    route_ = checked_route(like(limits.longer(), limits.shorter()));
    Load load{limits.batch, limits.longer(), limits.shorter(), true};
    Index bytes = 0;
    for_each_largest(like, [&](const Task& task) {
      const auto found = route(task);
      if (!found) return;
      load.in_lanes = load.in_lanes && *found < Route::divide_and_conquer;
      bytes = std::max(bytes, engine_.measure(tuning_.at(task.shorter()), job(task)));
    });
    engine_.reserve(load, bytes, load.in_lanes ? 0 : Compiled::packing_size(load.longer), settings);
  }

  /// The shape of the input, which must be within the plan's.
  template <std::destructible U>
  Shape accept(const char* name, const ViewRef<Space, U>& input) const {
    const Shape shape = shape_of(name, input);
    if (shape.m > limits_.m || shape.n > limits_.n || shape.batch > limits_.batch) {
      fail(name, " must be at most the plan's ", limits_.m, " x ", limits_.n, " in a batch of ",
           limits_.batch, ", but has extents ", input.shape());
    }
    return shape;
  }

  void launch(const Task& task) const {
    const heddle::detail::ProfilingRegion region("batched", name_);
    const auto call = one_call_.enter("this plan");
    const bool small = checked_route(task) < Route::divide_and_conquer;
    engine_.run({task.batch, task.longer(), task.shorter(), small}, tuning_.at(task.shorter()),
                job(task));
  }

  /// The route of the plan's own size.
  tune::Choice choice() const {
    using heddle::detail::concat;
    using Origin = tune::Choice::Origin;
    constexpr std::array names{"JACOBI", "QR_ITERATION", "DIVIDE_AND_CONQUER", "TWO_STAGE"};
    const auto index = static_cast<std::size_t>(route_);
    return {.key = concat("batched/", name_, '/', ComplexEntry<S> ? 'c' : 'f', 8 * sizeof(S), '/',
                          limits_.m, 'x', limits_.n, '/', Space::name()),
            .index = index,
            .name = names[index],
            .origin = routes == only(route_) ? Origin::only : Origin::preference,
            .hardware = {tune::detail::this_cpu(), std::string(simd::Native::name),
                         engine_.architecture()}};
  }

  std::string describe() const {
    constexpr bool gpu = Executor::on_gpu;
    constexpr std::array methods{
        gpu ? "Jacobi's method in a thread" : "Jacobi's method in lanes",
        gpu ? "reflectors and QR in part of a warp" : "reflectors and QR in lanes",
        "blocked reduction, and divide and conquer",
        "reduction in two stages, and divide and conquer"};
    return heddle::detail::concat("batched/", name_, ' ', limits_.m, " x ", limits_.n, " on ",
                                  Space::name(), " with ",
                                  gpu ? engine_.architecture() : std::string(simd::Native::name),
                                  ": ", methods[static_cast<int>(route_)], "; ", engine_.bytes(),
                                  " bytes of workspace\n", tuning_.describe(limits_.shorter()));
  }

 private:
  static auto job(const Task& task) {
    return [&task](const Executor& exec, Chunk chunk) {
      if constexpr (!Task::is_eigen) {
        Compiled::gesvd(exec, task.part(chunk, exec.batch));
      } else if constexpr (General) {
        Compiled::sygv(exec, task.part(chunk, exec.batch));
      } else {
        Compiled::syev(exec, task.part(chunk, exec.batch));
      }
    };
  }

  std::optional<Route> route(const Task& task) const {
    return route_of(task, routes, Executor::on_gpu, tuning_.at(task.shorter()));
  }

  Route checked_route(const Task& task) const {
    if (const auto found = route(task)) return *found;
    const Borders most = widest_borders(task, Executor::on_gpu);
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
        route_ < Route::divide_and_conquer) {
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

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
