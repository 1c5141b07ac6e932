// BLAS inside your own kernel, in the convention of Kokkos Kernels. Each routine is written once,
// for a Team. A team's threads all call it with the same arguments, and need a barrier before they
// read what another has written. Nothing is checked.
#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/blas/arguments.hpp>
#include <heddle/blas/detail/element.hpp>

namespace heddle::blas {

/// Has x(i, j) and extent(r), as a Kokkos::View has.
template <class M>
concept Matrix = requires(const M& x) {
  x.extent(1);
  requires detail::Element<std::remove_cvref_t<decltype(x(0, 0))>>;
};

template <class V>
concept Vector = requires(const V& x) {
  x.extent(0);
  requires detail::Element<std::remove_cvref_t<decltype(x(0))>>;
};

namespace detail {

template <Matrix M>
using EntryOf = std::remove_cvref_t<decltype(std::declval<M>()(0, 0))>;

template <Vector V>
using ItemOf = std::remove_cvref_t<decltype(std::declval<V>()(0))>;

template <Op O, Matrix M>
HEDDLE_INLINE auto entry(const M& x, int i, int j) {
  return conj<conjugates(O)>(to_entry(transposes(O) ? x(j, i) : x(i, j)));
}

/// A vector as a matrix of one column.
template <Vector V>
struct AsColumn {
  const V& x;
  HEDDLE_INLINE int extent(int r) const { return r == 0 ? static_cast<int>(x.extent(0)) : 1; }
  HEDDLE_INLINE decltype(auto) operator()(int i, int) const { return x(i); }
};

/// A thread takes Rows x Columns entries of C at a time. Past an edge it repeats the last one.
template <Op OpA, Op OpB, int Rows, int Columns, Team T, Element E, Matrix A, Matrix B, Matrix C>
HEDDLE_INLINE void team_gemm(const T& team, const E& alpha, const A& a, const B& b, const E& beta,
                             const C& c) {
  const int m = static_cast<int>(c.extent(0)), n = static_cast<int>(c.extent(1));
  const int k = static_cast<int>(a.extent(transposes(OpA) ? 0 : 1));
  const int down = ceil_div(m, Rows), across = ceil_div(n, Columns);
  for (int tile = team.rank(); tile < down * across; tile += team.size()) {
    const int i = tile % down * Rows, j = tile / down * Columns;
    EntryFor<E> sum[Rows * Columns];
    HEDDLE_UNROLL
    for (int s = 0; s < Rows * Columns; ++s) sum[s] = EntryFor<E>(0);
    for (int l = 0; l < k; ++l) {
      HEDDLE_UNROLL
      for (int s = 0; s < Rows * Columns; ++s) {
        const int row = i + s % Rows, column = j + s / Rows;
        sum[s] = mul_add(entry<OpA>(a, row < m ? row : i, l),
                         entry<OpB>(b, l, column < n ? column : j), sum[s]);
      }
    }
    HEDDLE_UNROLL
    for (int s = 0; s < Rows * Columns; ++s) {
      const int row = i + s % Rows, column = j + s / Rows;
      if (row >= m || column >= n) continue;
      c(row, column) = from_entry<E>(scaled(to_entry(alpha), sum[s]) +
                                     scaled(to_entry(beta), to_entry<E>(c(row, column))));
    }
  }
}

/// A team routine on the calling thread alone.
template <std::default_initializable Routine>
struct Serial {
  template <std::copy_constructible... Arguments>
  HEDDLE_INLINE static auto invoke(const Arguments&... arguments) {
    return Routine::invoke(OneThread{}, arguments...);
  }
};

}  // namespace detail

/// C = alpha OpA(A) OpB(B) + beta C. What a zero alpha or beta multiplies does not reach the
/// result.
template <Op OpA = Op::none, Op OpB = Op::none>
struct TeamGemm {
  template <AnyTeam T, Matrix A, Matrix B, Matrix C>
  HEDDLE_INLINE static void invoke(const T& team, const detail::EntryOf<C>& alpha, const A& a,
                                   const B& b, const detail::EntryOf<C>& beta, const C& c) {
    constexpr int columns = std::same_as<T, OneThread> ? 4 : 2;
    detail::team_gemm<OpA, OpB, 2, columns>(detail::as_team(team), alpha, a, b, beta, c);
  }
};

/// y = alpha OpA(A) x + beta y
template <Op OpA = Op::none>
struct TeamGemv {
  template <AnyTeam T, Matrix A, Vector X, Vector Y>
  HEDDLE_INLINE static void invoke(const T& team, const detail::ItemOf<Y>& alpha, const A& a,
                                   const X& x, const detail::ItemOf<Y>& beta, const Y& y) {
    constexpr int rows = std::same_as<T, OneThread> ? 4 : 1;
    detail::team_gemm<OpA, Op::none, rows, 1>(detail::as_team(team), alpha, a,
                                              detail::AsColumn<X>{x}, beta, detail::AsColumn<Y>{y});
  }
};

/// Returns x^H y to every thread. Its last bits depend on the team's size.
struct TeamDot {
  template <AnyTeam T, Vector X, Vector Y>
  HEDDLE_INLINE static detail::ItemOf<X> invoke(const T& given, const X& x, const Y& y) {
    const auto& team = detail::as_team(given);
    detail::EntryFor<detail::ItemOf<X>> sum(0);
    for (int i = team.rank(); i < static_cast<int>(x.extent(0)); i += team.size()) {
      sum = detail::mul_add(detail::conj(detail::to_entry(x(i))), detail::to_entry(y(i)), sum);
    }
    return detail::from_entry<detail::ItemOf<X>>(detail::team_sum(team, sum));
  }
};

// The same on the calling thread alone, without the first argument.

template <Op OpA = Op::none, Op OpB = Op::none>
using SerialGemm = detail::Serial<TeamGemm<OpA, OpB>>;

template <Op OpA = Op::none>
using SerialGemv = detail::Serial<TeamGemv<OpA>>;

using SerialDot = detail::Serial<TeamDot>;

}  // namespace heddle::blas
