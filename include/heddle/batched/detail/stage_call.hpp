// One call of a public stage: the checks of its views, and its run over the batch.
#pragma once

#include <algorithm>
#include <array>
#include <initializer_list>

#include <heddle/batched/detail/runner.hpp>
#include <heddle/batched/detail/stages.hpp>
#include <heddle/batched/gpu/engine.hpp>
#include <heddle/batched/gpu/stages.hpp>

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
  using Kernels =
      std::conditional_t<experimental::simt::GpuSpace<Space>, gpu::Stages<Space, S>, Stages<S>>;

  StageCall(const Space& space, const Shape& given, const Settings& settings)
      : shape(given),
        knobs(tuning_for<S>(space, settings).at(std::min(shape.m, shape.n))),
        space_(space),
        settings_(settings) {}

  StageCall(const Space& space, const Lead& lead, const Settings& settings, const char* name = "a")
      : StageCall(space, shape_of(name, ViewRef<Space, const Given>(lead)), settings) {}

  Shape shape;
  Knobs knobs;
  bool divisible = true;

  Index order() const { return shape.check_square("a"), shape.n; }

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

  Stack<S> in(const char* name, const ViewRef<Space, const Given>& view, Extents each) const {
    return noted(name, view, each);
  }

  Stack<S> out(const char* name, const ViewRef<Space, Given>& view, Extents each) const {
    return noted(name, view, each);
  }

  /// Square, or not wanted.
  Stack<S> optional(const char* name, const ViewRef<Space, Given>& view, Index n) const {
    return view.size() == 0 ? Stack<S>{} : out(name, view, {n, n});
  }

  std::array<Stack<T>, 2> diagonals(const ViewRef<Space, T>& d, const ViewRef<Space, T>& e,
                                    Index n) const {
    return {noted("d", d, {n}), noted("e", e, {less(n)})};
  }

  /// Calls f(work, b) for each matrix, and returns what each call did. On a GPU, b is a chunk, and
  /// the room is measured.
  template <std::copy_constructible F>
  auto run([[maybe_unused]] Index room, [[maybe_unused]] Index side, const F& f) const {
    const Results<Lead> made(shape);
    if constexpr (experimental::simt::GpuSpace<Space>) {
      const Stack<Status> statuses{made.statuses.data(), 1};
      const auto job = [&](const auto& pipeline, Chunk chunk) {
        gpu::report<T>(pipeline, f(pipeline, chunk), statuses[chunk]);
      };
      gpu::Engine<Space> engine(space_);
      engine.reserve(shape.batch, engine.rehearse(knobs, job), settings_);
      engine.run(shape.batch, knobs, job);
      return made.finish(space_);
    } else {
      const Workers<Space, T> workers(space_, shape.batch, room, side);
      workers.run({shape.batch, side, std::min(shape.m, shape.n), 1, divisible}, knobs,
                  [&](const Work<T>& work, Index b, Index end) {
                    for (; b < end; ++b) made.statuses(b) = f(work, b);
                  });
      return made.finish(space_);
    }
  }

  /// A stage that solves for d and e. `vh` is one more view of vectors, or none.
  template <std::copyable Kernel, AnyView... Vh>
  static auto solve(const Space& space, const ViewRef<Space, T>& d,
                    const ViewRef<Space, const T>& e, const Lead& z, const Settings& settings,
                    Kernel kernel, const Vh&... vh) {
    constexpr bool single = heddle::detail::rank_of<Lead> == 2;
    const Index n = d.extent[d.rank - 1];
    StageCall call(space, Shape{single ? 1 : d.extent[0], n, n, single}, settings);
    if constexpr (sizeof...(vh) == 0) call.divisible = kernel != Kernels::steqr;
    call.shape.check("a matrix");
    const auto on = call.noted("d", d, {n}), off = call.noted("e", e, {less(n)});
    const auto x = call.optional(sizeof...(vh) ? "u" : "z", z, n);
    const Index room = Kernels::room_to_solve(n, x.data != nullptr, call.knobs);
    if constexpr (sizeof...(vh) == 0) {
      return call.run(
          room, n, [&](const auto& work, auto b) { return kernel(work, n, on[b], off[b], x[b]); });
    } else {
      const auto y = call.optional("vh", vh..., n);
      if (!y.data != !x.data) fail("u and vh must both be given, or both be empty");
      return call.run(room, n, [&](const auto& work, auto b) {
        return kernel(work, n, on[b], off[b], x[b], y[b]);
      });
    }
  }

 private:
  template <std::destructible U>
  Stack<EntryFor<std::remove_const_t<U>>> noted(const char* name, const ViewRef<Space, U>& view,
                                                Extents each) const {
    const auto stack = shape.stack(name, view, each);
    views_.add(name, view);
    return stack;
  }

  Space space_;
  const Settings& settings_;
  mutable Arguments<Space> views_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
