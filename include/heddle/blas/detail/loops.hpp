// The loops inside a kernel, which serve any team, and sizes that are known or not.
#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/blas/detail/entry.hpp>
#include <heddle/blas/team.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD {

HEDDLE_BEGIN_CALLBACKS
/// Calls f(i) for first <= i < end. Where the size N is known, so are the bounds, and it unrolls.
template <int N, std::invocable<int> F>
HEDDLE_INLINE void repeat(int first, int end, const F& f) {
  if constexpr (N > 0) {
    HEDDLE_UNROLL
    for (int i = 0; i < N; ++i) {
      if (i >= first && i < end) f(i);
    }
  } else {
    for (int i = first; i < end; ++i) f(i);
  }
}

/// The same, with each thread of the team taking some.
template <int N = 0, Team T, std::invocable<int> F>
HEDDLE_INLINE void share(const T& team, int first, int end, const F& f) {
  if constexpr (std::same_as<T, OneThread>) {
    repeat<N>(first, end, f);
  } else {
    for (int i = first + team.rank(); i < end; i += team.size()) f(i);
  }
}

template <int N>
using Count = std::integral_constant<int, N>;

/// Calls f(Count<C>{}, i) on blocks of C items from i on. A lone thread takes as many as its
/// registers hold of E, so that they share their loads. Where N bounds the count, it unrolls
/// instead.
template <Entry E, int Vectors = 4, int N = 0, Team T, std::invocable<Count<1>, int> F>
HEDDLE_INLINE void share_blocks(const T& team, int count, const F& f) {
  if constexpr (N > 0) {
    share<N>(team, 0, count, [&](int i) HEDDLE_LAMBDA_INLINE { f(Count<1>{}, i); });
  } else if constexpr (std::same_as<T, OneThread>) {
    int i = 0;
    if constexpr (Vectors > 4) {
      for (; i + Vectors <= count; i += Vectors) f(Count<Vectors>{}, i);
    }
    constexpr int most = 4 / parts<E>;
    for (; i + most <= count; i += most) f(Count<most>{}, i);
    if constexpr (most > 2 && lanes_of<RealOf<E>> > 1) {
      if (count - i > 1) f(Count<2>{}, i);
      i += (count - i) / 2 * 2;
    }
    for (; i < count; ++i) f(Count<1>{}, i);
  } else {
    for (int i = team.rank(); i < count; i += team.size()) f(Count<1>{}, i);
  }
}
HEDDLE_END_CALLBACKS

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD
