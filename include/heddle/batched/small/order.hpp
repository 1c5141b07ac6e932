#pragma once

#include <heddle/batched/small/common.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// places[j] is where values[j] goes when they are sorted upwards, or downwards. Nothing is moved,
/// since the lanes differ. The values must not be NaN.
template <bool Up, int N, Team T, Lanes V>
HEDDLE_INLINE void find_places(const T& team, int n, const V* values, V* places) {
  share<N>(team, 0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
    const V x = values[j];
    V before(0), after(0);
    repeat<N>(0, j, [&](int i) HEDDLE_LAMBDA_INLINE {
      before += select(Up ? values[i] <= x : values[i] >= x, V(1), V(0));
    });
    repeat<N>(j + 1, n, [&](int i) HEDDLE_LAMBDA_INLINE {
      after += select(Up ? values[i] < x : values[i] > x, V(1), V(0));
    });
    places[j] = before + after;
  });
  team.barrier();
}

/// The sign of that permutation.
template <int N, Lanes V>
HEDDLE_INLINE V parity(int n, const V* places) {
  V sign(1);
  repeat<N>(0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
    repeat<N>(0, j, [&](int i) HEDDLE_LAMBDA_INLINE {
      sign = select(places[i] > places[j], -sign, sign);
    });
  });
  return sign;
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
