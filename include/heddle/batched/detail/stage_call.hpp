// One call of a public stage: the checks of its views, and its run over the batch.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>

#include <heddle/batched/detail/linear_plan.hpp>
#include <heddle/batched/detail/results.hpp>
#include <heddle/batched/lapack/stages.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

constexpr Index less(Index n, Index by = 1) { return std::max<Index>(n - by, 0); }

/// `Lead` is the view that sets the scalar type and the batch.
template <ExecutionSpace Space, AnyView Lead>
class StageCall {
  using Given = ScalarOf<Lead>;
  using S = EntryFor<Given>;
  using T = RealOf<S>;
  using Extents = std::initializer_list<Index>;

 public:
  using Executor = typename Engine<Space, T>::Executor;
  using Kernels = Stages<Executor, S>;

  StageCall(const char* stage, const Space& space, const Shape& given, const Settings& settings)
      : shape(given.checked("a matrix")),
        knobs(with_tuning<S>(space, settings,
                             [&](const Tuning& all) { return all.at(shape.shorter()); })),
        region_("batched", stage),
        space_(space),
        settings_(settings) {}

  StageCall(const char* stage, const Space& space, const Lead& lead, const Settings& settings,
            const char* name = "a")
      : StageCall(stage, space, shape_of(name, ViewRef<Space, const Given>(lead)), settings) {}

  Shape shape;
  Knobs knobs;
  bool divisible = true;

  Index order() const {
    shape.check_square("a");
    return shape.n;
  }

  template <AnyView View>
  static Index last_extent(const char* name, const View& view) {
    const auto extent = static_cast<Index>(view.extent(heddle::detail::rank_of<View> - 1));
    if (extent > longest_side)
      fail(name, " must have at most ", longest_side, " columns, but has ", extent);
    return extent;
  }

  /// It becomes the knob's value, which the workspace depends on.
  Index bandwidth(const ViewRef<Space, const Given>& band, Triangle triangle) {
    const Index rows = shape_of("band", band).m;
    if (rows < 2) fail("band must have at least 2 rows, but has ", rows);
    if (triangle == Triangle::upper) fail("triangle must be lower for a band");
    return knobs.sy2sb_bandwidth = static_cast<int>(rows - 1);
  }

  StridedBatch<S> in(const char* name, const ViewRef<Space, const Given>& view,
                     Extents each) const {
    return noted(name, view, each);
  }

  StridedBatch<S> out(const char* name, const ViewRef<Space, Given>& view, Extents each) const {
    return noted(name, view, each);
  }

  /// Square, or not wanted.
  StridedBatch<S> optional(const char* name, const ViewRef<Space, Given>& view, Index n) const {
    return view.size() == 0 ? StridedBatch<S>{} : out(name, view, {n, n});
  }

  std::array<StridedBatch<T>, 2> diagonals(const ViewRef<Space, T>& d, const ViewRef<Space, T>& e,
                                           Index n) const {
    return {noted("d", d, {n}), noted("e", e, {less(n)})};
  }

  /// Calls stage(executor, arguments...) on all of the batch, and returns the statuses. No matrix
  /// has a side over `side`.
  template <std::copyable... Parameters, std::copyable... Values>
  auto run(Index side, void (*stage)(Executor, Parameters...), const Values&... given) const {
    const Results<Space, Lead> made(shape);
    const StridedBatch<Status> statuses{made.statuses.ref().data, 1};
    const auto job = [&](const Executor& all, Chunk outer) {
      all.for_each_chunk([&](Executor exec, Chunk inner) {
        const Chunk chunk{outer.first + inner.first};
        start(exec);
        stage(exec, static_cast<Parameters>(part_of(given, chunk))...);
        report(exec, statuses[chunk]);
      });
    };
    run_once<T>(space_, {shape.batch, side, shape.shorter(), false, divisible}, knobs,
                packing_size<Executor>(side), settings_, job);
    return made.finish(space_);
  }

  /// The same for a stage that is a linear task.
  template <Method M>
  auto run(LinearTask<S> task) const {
    const Results<Space, Lead> made(shape);
    task.batch = shape.batch;
    task.status = {made.statuses.ref().data, 1};
    task.on_fault = OnFault::skip;
    const auto route = LinearRoute<Executor, S, M>::of(task);
    run_once<T>(space_, route.load(), knobs, route.packing(), settings_, route);
    return made.finish(space_);
  }

  /// Of a stage that solves for d and e.
  static Shape band_shape(const ViewRef<Space, T>& d) {
    constexpr bool single = heddle::detail::rank_of<Lead> == 2;
    const Index n = d.extent[d.rank - 1];
    return {single ? 1 : d.extent[0], n, n, single};
  }

  /// The same as `diagonals`, where e is only read.
  std::array<StridedBatch<T>, 2> band(const ViewRef<Space, T>& d,
                                      const ViewRef<Space, const T>& e) const {
    return {noted("d", d, {shape.n}), noted("e", e, {less(shape.n)})};
  }

 private:
  template <std::destructible U>
  StridedBatch<EntryFor<std::remove_const_t<U>>> noted(const char* name,
                                                       const ViewRef<Space, U>& view,
                                                       Extents each) const {
    const auto batch = shape.batch_of(name, view, each);
    views_.add(name, view);
    return batch;
  }

  template <std::copyable X>
  static X part_of(const X& argument, [[maybe_unused]] Chunk chunk) {
    if constexpr (requires { argument.step; }) {
      return argument[chunk];
    } else {
      return argument;
    }
  }

  heddle::detail::ProfilingRegion region_;
  Space space_;
  const Settings& settings_;
  mutable Arguments views_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
