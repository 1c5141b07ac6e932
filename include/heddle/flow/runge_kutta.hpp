// Explicit Runge-Kutta steps that preserve strong stability.
#pragma once

#include <vector>

#include <heddle/flow/detail/loops.hpp>
#include <heddle/flow/scheme.hpp>

namespace heddle::flow {

namespace detail::inline HEDDLE_BUILD {

inline constexpr int most_stages = 5;

/// q <- start + kept (q - start) + dt (sum over n of weights[n] rates[n]). In this form, a rounded
/// constant cannot make the mass drift.
struct Stage {
  double time;  ///< at which its rates are taken, as a part of the step
  double kept;
  std::vector<double> weights;  ///< the last is that of its own rates
};

inline std::vector<Stage> stages_of(RungeKutta method) {
  switch (method) {
    case RungeKutta::order1:
      return {{0, 0, {1}}};
    case RungeKutta::order2:
      return {{0, 0, {1}}, {1, 0.5, {0.5}}};
    case RungeKutta::order3:
      return {{0, 0, {1}}, {1, 0.25, {0.25}}, {0.5, 2.0 / 3, {2.0 / 3}}};
    case RungeKutta::ssp22:
      return {{0, 0, {1}}, {1, 0, {0.5, 0.5}}};
    case RungeKutta::ssp33:
      return {{0, 0, {1}}, {1, 0, {0.25, 0.25}}, {0.5, 0, {1.0 / 6, 1.0 / 6, 2.0 / 3}}};
    case RungeKutta::ssp54:  // Spiteri and Ruuth's
      return {{0, 0, {0.391752226571890}},
              {0.391752226571890, 0, {0.217669096261169, 0.368410593050371}},
              {0.586079689311540, 0, {0.082692086657811, 0.139958502191896, 0.251891774271694}},
              {0.474542363121401,
               0,
               {0.067966283637115, 0.115034698504632, 0.207034898597386, 0.544974750228521}},
              {0.935010630967654,
               0,
               {0.146811876084787, 0.248482909444976, 0.104258830331981, 0.274438900901351,
                0.226007483236906}}};
  }
  fail("method must be one of the six of RungeKutta, but is ", static_cast<int>(method));
}

/// The share of each stage's rates in the whole step.
inline std::vector<double> stage_weights(RungeKutta method) {
  const std::vector<Stage> stages = stages_of(method);
  if (stages.back().weights.size() == stages.size()) return stages.back().weights;
  std::vector<double> weights;
  for (const Stage& stage : stages) {
    for (double& weight : weights) weight *= stage.kept;
    weights.push_back(stage.weights[0]);
  }
  return weights;
}

template <Real T>
struct Advance {
  using Number = T;
  Field<T> q, start;
  bool first;
  T kept;
  int terms;
  T weights[most_stages];
  const T* rates[most_stages];  ///< laid out as `start` is

  template <Lanes V>
  HEDDLE_INLINE void on(const At& at) const {
    const std::int64_t offset = &start(at) - start.origin;
    State<V> now = q.template state<V>(at);
    if (first) start.set(at, now);
    const State<V> before = start.template state<V>(at);
    State<V> change;
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) change[v] = V(kept) * (now[v] - before[v]);
    HEDDLE_UNROLL
    for (int n = 0; n < most_stages; ++n) {
      if (n >= terms) break;
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v)
        change[v] =
            mad(V(weights[n]), load<V>(rates[n] + offset + v * start.variable_stride), change[v]);
    }
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) now[v] = before[v] + change[v];
    // Ahead of a shock, momenta fade into numbers whose products are subnormal, and slow.
    const V negligible =
        now[0] * simd::sqrt(now[4] / now[0]) * constant<V>(sizeof(T) == 8 ? 1e-60 : 1e-14);
    HEDDLE_UNROLL
    for (int v = 1; v < 4; ++v) now[v] = select(simd::abs(now[v]) < negligible, V(0), now[v]);
    q.set(at, now);
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// Holds the fields of a method. A step allocates nothing and does not fence. Copies share them.
template <ExecutionSpace Space, Real T>
class Stepper {
 public:
  using Field = typename Grid<Space, T>::Field;

  Stepper(const Grid<Space, T>& grid, RungeKutta method)
      : grid_(grid), stages_(detail::stages_of(method)), start_(grid.make_field()) {
    while (rates_.size() < stages_.back().weights.size()) rates_.push_back(grid.make_field());
  }

  int stages() const { return static_cast<int>(stages_.size()); }

  /// The fields that it holds, each without ghosts.
  static int field_count(RungeKutta method) {
    return 1 + static_cast<int>(detail::stages_of(method).back().weights.size());
  }

  /// Advances q(block, variable, k, j, i) by dt, in place. residual(rates, stage, time) must queue
  /// the rates of q as it then is, with stages from 0, and the time counted from the start of the
  /// step.
  template <std::invocable<const Field&, int, double> Rates>
  void operator()(const ViewRef<Space, T>& q, double dt, const Rates& residual) const {
    const heddle::detail::ProfilingRegion region("flow", "step");
    using namespace detail;
    const auto call = one_call_.enter("this stepper");
    Advance<T> advance{field_of(grid_, q, "q"),
                       packed(start_.data(), grid_.shape().cells, variables),
                       true,
                       0,
                       0,
                       {},
                       {}};
    for (int s = 0; s < stages(); ++s) {
      const Stage& stage = stages_[s];
      residual(rates_[stage.weights.size() - 1], s, stage.time * dt);
      advance.first = s == 0, advance.kept = static_cast<T>(stage.kept);
      advance.terms = static_cast<int>(stage.weights.size());
      for (int n = 0; n < advance.terms; ++n)
        advance.weights[n] = static_cast<T>(dt * stage.weights[n]),
        advance.rates[n] = rates_[n].data();
      for_cells(grid_.space(), interior(grid_), access(advance.q), advance);
    }
  }

  /// q as the last step found it.
  const Field& initial() const { return start_; }

 private:
  Grid<Space, T> grid_;
  std::vector<detail::Stage> stages_;
  Field start_;
  std::vector<Field> rates_;
  heddle::detail::OneCall one_call_;
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
