// The linear solvers inside your own kernel. Operands are as in in_kernel.hpp, and b and x may be
// vectors too. With packs, pivots and ranks are packs as well. Only the results are written.
//
// The last argument is contiguous workspace of `workspace<Scalar>(m, n, columns)` real numbers or
// packs, for an m x n matrix and so many right-hand sides. Where the extents are part of the types,
// the serial routines do without it. A team's threads all call a routine with the same arguments,
// and it ends with a barrier.
#pragma once

#include <concepts>

#include <heddle/batched/detail/operands.hpp>
#include <heddle/batched/small/least_squares.hpp>
#include <heddle/batched/small/linear.hpp>
#include <heddle/blas/teams.hpp>

namespace heddle::batched {
namespace detail::inline HEDDLE_BUILD {

/// Copies a part of an operand, or of its transpose, to its slot.
template <int N, bool Transposed = false, Team T, Operand X, Entry E>
HEDDLE_INLINE void copy_in(const T& team, X& x, Strided<E> slot, Diagonals part = {}) {
  const int m = extent_of<0>(x), n = columns_of(x);
  each_entry<N>(team, Transposed ? n : m, Transposed ? m : n, part,
                [&](int i, int j) HEDDLE_LAMBDA_INLINE {
                  const auto& given = Transposed ? entry_at(x, j, i) : entry_at(x, i, j);
                  if constexpr (std::is_integral_v<std::remove_cvref_t<decltype(given)>>) {
                    slot(i, j) = static_cast<E>(given);
                  } else {
                    slot(i, j) = to_entry(given);
                  }
                });
}

template <std::copyable To, Entry E>
HEDDLE_INLINE void assign(To& to, const E& x) {
  if constexpr (std::is_integral_v<To>) {
    to = static_cast<To>(x);
  } else {
    put(to, x);
  }
}

template <int N, Team T, Entry E, Operand X>
HEDDLE_INLINE void copy_out(const T& team, Strided<E> slot, X& x) {
  each_entry<N>(team, extent_of<0>(x), columns_of(x), {},
                [&](int i, int j) HEDDLE_LAMBDA_INLINE { assign(entry_at(x, i, j), slot(i, j)); });
}

/// What a routine does, with the arguments that follow `a`.
enum class Routine {
  solve,         ///< b, which becomes x
  solve_again,   ///< the pivots of an LU; b, which becomes x
  factor,        ///< `a` becomes its factors; the pivots of an LU
  invert,        ///< x; the rank of a pseudoinverse
  determinant,   ///< the determinant; or its sign and its logarithm
  qr,            ///< q and r
  least_squares  ///< b, x and the rank
};

template <int I, std::destructible First, std::destructible... More>
HEDDLE_INLINE auto& nth(First& first, More&... more) {
  if constexpr (I == 0) {
    return first;
  } else {
    return nth<I - 1>(more...);
  }
}

/// `Count` arguments follow `a`. A triangle is read as `Read`, `Use` and `Unit` say.
template <Method M, Routine R, int Count, Triangle Read = Triangle::lower, Op Use = Op::none,
          bool Unit = false>
struct TeamLinear {
  template <std::copyable Scalar>
  HEDDLE_INLINE static constexpr int workspace(int m, int n, int columns = 0) {
    const int own = R == Routine::invert ? lesser(m, n) : R == Routine::qr ? m : columns;
    return static_cast<int>(Slots<M, EntryFor<Scalar>>::size(m, n, own));
  }

  template <blas::AnyTeam T, Operand A, std::destructible... More>
    requires(sizeof...(More) == Count + 1)
  HEDDLE_INLINE static auto invoke(const T& team, A&& a, More&&... more) {
    return solve<0>(as_team(team), &at(nth<Count>(more...), 0), a, more...);
  }

  /// The same on the calling thread alone.
  struct Serial {
    template <std::copyable Scalar>
    HEDDLE_INLINE static constexpr int workspace(int m, int n, int columns = 0) {
      return TeamLinear::template workspace<Scalar>(m, n, columns);
    }

    template <Operand A, std::destructible... More>
      requires(sizeof...(More) == Count || sizeof...(More) == Count + 1)
    HEDDLE_INLINE static auto invoke(A&& a, More&&... more) {
      if constexpr (sizeof...(More) > Count) {
        return TeamLinear::invoke(OneThread{}, a, more...);
      } else {
        constexpr int m = fixed_extent<A>(0), n = fixed_extent<A>(1);
        constexpr int columns = fixed_columns<decltype(nth<has_b ? b_at + 1 : 0>(a, more...))>();
        static_assert(m > 0 && n > 0 && columns > 0,
                      "Heddle: without workspace, the extents must be part of the matrix's type");
        using Scalar = std::remove_cvref_t<decltype(at(a, 0, 0))>;
        constexpr bool unrolls =
            m == n && n <= 8 && (!has_b || columns <= n) && !Slots<M, EntryIn<A>>::by_columns;
        RealOf<EntryIn<A>> work[workspace<Scalar>(m, n, has_b ? columns : 0)] = {};
        return solve<unrolls ? n : 0>(OneThread{}, work, a, more...);
      }
    }
  };

 private:
  static constexpr bool has_b =
      R == Routine::solve || R == Routine::solve_again || R == Routine::least_squares;
  static constexpr int b_at = R == Routine::solve_again ? Count - 1 : 0;
  static constexpr bool upper = Read == Triangle::upper;
  static constexpr bool turns = M == Method::triangular ? transposes(Use) : upper;

  template <int N, Team T, Lanes V, Operand A, std::destructible... More>
  HEDDLE_INLINE static auto solve(const T& team, V* work, A& a, More&... more) {
    using enum LinearJob::Determinant;
    const int m = extent_of<0>(a), n = extent_of<1>(a);
    const bool tall_inverse = R == Routine::invert && m > n;
    LinearJob job{.m = tall_inverse ? n : m,
                  .n = tall_inverse ? m : n,
                  .columns = R == Routine::invert ? lesser(m, n) : 0,
                  .factor_rows = R == Routine::factor ? m : 0,
                  .factored = R == Routine::solve_again,
                  .identity = R == Routine::invert || R == Routine::qr,
                  .clears = true,
                  .conjugate_a = M == Method::triangular ? conjugates(Use) : upper,
                  .upper = M == Method::triangular && upper != turns,
                  .unit = Unit,
                  .determinant = R != Routine::determinant ? none
                                 : Count == 1              ? value
                                                           : logarithm};
    if constexpr (has_b || R == Routine::qr) job.columns = columns_of(nth<b_at>(more...));
    if constexpr (R == Routine::qr) job.factor_rows = extent_of<0>(nth<1>(more...));
    const Slots<M, EntryIn<A>, N> slots{job, work};

    copy_in<N, turns>(team, a, tall_inverse ? slots.a().transposed() : slots.a(), job.part(M));
    if constexpr (has_b) copy_in<N>(team, nth<b_at>(more...), slots.x());
    if constexpr (R == Routine::solve_again && Count == 2)
      copy_in<N>(team, nth<0>(more...), slots.integers());
    const Faults<V> faults = run(team, slots);

    if constexpr (R == Routine::factor) {
      copy_out<N>(team, slots.a(), a);
      if constexpr (Count == 1) copy_out<N>(team, slots.integers(), nth<0>(more...));
    } else if constexpr (R == Routine::determinant) {
      assign(nth<0>(more...), slots.scalars()(0, 0));
      if constexpr (Count == 2) assign(nth<1>(more...), slots.logarithm()(0, 0));
    } else {
      constexpr int x_at = R == Routine::least_squares ? 1 : b_at;
      copy_out<N>(team, tall_inverse ? slots.x().transposed() : slots.x(), nth<x_at>(more...));
      if constexpr (R == Routine::qr) copy_out<N>(team, slots.a(), nth<1>(more...));
      if constexpr (M == Method::least_squares)
        assign(nth<Count - 1>(more...), slots.integers()(0, 0));
    }
    team.barrier();
    return to_status(faults);
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

// A determinant, a sign, a logarithm and a rank are variables, of which each thread has its own.

/// invoke(team, a, b, work): b becomes A^-1 B.
using TeamGesv = detail::TeamLinear<detail::Method::lu, detail::Routine::solve, 1>;

/// The same for a positive definite A.
template <Triangle Read = Triangle::lower>
using TeamPosv = detail::TeamLinear<detail::Method::cholesky, detail::Routine::solve, 1, Read>;

/// invoke(team, a, pivots, work): `a` becomes its LU factors.
using TeamGetrf = detail::TeamLinear<detail::Method::lu, detail::Routine::factor, 1>;

/// invoke(team, lu, pivots, b, work)
using TeamGetrs = detail::TeamLinear<detail::Method::lu, detail::Routine::solve_again, 2>;

/// invoke(team, a, work): `a` becomes L, with zeros above its diagonal.
template <Triangle Read = Triangle::lower>
using TeamPotrf = detail::TeamLinear<detail::Method::cholesky, detail::Routine::factor, 0, Read>;

/// invoke(team, l, b, work)
using TeamPotrs = detail::TeamLinear<detail::Method::cholesky, detail::Routine::solve_again, 1>;

/// invoke(team, a, x, work), where x may be `a`.
using TeamInverse = detail::TeamLinear<detail::Method::lu, detail::Routine::invert, 1>;

/// invoke(team, a, det, work)
using TeamDet = detail::TeamLinear<detail::Method::lu, detail::Routine::determinant, 1>;

/// invoke(team, a, sign, logabsdet, work)
using TeamSlogdet = detail::TeamLinear<detail::Method::lu, detail::Routine::determinant, 2>;

/// invoke(team, a, q, r, work), with thin or full factors as their extents say.
using TeamQr = detail::TeamLinear<detail::Method::qr, detail::Routine::qr, 2>;

/// invoke(team, a, b, x, rank, work)
using TeamLstsq =
    detail::TeamLinear<detail::Method::least_squares, detail::Routine::least_squares, 3>;

/// invoke(team, a, x, rank, work)
using TeamPinv = detail::TeamLinear<detail::Method::least_squares, detail::Routine::invert, 2>;

/// invoke(team, a, b, work): b becomes Use(A)^-1 B, for a triangle of A.
template <Triangle Read = Triangle::lower, Op Use = Op::none, bool UnitDiagonal = false>
using TeamTrsm = detail::TeamLinear<detail::Method::triangular, detail::Routine::solve_again, 1,
                                    Read, Use, UnitDiagonal>;

// The same on the calling thread alone, without the first argument.
using SerialGesv = TeamGesv::Serial;
template <Triangle Read = Triangle::lower>
using SerialPosv = typename TeamPosv<Read>::Serial;
using SerialGetrf = TeamGetrf::Serial;
using SerialGetrs = TeamGetrs::Serial;
template <Triangle Read = Triangle::lower>
using SerialPotrf = typename TeamPotrf<Read>::Serial;
using SerialPotrs = TeamPotrs::Serial;
using SerialInverse = TeamInverse::Serial;
using SerialDet = TeamDet::Serial;
using SerialSlogdet = TeamSlogdet::Serial;
using SerialQr = TeamQr::Serial;
using SerialLstsq = TeamLstsq::Serial;
using SerialPinv = TeamPinv::Serial;
template <Triangle Read = Triangle::lower, Op Use = Op::none, bool UnitDiagonal = false>
using SerialTrsm = typename TeamTrsm<Read, Use, UnitDiagonal>::Serial;

}  // namespace HEDDLE_BUILD
}  // namespace heddle::batched
