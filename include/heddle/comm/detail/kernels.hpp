#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include <heddle/comm/communicator.hpp>
#include <heddle/comm/detail/groups.hpp>
#include <heddle/core/kokkos.hpp>
#include <heddle/simd/scalar.hpp>

namespace heddle::comm::detail {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::is_const_v<T> && !std::same_as<T, bool>;

template <Op Which, Number T>
struct Reducer {
  using Value = T;
  using Limits = std::numeric_limits<T>;
  static constexpr T highest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T lowest = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
  static constexpr T identity = Which == Op::add   ? T(0)
                                : Which == Op::mul ? T(1)
                                : Which == Op::min ? highest
                                                   : lowest;

  /// A NaN on either side gives NaN.
  KOKKOS_INLINE_FUNCTION static T combine(T a, T b) {
    if constexpr (Which == Op::add) return static_cast<T>(a + b);
    if constexpr (Which == Op::mul) return static_cast<T>(a * b);
    if constexpr (std::is_floating_point_v<T>) {
      if (b != b) return b;  // NOLINT(misc-redundant-expression)
    }
    return (Which == Op::min ? b < a : b > a) ? b : a;
  }
};

template <class R>
concept AnyReducer = Number<typename R::Value>;

/// Up to this many separate arrays go through in one pass.
inline constexpr int max_arrays = 16;

/// Arrays with evenly spaced components in each.
template <Number T>
struct Components {
  T* array[max_arrays] = {};
  int arrays = 1;
  int per_array = 1;
  std::int64_t component_stride = 0;
  std::int64_t point_stride = 1;

  KOKKOS_FUNCTION int size() const { return arrays * per_array; }

  /// Calls f(component's data, component's number).
  template <class F>
  KOKKOS_FUNCTION void for_each(const F& f) const {
    for (int a = 0; a < arrays; ++a) {
      for (int c = 0; c < per_array; ++c) f(array[a] + c * component_stride, a * per_array + c);
    }
  }
};

/// A GroupList as kernels see it.
struct GroupRows {
  const Local* start;
  const Local* points;
  const unsigned char* negative;

  /// The contributing copies combined in ascending order. Negative ones contribute if `transpose`.
  template <AnyReducer R, Number T>
  KOKKOS_FUNCTION T gather(Local group, const T* u, std::int64_t stride, bool transpose) const {
    T total = R::identity;
    for (Local n = start[group]; n < start[group + 1]; ++n) {
      if (transpose || !negative[n]) total = R::combine(total, u[points[n] * stride]);
    }
    return total;
  }

  template <Number T>
  KOKKOS_FUNCTION void scatter(Local group, T total, T* u, std::int64_t stride,
                               bool transpose) const {
    for (Local n = start[group]; n < start[group + 1]; ++n) {
      if (!transpose || !negative[n]) u[points[n] * stride] = total;
    }
  }
};

/// A TupleList as kernels see it. A group's last point is far ahead in the field, where the
/// hardware does not expect it, so a CPU prefetches that of a later group.
template <int N>
struct TupleRows {
  const Local* tuples;
  const Local* runs;

  template <AnyReducer R, int Step, Number T>
  KOKKOS_INLINE_FUNCTION void combine(std::int64_t first, std::int64_t end, T* u,
                                      std::int64_t stride) const {
    for (std::int64_t group = first; group < end; group += Step) {
      const Local* tuple = tuples + N * group;
      simd::prefetch(u + tuple[N - 1 + look_ahead] * stride);
      T* copy[N];
      HEDDLE_UNROLL
      for (int n = 0; n < N; ++n) copy[n] = u + tuple[n] * stride;
      T total = *copy[0];
      HEDDLE_UNROLL
      for (int n = 1; n < N; ++n) total = R::combine(total, *copy[n]);
      HEDDLE_UNROLL
      for (int n = 0; n < N; ++n) *copy[n] = total;
    }
  }

  /// A run's two halves may overlap, so both are read before either is written.
  template <AnyReducer R, Number T>
  KOKKOS_INLINE_FUNCTION void combine_runs(std::int64_t first, std::int64_t end, T* u,
                                           std::int64_t stride) const {
    for (std::int64_t at = first; at < end; ++at) {
      Local run[N + 1];
      HEDDLE_UNROLL
      for (int n = 0; n <= N; ++n) run[n] = runs[(N + 1) * at + n];
      simd::prefetch(u + runs[(N + 1) * (at + 24) + N - 1] * stride);
      const auto half = [&](int n, int h) { return u + (run[n] + h * run[N]) * stride; };
      T total[2][run_width];
      HEDDLE_UNROLL
      for (int n = 0; n < 2 * N; ++n) {
        const T* const from = half(n / 2, n % 2);
        HEDDLE_UNROLL
        for (int l = 0; l < run_width; ++l)
          total[n % 2][l] =
              n < 2 ? from[l * stride] : R::combine(total[n % 2][l], from[l * stride]);
      }
      HEDDLE_UNROLL
      for (int n = 0; n < 2 * N; ++n) {
        T* const to = half(n / 2, n % 2);
        HEDDLE_UNROLL
        for (int l = 0; l < run_width; ++l) to[l * stride] = total[n % 2][l];
      }
    }
  }
};

/// `Threads` threads share a block's groups, so that on a GPU they read neighbouring entries.
template <AnyReducer R, simd::InstructionSet Isa, int Threads>
struct CombineLocal {
  using T = typename R::Value;
  Components<T> fields;
  const BlockStart* blocks;
  TupleRows<2> pairs;
  TupleRows<4> quads;
  GroupRows plain, signs;
  bool transpose;

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    const BlockStart from = blocks[thread / Threads];
    const BlockStart to = blocks[thread / Threads + 1];
    const std::int64_t stride = fields.point_stride;
    // The few longer groups go to the last threads, which have the fewest pairs.
    const std::int64_t early = thread % Threads;
    const std::int64_t late = Threads - 1 - early;
    fields.for_each([&](T* u, int) {
      const auto combine_tuples = [&](std::int64_t step) HEDDLE_LAMBDA_INLINE {
        if constexpr (Threads == 1) {
          pairs.combine_runs<R>(from.pairs.runs, to.pairs.runs, u, step);
          quads.combine_runs<R>(from.quads.runs, to.quads.runs, u, step);
        }
        pairs.combine<R, Threads>(from.pairs.tuples + early, to.pairs.tuples, u, step);
        quads.combine<R, Threads>(from.quads.tuples + late, to.quads.tuples, u, step);
      };
      // Sums of contiguous fields get loops of their own, in which the compiler uses vectors.
      constexpr bool common = Threads == 1 && Real<T> && std::same_as<R, Reducer<Op::add, T>>;
      common&& stride == 1 ? combine_tuples(1) : combine_tuples(stride);
      for (std::int64_t group = from.plain + late; group < to.plain; group += Threads) {
        const Local* first = plain.points + plain.start[group];
        const Local* end = plain.points + plain.start[group + 1];
        T total = u[*first * stride];
        for (const Local* p = first + 1; p != end; ++p) total = R::combine(total, u[*p * stride]);
        for (const Local* p = first; p != end; ++p) u[*p * stride] = total;
      }
      for (std::int64_t n = from.signs + early; n < to.signs; n += Threads) {
        const auto group = static_cast<Local>(n);
        signs.scatter(group, signs.gather<R>(group, u, stride, transpose), u, stride, transpose);
      }
    });
  }
};

/// SharedGroups as kernels see it. An index of a launch takes `Run` entries from `first` on.
template <int Run>
struct SharedRows {
  GroupRows groups, slots;
  const Local *group_of, *lone;
  std::int64_t slot_count, slots_below;
  std::int64_t first, end;

  std::int64_t runs() const { return (end - first + Run - 1) / Run; }
  KOKKOS_FUNCTION std::int64_t begin_of(std::int64_t run) const { return first + run * Run; }
  KOKKOS_FUNCTION std::int64_t end_of(std::int64_t run) const {
    return begin_of(run + 1) < end ? begin_of(run + 1) : end;
  }
};

/// Fills the send buffer with this rank's parts.
template <AnyReducer R, simd::InstructionSet Isa, int Run>
struct PackShared {
  using T = typename R::Value;
  Components<T> fields;
  SharedRows<Run> rows;
  bool transpose;
  T* buffer;  // [slot][component]

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    const std::int64_t stride = fields.point_stride, width = fields.size(), end = rows.end_of(run);
    fields.for_each([&](const T* u, int component) {
      T* const to = buffer + component;
      for (std::int64_t slot = rows.begin_of(run); slot < end; ++slot) {
        const Local point = rows.lone[slot];
        to[slot * width] = point != none ? R::combine(R::identity, u[point * stride])
                                         : rows.groups.template gather<R>(rows.group_of[slot], u,
                                                                          stride, transpose);
      }
    });
  }
};

/// Combines all ranks' parts in rank order. A group with one slot is done at that slot, so that it
/// need not wait for other peers.
template <AnyReducer R, simd::InstructionSet Isa, int Run>
struct UnpackShared {
  using T = typename R::Value;
  Components<T> fields;
  SharedRows<Run> rows;
  bool transpose;
  const T* buffer;

  KOKKOS_FUNCTION void operator()(std::int64_t run) const {
    const std::int64_t stride = fields.point_stride, width = fields.size(), end = rows.end_of(run);
    fields.for_each([&](T* u, int component) {
      const T* const from = buffer + component;
      for (std::int64_t at = rows.begin_of(run); at < end; ++at) {
        const Local point = at < rows.slot_count ? rows.lone[at] : none;
        if (point == none) {
          combine_group(at, u, from);
          continue;
        }
        const T own = R::combine(R::identity, u[point * stride]), other = from[at * width];
        u[point * stride] = at < rows.slots_below ? R::combine(other, own) : R::combine(own, other);
      }
    });
  }

  KOKKOS_FUNCTION void combine_group(std::int64_t at, T* u, const T* from) const {
    const Local group = rows.group_of[at];
    const Local first = rows.slots.start[group], end = rows.slots.start[group + 1];
    if (at < rows.slot_count && end - first > 2) return;
    const T own = rows.groups.template gather<R>(group, u, fields.point_stride, transpose);
    T total = R::identity;
    for (Local n = first; n < end; ++n) {
      const std::int64_t slot = rows.slots.points[n];
      total = R::combine(total, slot == none ? own : from[slot * fields.size()]);
    }
    rows.groups.scatter(group, total, u, fields.point_stride, transpose);
  }
};

}  // namespace heddle::comm::detail
