// The arguments of a routine inside a kernel: views or arrays, of numbers or packs.
#pragma once

#include <type_traits>

#include <heddle/batched/small/scaling.hpp>

namespace heddle::batched {

/// What a routine returns for packs: the Status of each lane.
template <int Count>
struct LaneStatuses {
  Status lanes[Count];

  HEDDLE_INLINE Status operator[](int lane) const { return lanes[lane]; }

  /// Whether every lane has it.
  HEDDLE_INLINE bool operator==(Status status) const {
    bool all = true;
    for (const Status each : lanes) all = all && each == status;
    return all;
  }
};

namespace detail::inline HEDDLE_BUILD {

template <class X>
concept Array = std::is_bounded_array_v<std::remove_reference_t<X>>;

template <class X>
concept Operand = Array<X> || requires(const X& x) { x.extent(0); };

template <Operand X>
HEDDLE_INLINE auto& at(X& x, int i) {
  if constexpr (Array<X>) {
    return x[i];
  } else {
    return x(i);
  }
}

template <Operand X>
HEDDLE_INLINE auto& at(X& x, int i, int j) {
  if constexpr (Array<X>) {
    return x[i][j];
  } else {
    return x(i, j);
  }
}

template <Operand X>
using EntryIn = EntryFor<std::remove_cvref_t<decltype(at(std::declval<X&>(), 0, 0))>>;

/// 0 unless it is part of the type.
template <Operand X>
HEDDLE_INLINE constexpr int fixed_extent(int r) {
  using Plain = std::remove_cvref_t<X>;
  if constexpr (Array<X>) {
    return static_cast<int>(r == 0 ? std::extent_v<Plain, 0> : std::extent_v<Plain, 1>);
  } else if constexpr (requires { Plain::traits::rank_dynamic; }) {
    return r < static_cast<int>(Plain::traits::rank_dynamic)
               ? 0
               : static_cast<int>(Plain::static_extent(r));
  } else {
    return 0;
  }
}

template <int R, Operand X>
HEDDLE_INLINE int extent_of([[maybe_unused]] X& x) {
  if constexpr (constexpr int fixed = fixed_extent<X>(R); fixed > 0) {
    return fixed;
  } else {
    return static_cast<int>(x.extent(R));
  }
}

template <class X>
concept VectorOperand =
    std::rank_v<std::remove_cvref_t<X>> == 1 || std::remove_cvref_t<X>::traits::rank == 1;

/// A vector is one column. 0 unless it is part of the type.
template <Operand X>
HEDDLE_INLINE constexpr int fixed_columns() {
  return VectorOperand<X> ? 1 : fixed_extent<X>(1);
}

template <Operand X>
HEDDLE_INLINE int columns_of([[maybe_unused]] X& x) {
  if constexpr (VectorOperand<X>) {
    return 1;
  } else {
    return extent_of<1>(x);
  }
}

template <Operand X>
HEDDLE_INLINE auto& entry_at(X& x, int i, [[maybe_unused]] int j) {
  if constexpr (VectorOperand<X>) {
    return at(x, i);
  } else {
    return at(x, i, j);
  }
}

template <bool Transposed, Operand X>
HEDDLE_INLINE EntryIn<X> get(X& x, int i, int j) {
  return to_entry(Transposed ? at(x, j, i) : at(x, i, j));
}

template <std::copyable To>
HEDDLE_INLINE void put(To& to, const EntryFor<To>& x) {
  to = from_entry<To>(x);
}

/// Moves column j of m x n entries, or its conjugate, to column places[j] of target(i, j). With a
/// known size it only selects, so that all stays in registers.
template <int N, bool Conjugate = false, Team T, Entry E, std::invocable<int, int> Target>
HEDDLE_INLINE void put_sorted(const T& team, int m, int n, const RealOf<E>* places, Strided<E> from,
                              const Target& target) {
  using V = RealOf<E>;
  if constexpr (N == 0 && lanes_of<V> > 1) {  // by rows, so that no two threads write to one pack
    share(team, 0, m, [&](int i) HEDDLE_LAMBDA_INLINE {
      for (int j = 0; j < n; ++j) {
        for (int l = 0; l < lanes_of<V>; ++l)
          simd::set_lane(target(i, static_cast<int>(places[j][l])), l, from(i, j)[l]);
      }
    });
  } else {
    share<N>(team, 0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
      repeat<N>(0, m, [&](int i) HEDDLE_LAMBDA_INLINE {
        if constexpr (N > 0) {
          E x = from(i, 0);
          repeat<N>(1, N, [&](int k) HEDDLE_LAMBDA_INLINE {
            x = select(places[k] == V(static_cast<float>(j)), from(i, k), x);
          });
          put(target(i, j), conj<Conjugate>(x));
        } else {
          put(target(i, static_cast<int>(lane(places[j], 0))), conj<Conjugate>(from(i, j)));
        }
      });
    });
  }
}

template <Lanes V>
HEDDLE_INLINE auto to_status(const Faults<V>& faults) {
  if constexpr (Real<V>) {
    return faults.at(0);
  } else {
    LaneStatuses<V::size> each{};
    for (int l = 0; l < V::size; ++l) each.lanes[l] = faults.at(l);
    return each;
  }
}

}  // namespace detail::inline HEDDLE_BUILD
}  // namespace heddle::batched
