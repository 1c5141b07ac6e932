// The singular value and polar decompositions of a small matrix, or of one in each lane.
#pragma once

#include <heddle/batched/small/grading.hpp>
#include <heddle/batched/small/householder.hpp>
#include <heddle/batched/small/jacobi.hpp>
#include <heddle/batched/small/order.hpp>
#include <heddle/batched/small/qr_iteration.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// What is asked of a matrix with m >= n.
struct SvdShape {
  int m, n;
  int columns;          ///< of U: 0 without vectors, n or m
  bool proper = false;  ///< det U = det V = 1, and the last value may be negative
};

/// A = U diag(d) V^H goes through `load`, `solve` and `finish`. With N = m = n, it is solved by
/// Jacobi's method, and with N = 0 by reflectors and QR.
template <Entry E, int N>
class SmallSvd {
 public:
  using V = RealOf<E>;

  /// Its workspace, in V.
  HEDDLE_INLINE static constexpr int size(const SvdShape& s) {
    if (N > 0) return 2 * N + parts<E> * 3 * N * N;
    const int wide = (s.columns > s.n ? s.columns : s.n) + (s.proper ? s.n : 0);
    return vectors_size(s.m, s.n) + parts<E> * ((s.n | 1) * s.n + (s.m | 1) * wide);
  }

  SmallSvd() = default;
  HEDDLE_INLINE SmallSvd(const SvdShape& shape, V* work)
      : work_(work), shape_(shape), sorted_(false) {}

  template <Team T, std::invocable<int, int> Read>
  HEDDLE_INLINE void load(const T& team, const Read& read) {
    scaling_ = load_scaled<false, N>(team, m(), n(), read, u(), faults_,
                                     N > 0 ? OneSidedJacobi<E, N>::size : scaled_size);
  }

  /// Up to `Most` problems of one shape at a time.
  template <int Most, Team T>
  HEDDLE_INLINE static void solve(const T& team, SmallSvd* all, int count) {
    if constexpr (N > 0) {
      static_assert(std::same_as<T, OneThread>);
      OneSidedJacobi<E, N> problems[Most];
      for (int g = 0; g < Most && g < count; ++g) {
        E* const v = all[g].v().data;
        repeat<N * N>(0, N * N, [&](int at) HEDDLE_LAMBDA_INLINE {
          v[at] = E(V(at % (N + 1) == 0 ? 1 : 0));
        });
        problems[g] = {all[g].u().data, all[g].shape_.columns > 0 ? v : nullptr};
      }
      const bool settled = sweep<Most>(problems, count);
      for (int g = 0; g < Most && g < count; ++g) {
        if (!settled) all[g].faults_.note(problems[g].unfinished(), Status::no_convergence);
        problems[g].normalise(all[g].d());
      }
    } else {
      BidiagonalQr<V> problems[Most];
      for (int g = 0; g < Most && g < count; ++g) problems[g] = all[g].reduce(team);
      iterate<Most>(team, problems, count);
      for (int g = 0; g < Most && g < count; ++g) {
        all[g].faults_.note(problems[g].band.unfinished(), Status::no_convergence);
        share(team, 0, all[g].n(), [&](int j) {
          V& value = all[g].d()[j];
          if (all[g].shape_.columns > 0) all[g].turn(all[g].v(), j, value < V(0));
          value = abs(value);
        });
        team.barrier();
        if (!all[g].sorted_ || all[g].shape_.columns == 0) continue;
        all[g].grading().restore_left(team, all[g].shape_.columns, all[g].u());
        all[g].grading().restore_right(team, all[g].v());
      }
    }
  }

  template <Team T>
  HEDDLE_INLINE void finish(const T& team) {
    find_places<false, N>(team, n(), d(), places());
    MaxAbs<V> norm;
    repeat<N>(0, n(), [&](int j) HEDDLE_LAMBDA_INLINE { norm.update(d()[j]); });
    faults_.note(norm.is_bad(), Status::no_convergence);
    faults_.note(!(scaling_.undo(norm.most) <= V(largest<V>)), Status::overflow);
    if constexpr (!ComplexEntry<E>) {
      if (shape_.proper) make_proper(team);
    }
    const V mark = faults_.mark();
    const auto marked = [&](E& x) HEDDLE_LAMBDA_INLINE {
      x = by_parts([&](const V& part) { return part + mark; }, x);
    };
    team.barrier();
    share<N>(team, 0, n(),
             [&](int j) HEDDLE_LAMBDA_INLINE { d()[j] = scaling_.undo(d()[j]) + mark; });
    share<N>(team, 0, shape_.columns, [&](int j) HEDDLE_LAMBDA_INLINE {
      repeat<N>(0, m(), [&](int i) HEDDLE_LAMBDA_INLINE { marked(u()(i, j)); });
      repeat<N>(0, j < n() ? n() : 0, [&](int i) HEDDLE_LAMBDA_INLINE { marked(v()(i, j)); });
    });
    team.barrier();
  }

  /// Entries of R = U V^H and of S = V diag(d) V^H.
  HEDDLE_INLINE E rotation(int i, int j) const {
    E sum(V(0));
    repeat<N>(0, n(),
              [&](int k) HEDDLE_LAMBDA_INLINE { sum = mul_add(u()(i, k), conj(v()(j, k)), sum); });
    return sum;
  }

  HEDDLE_INLINE E stretch(int i, int j) const {
    E sum(V(0));
    repeat<N>(0, n(), [&](int k) HEDDLE_LAMBDA_INLINE {
      sum = mul_add(v()(i, k) * conj(v()(j, k)), d()[k], sum);
    });
    return i == j ? E(real(sum)) : sum;
  }

  HEDDLE_INLINE int m() const { return N > 0 ? N : shape_.m; }
  HEDDLE_INLINE int n() const { return N > 0 ? N : shape_.n; }
  HEDDLE_INLINE const Faults<V>& faults() const { return faults_; }

  /// In no order. Value j, with column j of u and of v, belongs at places()[j].
  HEDDLE_INLINE V* d() const { return work_; }
  HEDDLE_INLINE V* places() const { return work_ + n(); }
  HEDDLE_INLINE Strided<E> v() const {
    return {reinterpret_cast<E*>(work_ + (N > 0 ? 2 * N : vectors_size(m(), n()))), 1,
            N > 0 ? N : n() | 1};
  }
  HEDDLE_INLINE Strided<E> u() const { return {&v()(0, n()), 1, N > 0 ? N : m() | 1}; }

 private:
  HEDDLE_INLINE static constexpr int vectors_size(int m, int n) {
    return (3 + 2 * parts<E>)*n + 2 * SweepLog<V>::size(n) + Grading<false, E>::size(m, n);
  }

  HEDDLE_INLINE Grading<false, E> grading() const {
    return {m(), n(), work_ + vectors_size(m(), n()) - Grading<false, E>::size(m(), n())};
  }

  template <Team T>
  HEDDLE_INLINE BidiagonalQr<V> reduce(const T& team) {
    const int k = n();
    const MaskOf<V> graded = grading().is_graded(u());
    const MaskOf<V> careful = graded | has_empty_corner(m(), k, u());
    sorted_ = any(graded);
    if (sorted_) grading().sort(team, u(), graded);
    V* const e = work_ + 2 * k;
    E* const tau = reinterpret_cast<E*>(e + k);
    V* const logs = reinterpret_cast<V*>(tau + 2 * k);
    bidiagonalise(team, m(), k, u(), d(), e, tau, v(), tau + k);
    const bool vectors = shape_.columns > 0;
    if (vectors) {
      form_q(team, m(), shape_.columns, k, u(), tau);
      form_bordered_q(team, k, v(), tau + k);
    }
    return {{d(), e, k},
            {reinterpret_cast<Rotation<V>*>(logs), k},
            {reinterpret_cast<Rotation<V>*>(logs + SweepLog<V>::size(k)), k},
            rows_of(u(), vectors ? m() : 0),
            rows_of(v(), vectors ? k : 0),
            careful};
  }

  /// Negates a column of a square factor in some lanes.
  HEDDLE_INLINE void turn(Strided<E> x, int j, const MaskOf<V>& where) const {
    const V sign = select(where, V(-1), V(1));
    repeat<N>(0, n(), [&](int i) HEDDLE_LAMBDA_INLINE { x(i, j) = x(i, j) * sign; });
  }

  template <Team T>
  HEDDLE_INLINE V determinant(const T& team, Strided<V> q) const {
    if constexpr (N == 2) {
      return mul_add(q(0, 0), q(1, 1), -q(0, 1) * q(1, 0));
    } else if constexpr (N == 3) {
      V sum(0);
      repeat<3>(0, 3, [&](int i) HEDDLE_LAMBDA_INLINE {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        sum = mul_add(q(i, 0), mul_add(q(j, 1), q(k, 2), -q(k, 1) * q(j, 2)), sum);
      });
      return sum;
    } else {
      const Strided<V> copy = u().from(0, n());
      share(team, 0, n(), [&](int j) {
        for (int i = 0; i < n(); ++i) copy(i, j) = q(i, j);
      });
      team.barrier();
      return orientation(team, n(), copy);
    }
  }

  /// The column of the smallest value takes the signs. Jacobi's V is a product of rotations.
  template <Team T>
  HEDDLE_INLINE void make_proper(const T& team) const {
    const V sorted = parity<N>(n(), places());
    const auto turn_u = determinant(team, u()) * sorted < V(0);
    const auto turn_v = (N > 0 ? sorted : determinant(team, v()) * sorted) < V(0);
    share<N>(team, 0, n(), [&](int j) HEDDLE_LAMBDA_INLINE {
      const auto last = places()[j] == V(static_cast<NumberOf<V>>(n() - 1));
      turn(u(), j, last & turn_u);
      turn(v(), j, last & turn_v);
      d()[j] = select(last & (turn_u ^ turn_v), -d()[j], d()[j]);
    });
  }

  Scaling<V> scaling_;
  Faults<V> faults_;
  V* work_;
  SvdShape shape_;
  bool sorted_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
