// The solvers inside your own kernel, in the convention of Kokkos Kernels. A matrix is a view or an
// array x[m][n], of numbers, Kokkos's complex ones, or packs with a matrix in each lane. Nothing is
// checked.
//
// The last argument is contiguous workspace of `workspace<Scalar>(sizes)` real numbers or packs.
// Where the extents are part of the types, the serial routines do without it. A team's threads all
// call a routine with the same arguments, and it ends with a barrier.
#pragma once

#include <concepts>

#include <heddle/batched/detail/operands.hpp>
#include <heddle/batched/small/eigen.hpp>
#include <heddle/batched/small/svd.hpp>
#include <heddle/blas/teams.hpp>

namespace heddle::batched {
namespace detail::inline HEDDLE_BUILD {

/// Of the matrix, or if that is wide of its transpose.
template <int N, Team T, Lanes V, Operand A>
HEDDLE_INLINE auto decompose(const T& team, V* work, A& a, int columns, Signs signs) {
  const int m = extent_of<0>(a), n = extent_of<1>(a);
  SmallSvd<EntryIn<A>, N> small({m < n ? n : m, m < n ? m : n, columns, signs == Signs::proper},
                                work);
  small.load(team, [&](int i, int j) HEDDLE_LAMBDA_INLINE {
    return m < n ? get<true>(a, i, j) : get<false>(a, i, j);
  });
  decltype(small)::template solve<1>(team, &small, 1);
  small.finish(team);
  return small;
}

/// Of a matrix of order 1 or more, with `b` if it is `General`.
template <int N, bool General, Triangle Read, Team T, Lanes V, Operand A, Operand B>
HEDDLE_INLINE auto diagonalise(const T& team, V* work, A& a, B& b, bool vectors) {
  SmallEigen<EntryIn<A>, N, General> small(extent_of<0>(a), vectors, work);
  small.load(team, [&](int which, int i, int j) HEDDLE_LAMBDA_INLINE {
    constexpr bool upper = Read == Triangle::upper;
    return conj<upper>(General && which == 1 ? get<upper>(b, i, j) : get<upper>(a, i, j));
  });
  decltype(small)::template solve<1>(team, &small, 1);
  small.finish(team);
  return small;
}

/// Gives a team routine its serial forms, with workspace and without.
template <class Routine>
  requires std::is_class_v<Routine>
struct Serial {
  template <std::copyable Scalar, std::integral... Sizes>
  HEDDLE_INLINE static constexpr int workspace(Sizes... sizes) {
    return Routine::template workspace<Scalar>(static_cast<int>(sizes)...);
  }

  template <Operand A, std::destructible... More>
  HEDDLE_INLINE static auto invoke(A&& a, More&&... more) {
    if constexpr (Routine::has_workspace(1 + sizeof...(More))) {
      return Routine::invoke(OneThread{}, a, more...);
    } else {
      constexpr int m = fixed_extent<A>(0), n = fixed_extent<A>(1);
      static_assert(m > 0 && n > 0,
                    "Heddle: without workspace, the extents must be part of the matrix's type");
      constexpr int jacobi =
          m == n && n > 1 && n <= Routine::template jacobi_up_to<EntryIn<A>> ? n : 0;
      RealOf<EntryIn<A>> work[Routine::template size<EntryIn<A>, jacobi>(m, n)] = {};
      return Routine::template run<jacobi>(OneThread{}, work, a, more...);
    }
  }
};

/// TeamSyev, or with `General` TeamSygv.
template <bool General, Job Wanted, Triangle Read>
struct TeamEigen {
  template <std::copyable Scalar>
  HEDDLE_INLINE static constexpr int workspace(int n) {
    return size<EntryFor<Scalar>, 0>(n, n);
  }

  template <blas::AnyTeam T, Operand A, Operand W, Operand Work>
    requires(!General)
  HEDDLE_INLINE static auto invoke(const T& team, A&& a, W&& w, Work&& work) {
    return run<0>(as_team(team), &at(work, 0), a, a, w);
  }

  template <blas::AnyTeam T, Operand A, Operand B, Operand W, Operand Work>
    requires General
  HEDDLE_INLINE static auto invoke(const T& team, A&& a, B&& b, W&& w, Work&& work) {
    return run<0>(as_team(team), &at(work, 0), a, b, w);
  }

 private:
  friend Serial<TeamEigen>;
  template <Entry E>
  static constexpr int jacobi_up_to = General ? 0 : two_sided_up_to;
  HEDDLE_INLINE static constexpr bool has_workspace(int given) { return given == 3 + General; }

  template <Entry E, int N>
  HEDDLE_INLINE static constexpr int size(int, int n) {
    return SmallEigen<E, N, General>::size(n);
  }

  template <int N, Team T, Lanes V, Operand A, Operand W>
  HEDDLE_INLINE static auto run(const T& team, V* work, A& a, W& w) {
    return run<N>(team, work, a, a, w);
  }

  /// With N > 0 it is Jacobi's method.
  template <int N, Team T, Lanes V, Operand A, Operand B, Operand W>
  HEDDLE_INLINE static auto run(const T& team, V* work, A& a, B& b, W& w) {
    const int n = extent_of<0>(a);
    if (n == 0) return to_status(Faults<V>{});
    const auto small = diagonalise<N, General, Read>(team, work, a, b, Wanted == Job::vectors);
    put_sorted<N>(team, 1, n, small.places(), Strided<V>{small.d(), 0, 1},
                  [&](int, int j) HEDDLE_LAMBDA_INLINE -> auto& { return at(w, j); });
    if constexpr (Wanted == Job::vectors) {
      put_sorted<N>(team, n, n, small.places(), small.z(),
                    [&](int i, int j) HEDDLE_LAMBDA_INLINE -> auto& { return at(a, i, j); });
    }
    team.barrier();
    return to_status(small.faults());
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// invoke(team, a, w, work): A v = w v. In: a is n x n. Out: the n values ascend in w, and the
/// vectors replace `a`.
template <Job Wanted = Job::vectors, Triangle Read = Triangle::lower>
using TeamSyev = detail::TeamEigen<false, Wanted, Read>;

/// invoke(team, a, b, w, work): A v = w B v, likewise. In: b is n x n.
template <Job Wanted = Job::vectors, Triangle Read = Triangle::lower>
using TeamSygv = detail::TeamEigen<true, Wanted, Read>;

/// invoke(team, a, f, x, work): X = f(A) for a Hermitian A. In: a is n x n, and f takes a number.
/// Out: x is n x n, and may be `a`.
template <Triangle Read = Triangle::lower>
struct TeamFunm {
  template <std::copyable Scalar>
  HEDDLE_INLINE static constexpr int workspace(int n) {
    return size<detail::EntryFor<Scalar>, 0>(n, n);
  }

  template <blas::AnyTeam T, detail::Operand A, std::copy_constructible F, detail::Operand X,
            detail::Operand Work>
  HEDDLE_INLINE static auto invoke(const T& team, A&& a, const F& f, X&& x, Work&& work) {
    return run<0>(blas::detail::as_team(team), &detail::at(work, 0), a, f, x);
  }

 private:
  friend detail::Serial<TeamFunm>;
  template <detail::Entry E>
  static constexpr int jacobi_up_to = detail::two_sided_up_to;

  HEDDLE_INLINE static constexpr bool has_workspace(int arguments) { return arguments == 4; }

  template <detail::Entry E, int N>
  HEDDLE_INLINE static constexpr int size(int, int n) {
    return detail::SmallEigen<E, N, false>::size(n);
  }

  template <int N, blas::Team T, simd::Lanes V, detail::Operand A, std::copy_constructible F,
            detail::Operand X>
  HEDDLE_INLINE static auto run(const T& team, V* work, A& a, const F& f, X& x) {
    const int n = detail::extent_of<0>(a);
    if (n == 0) return detail::to_status(detail::Faults<V>{});
    auto small = detail::diagonalise<N, false, Read>(team, work, a, a, true);
    small.apply(team, [&](const V& value) HEDDLE_LAMBDA_INLINE {
      return simd::from_lanes<V>([&](int at) HEDDLE_LAMBDA_INLINE {
        return static_cast<simd::NumberOf<V>>(f(simd::lane(value, at)));
      });
    });
    detail::share<N>(team, 0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
      detail::repeat<N>(j, n, [&](int i) HEDDLE_LAMBDA_INLINE {
        const auto entry = small.entry(i, j);
        detail::put(detail::at(x, j, i), detail::conj(entry));
        detail::put(detail::at(x, i, j), entry);
      });
    });
    team.barrier();
    return detail::to_status(small.faults());
  }
};

/// invoke(team, a, u, s, vh, work): A = U diag(s) Vh. Without factors, invoke(team, a, s, work).
/// In: a is m x n. Out: u, s and vh, with the shapes of Gesvd.
template <Factors Wanted = Factors::thin, Signs Sign = Signs::nonnegative>
struct TeamGesvd {
  static_assert(Sign != Signs::proper || Wanted != Factors::none,
                "Heddle: proper signs need the factors");

  template <std::copyable Scalar>
  HEDDLE_INLINE static constexpr int workspace(int m, int n) {
    return size<detail::EntryFor<Scalar>, 0>(m, n);
  }

  template <blas::AnyTeam T, detail::Operand A, detail::Operand U, detail::Operand S,
            detail::Operand Vh, detail::Operand Work>
    requires(Wanted != Factors::none)
  HEDDLE_INLINE static auto invoke(const T& team, A&& a, U&& u, S&& s, Vh&& vh, Work&& work) {
    return run<0>(blas::detail::as_team(team), &detail::at(work, 0), a, u, s, vh);
  }

  template <blas::AnyTeam T, detail::Operand A, detail::Operand S, detail::Operand Work>
    requires(Wanted == Factors::none)
  HEDDLE_INLINE static auto invoke(const T& team, A&& a, S&& s, Work&& work) {
    return run<0>(blas::detail::as_team(team), &detail::at(work, 0), a, s);
  }

 private:
  friend detail::Serial<TeamGesvd>;
  template <detail::Entry E>
  static constexpr int jacobi_up_to = detail::one_sided_up_to<E>;
  HEDDLE_INLINE static constexpr bool has_workspace(int arguments) { return arguments % 2 == 1; }

  HEDDLE_INLINE static constexpr int columns(int m, int n) {
    return Wanted == Factors::none ? 0 : (Wanted == Factors::full) == (m > n) ? m : n;
  }

  template <detail::Entry E, int N>
  HEDDLE_INLINE static constexpr int size(int m, int n) {
    return detail::SmallSvd<E, N>::size(
        {m < n ? n : m, m < n ? m : n, columns(m, n), Sign == Signs::proper});
  }

  template <int N, blas::Team T, simd::Lanes V, detail::Operand A, detail::Operand S>
  HEDDLE_INLINE static auto run(const T& team, V* work, A& a, S& s) {
    return run<N>(team, work, a, a, s, a);
  }

  template <int N, blas::Team T, simd::Lanes V, detail::Operand A, detail::Operand U,
            detail::Operand S, detail::Operand Vh>
  HEDDLE_INLINE static auto run(const T& team, V* work, A& a, U& u, S& s, Vh& vh) {
    using detail::at;
    static_assert(Sign != Signs::proper || !detail::ComplexEntry<detail::EntryIn<A>>,
                  "Heddle: proper signs need a real matrix");
    const int m = detail::extent_of<0>(a), n = detail::extent_of<1>(a), count = columns(m, n);
    const auto small = detail::decompose<N>(team, work, a, count, Sign);
    detail::put_sorted<N>(team, 1, small.n(), small.places(), blas::Strided<V>{small.d(), 0, 1},
                          [&](int, int j) HEDDLE_LAMBDA_INLINE -> auto& { return at(s, j); });
    if constexpr (Wanted != Factors::none) {
      const auto longer = [&](int i, int j) HEDDLE_LAMBDA_INLINE -> auto& {
        return m < n ? at(vh, j, i) : at(u, i, j);
      };
      const auto shorter = [&](int i, int j) HEDDLE_LAMBDA_INLINE -> auto& {
        return m < n ? at(u, i, j) : at(vh, j, i);
      };
      detail::put_sorted<N>(team, small.m(), small.n(), small.places(), small.u(), longer);
      detail::put_sorted<N, true>(team, small.n(), small.n(), small.places(), small.v(), shorter);
      detail::share(team, small.n(), N > 0 ? 0 : count, [&](int j) {
        for (int i = 0; i < small.m(); ++i) detail::put(longer(i, j), small.u()(i, j));
      });
    }
    team.barrier();
    return detail::to_status(small.faults());
  }
};

/// invoke(team, f, r, s, work): F = R S. In: f is n x n. Out: r and s, of which one may be `f`.
template <Signs Sign = Signs::nonnegative>
struct TeamPolar {
  template <std::copyable Scalar>
  HEDDLE_INLINE static constexpr int workspace(int n) {
    return size<detail::EntryFor<Scalar>, 0>(n, n);
  }

  template <blas::AnyTeam T, detail::Operand F, detail::Operand R, detail::Operand S,
            detail::Operand Work>
  HEDDLE_INLINE static auto invoke(const T& team, F&& f, R&& r, S&& s, Work&& work) {
    return run<0>(blas::detail::as_team(team), &detail::at(work, 0), f, r, s);
  }

 private:
  friend detail::Serial<TeamPolar>;
  template <detail::Entry E>
  static constexpr int jacobi_up_to = detail::one_sided_up_to<E>;
  HEDDLE_INLINE static constexpr bool has_workspace(int arguments) { return arguments == 4; }

  template <detail::Entry E, int N>
  HEDDLE_INLINE static constexpr int size(int, int n) {
    return detail::SmallSvd<E, N>::size({n, n, n, Sign == Signs::proper});
  }

  template <int N, blas::Team T, simd::Lanes V, detail::Operand F, detail::Operand R,
            detail::Operand S>
  HEDDLE_INLINE static auto run(const T& team, V* work, F& f, R& r, S& s) {
    static_assert(Sign != Signs::proper || !detail::ComplexEntry<detail::EntryIn<F>>,
                  "Heddle: proper signs need a real matrix");
    const int n = detail::extent_of<0>(f);
    const auto small = detail::decompose<N>(team, work, f, n, Sign);
    detail::share<N>(team, 0, n, [&](int j) HEDDLE_LAMBDA_INLINE {
      detail::repeat<N>(0, n, [&](int i) HEDDLE_LAMBDA_INLINE {
        detail::put(detail::at(r, i, j), small.rotation(i, j));
        if (i < j) return;
        const auto x = small.stretch(i, j);
        detail::put(detail::at(s, j, i), detail::conj(x));
        detail::put(detail::at(s, i, j), x);
      });
    });
    team.barrier();
    return detail::to_status(small.faults());
  }
};

template <Job Wanted = Job::vectors, Triangle Read = Triangle::lower>
using SerialSyev = detail::Serial<TeamSyev<Wanted, Read>>;

template <Job Wanted = Job::vectors, Triangle Read = Triangle::lower>
using SerialSygv = detail::Serial<TeamSygv<Wanted, Read>>;

template <Triangle Read = Triangle::lower>
using SerialFunm = detail::Serial<TeamFunm<Read>>;
template <Factors Wanted = Factors::thin, Signs Sign = Signs::nonnegative>
using SerialGesvd = detail::Serial<TeamGesvd<Wanted, Sign>>;

template <Signs Sign = Signs::nonnegative>
using SerialPolar = detail::Serial<TeamPolar<Sign>>;

}  // namespace HEDDLE_BUILD
}  // namespace heddle::batched
