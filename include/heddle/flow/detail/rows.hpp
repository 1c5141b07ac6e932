// The fluxes through a row of faces, from cells that a CPU has prepared in its cache.
#pragma once

#include <utility>

#include <heddle/flow/detail/job.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// A row holds each of its values for up to `widest` cells, `pitch` apart. The margins take the
/// ghosts and the idle lanes of the last pack.
template <Lanes V>
struct Rows {
  using T = NumberOf<V>;

  static constexpr int lanes = simd::lanes_of<V>, widest = 64;
  static constexpr int margin = 64 / sizeof(T), pitch = widest + 3 * margin;
  /// A Cell's values come first. Only a central flux needs the other two.
  static constexpr int enthalpy_at = 11 * pitch, trouble_at = 12 * pitch;
  static constexpr int cell_row = 13 * pitch, face_row = face_values * pitch;
  static constexpr int most_reach = reach(max_order);
  static_assert(lanes <= margin, "Heddle: flow kernels take packs of up to 64 bytes");

  /// The rows n steps above the faces are at [most_reach + n].
  using Stencil = Values<const T*, 2 * most_reach>;

  template <Lanes U>
  HEDDLE_CPU_INLINE static void put(const Rules& rules, T* row, const State<U>& q) {
    const Cell<U> cell = cell_of(rules.gas, q);
    if (rules.central > 0) store(row + enthalpy_at, carried(rules.gas, cell).enthalpy);
    HEDDLE_UNROLL
    for (int v = 0; v < variables; ++v) store(row + v * pitch, cell.q[v]);
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) store(row + (5 + d) * pitch, cell.velocity[d]);
    store(row + 8 * pitch, cell.pressure), store(row + 9 * pitch, cell.sound);
    store(row + 10 * pitch, cell.root_density);
  }

  /// Turns cells and fluxes by the choice of their addresses, so one kernel serves all axes.
  struct Frame {
    std::ptrdiff_t x, y, z;

    explicit Frame(int axis)
        : x(axis * pitch), y(after(axis, 1) * pitch), z(after(axis, 2) * pitch) {}

    HEDDLE_INLINE Cell<V> cell(const T* row) const {
      const auto at = [row](std::ptrdiff_t offset)
                          HEDDLE_LAMBDA_INLINE { return load<V>(row + offset); };
      return {{at(0), at(pitch + x), at(pitch + y), at(pitch + z), at(4 * pitch)},
              {at(5 * pitch + x), at(5 * pitch + y), at(5 * pitch + z)},
              at(8 * pitch),
              at(9 * pitch),
              at(10 * pitch)};
    }

    HEDDLE_INLINE Carried<V> carried(const T* row) const {
      const Cell<V> all = cell(row);
      return {all.q[0], all.velocity, all.pressure, load<V>(row + enthalpy_at)};
    }

    HEDDLE_INLINE Values<T*, variables> places(T* row) const {
      return {row, row + pitch + x, row + pitch + y, row + pitch + z, row + 4 * pitch};
    }
  };

  /// beside[d] has the rows below and above `row` along axis d.
  static void sense_row(T* row, const Triple<Values<const T*, 2>>& beside, int count,
                        const Triple<T>& stretch, double threshold) {
    const Frame frame(0);
    const Triple<V> by{V(stretch[0]), V(stretch[1]), V(stretch[2])};
    for (int i = 0; i < count; i += lanes) {
      const auto cells = [&](int d, int way)
                             HEDDLE_LAMBDA_INLINE { return frame.carried(beside[d][way > 0] + i); };
      store(row + trouble_at + i,
            trouble(frame.carried(row + i), frame.cell(row + i).sound, cells, by, threshold));
    }
  }

  /// Takes the smooth faces among those that wait for the scheme's order, which all do unless their
  /// orders are `preset`. Returns whether others are left.
  template <int Order>
  static bool central_row(const Rules& rules, const Stencil& given, int axis, int count,
                          bool preset, T* faces) {
    const Stencil stencil = given;
    const Frame frame(axis);
    const double threshold = rules.shock_threshold;
    const V full = V(T(rules.order)), lane = simd::from_lanes<V>([](int n) { return T(n); });
    V left = V(0);
    for (int i = 0; i < count; i += lanes) {
      const auto cells = [&](int n) HEDDLE_LAMBDA_INLINE {
        return frame.carried(stencil[most_reach + n] + i);
      };
      const V rough = face_trouble(cells, load<V>(stencil[most_reach - 1] + trouble_at + i),
                                   load<V>(stencil[most_reach] + trouble_at + i), threshold);
      T* const orders = faces + variables * pitch + i;
      const V first = preset ? load<V>(orders) : select(lane < V(T(count - i)), full, V(0));
      const V order = select(rough > V(0), first, select(first == full, V(-Order), first));
      store(orders, order);
      left = simd::max(left, order);
      if (!simd::any(order < V(0))) continue;
      const State<V> flux = central<Order, V>(cells);
      const Values<T*, variables> to = frame.places(faces + i);
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v) store(to[v], flux[v]);
    }
    return simd::any(left > V(0));
  }

  /// If the orders are `mixed`, it takes only the faces that are waiting for this one.
  template <int Order>
  static void convect_row(const Rules& rules, const Stencil& stencil, int axis, int count,
                          bool mixed, T* faces) {
    const Gas gas = rules.gas;
    const Watch watch = rules.watch_at(Order);
    const Weights weights = rules.weights;
    const Frame frame(axis);
    for (int i = 0; i < count; i += lanes) {
      T* const order = faces + variables * pitch + i;
      if (mixed && !simd::any(load<V>(order) == V(Order))) continue;
      const auto cells = [&](int n) HEDDLE_LAMBDA_INLINE {
        return frame.cell(stencil[most_reach + n] + i);
      };
      FaceFlux<V> found = convect<Order, V>(gas, cells, watch, weights);
      const Values<T*, variables> to = frame.places(faces + i);
      V next = V(Order);
      if (mixed) {
        const auto mine = load<V>(order) == next;
        next = select(mine, select(found.excess > V(0), V(T(rules.next[Order])), next),
                      load<V>(order));
        HEDDLE_UNROLL
        for (int v = 0; v < variables; ++v)
          found.flux[v] = select(mine, found.flux[v], load<V>(to[v]));
      }
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v) store(to[v], found.flux[v]);
      store(order, next);
    }
  }

  /// In a loop of its own, where it costs a third of what it would at the end of the one above.
  static void limit_row(const Rules& rules, const Stencil& stencil, int axis, int count, T* faces) {
    const Gas gas = rules.gas;
    const bool hybrid = rules.central > 0;
    const Frame frame(axis);
    const T *const low = stencil[most_reach - 1], *const high = stencil[most_reach];
    for (int i = 0; i < count; i += lanes) {
      const auto upwind = load<V>(faces + variables * pitch + i) > V(0);
      if (hybrid && !simd::any(upwind)) continue;
      const Values<T*, variables> to = frame.places(faces + i);
      State<V> flux;
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v) flux[v] = load<V>(to[v]);
      const State<V> limited = limit(gas, frame.cell(low + i), frame.cell(high + i), flux);
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v)
        store(to[v], hybrid ? select(upwind, limited[v], flux[v]) : limited[v]);
    }
  }

  using ConvectRow = void (*)(const Rules&, const Stencil&, int, int, bool, T*);

  /// By order, from 1.
  template <int... Below>
  static const ConvectRow* convect_rows(std::integer_sequence<int, Below...>) {
    static constexpr ConvectRow table[] = {&convect_row<Below + 1>...};
    return table;
  }

  /// For the rows below and above the faces: that row, its neighbours below and above along the
  /// turned y, and those along the turned z.
  using Cross = Values<Values<const T*, 5>, 2>;

  static void diffuse_row(const Gas& given, const Cross& cross, int axis, int count,
                          const Triple<T>& inverse_spacing, T* faces) {
    const Gas gas = given;
    const Frame frame(axis);
    const Triple<T> h = turned(inverse_spacing, axis);
    for (int i = 0; i < count; i += lanes) {
      const auto cells = [&](int x, int y, int z) HEDDLE_LAMBDA_INLINE {
        return frame.cell(cross[x + 1][y != 0 ? 1 + (y > 0) : z != 0 ? 3 + (z > 0) : 0] + i);
      };
      const State<V> flux = diffuse(gas, cells, Triple<V>{V(h[0]), V(h[1]), V(h[2])});
      const Values<T*, variables> to = frame.places(faces + i);
      HEDDLE_UNROLL
      for (int v = 1; v < variables; ++v) store(to[v], load<V>(to[v]) + flux[v]);
    }
  }
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
