// A user's functions of place, time and state. Each is compiled into a small kernel where it is
// given, so that a simulation's type does not depend on it.
#pragma once

#include <functional>
#include <span>

#include <heddle/flow/detail/patches.hpp>
#include <heddle/flow/surface.hpp>

namespace heddle::flow {

using Point = Triple<double>;

/// Marks a function that only the host can call, on one thread. Its values are copied to a device.
template <std::copy_constructible F>
struct OnHost {
  F function;
};

template <class F>
OnHost(F) -> OnHost<F>;

/// f(x) or f(x, time), which gives the conserved variables.
template <class F>
concept PlaceFunction = std::invocable<const F&, Point> || std::invocable<const F&, Point, double>;

/// Or f(x, time, q).
template <class F>
concept PointFunction = PlaceFunction<F> || std::invocable<const F&, Point, double, State<double>>;

/// A source term: what gravity or a mean pressure gradient adds to the rates.
struct BodyForce {
  Triple<double> acceleration = {0, 0, 0};
  Triple<double> force = {0, 0, 0};  ///< on a unit of volume

  HEDDLE_INLINE State<double> operator()(const Point&, double, const State<double>& q) const {
    Triple<double> f;
    for (int d = 0; d < 3; ++d) f[d] = q[0] * acceleration[d] + force[d];
    return {0, f[0], f[1], f[2], detail::dot(f, Triple<double>{q[1], q[2], q[3]}) / q[0]};
  }
};

namespace detail::inline HEDDLE_BUILD {

/// Boxes of cells on which a function is called, and where its values go.
template <Real T>
struct Calls {
  const Patch* patches;
  const Placement* placements;
  double time;
  Field<T> q;
  Field<T> rates = {};           ///< if they are given, they gain the values; or else q takes them
  Field<const T> fraction = {};  ///< of gas, by which a gain is weighed
  Field<const T> solid = {};     ///< a distance, inside which there is no gain
  int side = -1;                 ///< to take only the boxes beyond it

  HEDDLE_INLINE bool takes(const Patch& patch) const {
    return side < 0 || patch.way[side / 2] == 2 * (side % 2) - 1;
  }

  HEDDLE_INLINE void put(const At& at, const State<double>& value) const {
    if (!rates) return q.set(at, as<T>(value));
    const T weight = fraction ? fraction(at) : solid && solid(at) > 0 ? 0 : 1;
    for (int v = 0; v < variables && weight > 0; ++v)
      rates(at, v) = mad(weight, T(value[v]), rates(at, v));
  }
};

HEDDLE_BEGIN_CALLBACKS
template <PointFunction F>
HEDDLE_INLINE State<double> call(const F& f, const Point& x, [[maybe_unused]] double time,
                                 [[maybe_unused]] const State<double>& q) {
  if constexpr (std::invocable<const F&, Point, double, State<double>>) {
    return f(x, time, q);
  } else if constexpr (std::invocable<const F&, Point, double>) {
    return f(x, time);
  } else {
    return f(x);
  }
}
HEDDLE_END_CALLBACKS

/// The values that the host has found, box by box.
struct Table {
  const std::int64_t* first;
  const State<double>* values;
};

template <Real T, class F, bool Alone>
  requires PointFunction<F> || std::same_as<F, Table>
struct Apply {
  Calls<T> calls;
  F f;

  HEDDLE_INLINE void operator()(std::int64_t index) const {
    const std::int64_t box = Alone ? index : index / box_threads;
    const Patch patch = calls.patches[box];
    if (!calls.takes(patch)) return;
    visit_box<Alone>(patch.size, static_cast<int>(index % box_threads), [&](const Triple<int>& p) {
      const At at = patch.first.moved(0, p[0]).moved(1, p[1]).moved(2, p[2]);
      calls.put(at, value(box, (p[2] * patch.size[1] + p[1]) * patch.size[0] + p[0], at));
    });
  }

  HEDDLE_INLINE State<double> value([[maybe_unused]] std::int64_t box, [[maybe_unused]] int n,
                                    [[maybe_unused]] const At& at) const {
    if constexpr (std::same_as<F, Table>) {
      return f.values[f.first[box] + n];
    } else {
      return call(f, calls.placements[at.block].centre(at.cell), calls.time,
                  as<double>(calls.q.state(at)));
    }
  }
};

template <ExecutionSpace Space, Real T, class F>
  requires PointFunction<F> || std::same_as<F, Table>
void apply(const Space& space, std::int64_t boxes, const Calls<T>& calls, const F& f) {
  constexpr bool alone = on_host<Space>;
  launch("heddle::user", space, alone ? boxes : boxes * box_threads, Apply<T, F, alone>{calls, f});
}

template <ExecutionSpace Space, Real T>
void apply_on_host(const Grid<Space, T>& grid, const Array<Space, Patch>& patches,
                   const Calls<T>& calls, const std::function<State<double>(Point, double)>& f) {
  const auto boxes = heddle::detail::download(grid.space(), patches);
  std::vector<std::int64_t> first;
  std::vector<State<double>> values;
  for (const Patch& patch : std::span(boxes.data(), boxes.size())) {
    first.push_back(std::ssize(values));
    const BlockShape box{patch.size};
    for (int n = 0; n < box.size() && calls.takes(patch); ++n) {
      Triple<int> cell = box.cell(n);
      for (int d = 0; d < 3; ++d) cell[d] += patch.first.cell[d];
      values.push_back(f(grid.placement(patch.first.block).centre(cell), calls.time));
    }
  }
  const auto starts = listed(grid.space(), first);
  const auto table = listed(grid.space(), values);
  apply(grid.space(), std::ssize(first), calls, Table{starts.data(), table.data()});
  grid.space().fence();
}

template <std::invocable<Point> F>
struct MeasureDistance {
  F f;
  const Point* points;
  double* results;

  HEDDLE_INLINE void operator()(std::int64_t n) const { results[n] = f(points[n]); }
};

using Distances = std::function<std::vector<double>(const std::vector<Point>&)>;

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// Holds a PointFunction that the space can call, or a PlaceFunction OnHost.
template <ExecutionSpace Space, Real T>
class StateFunction {
 public:
  using Patches = detail::Array<Space, detail::Patch>;

  StateFunction() = default;

  template <PointFunction F>
  StateFunction(const F& f)
      : run_(
            [f](const Grid<Space, T>& grid, const Patches& patches, const detail::Calls<T>& calls) {
              detail::apply(grid.space(), std::ssize(patches), calls, f);
            }) {}

  template <PlaceFunction F>
  StateFunction(const OnHost<F>& f)
      : run_(
            [f](const Grid<Space, T>& grid, const Patches& patches, const detail::Calls<T>& calls) {
              detail::apply_on_host(grid, patches, calls,
                                    [&](const Point& x, [[maybe_unused]] double time) {
                                      if constexpr (std::invocable<const F&, Point, double>) {
                                        return f.function(x, time);
                                      } else {
                                        return f.function(x);
                                      }
                                    });
            }) {}

  explicit operator bool() const { return bool(run_); }

  /// For a simulation's own use.
  void run(const Grid<Space, T>& grid, const Patches& patches,
           const detail::Calls<T>& calls) const {
    if (run_ && patches.size() > 0) run_(grid, patches, calls);
  }

 private:
  std::function<void(const Grid<Space, T>&, const Patches&, const detail::Calls<T>&)> run_;
};

/// Holds a Surface, or f(x), the signed distance to one, which is positive inside. The space must
/// be able to call that, unless it is OnHost.
template <ExecutionSpace Space>
class Distance {
 public:
  Distance() = default;

  template <std::invocable<Point> F>
  Distance(const F& f)
      : all_([f](const std::vector<Point>& points) {
          const Space space;
          const auto given = detail::listed(space, points);
          const auto results = heddle::detail::uninitialised<double>(
              space, "heddle::flow distances", std::ssize(points));
          detail::launch("heddle::user", space, std::ssize(points),
                         detail::MeasureDistance<F>{f, given.data(), results.data()});
          const auto found = heddle::detail::download(space, results);
          return std::vector<double>(found.data(), found.data() + found.size());
        }) {}

  template <std::invocable<Point> F>
  Distance(const OnHost<F>& f)
      : all_([f](const std::vector<Point>& points) {
          std::vector<double> results(points.size());
          std::ranges::transform(points, results.begin(), std::cref(f.function));
          return results;
        }) {}

  Distance(const Surface& surface) : Distance(OnHost{surface}) {}

  explicit operator bool() const { return bool(all_); }

  /// For a simulation's own use.
  const detail::Distances& of_many() const { return all_; }

 private:
  detail::Distances all_;
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
