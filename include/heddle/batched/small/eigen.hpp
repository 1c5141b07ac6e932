// The eigenproblem of a small matrix, or of one in each lane.
#pragma once

#include <heddle/batched/small/cholesky.hpp>
#include <heddle/batched/small/grading.hpp>
#include <heddle/batched/small/householder.hpp>
#include <heddle/batched/small/jacobi.hpp>
#include <heddle/batched/small/order.hpp>
#include <heddle/batched/small/qr_iteration.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

/// A problem of order n >= 1 goes through `load`, `solve` and `finish`. With N = n, it is solved by
/// Jacobi's method, and with N = 0 by reflectors and QR. `General` is for A x = lambda B x.
template <Entry E, int N, bool General>
class SmallEigen {
 public:
  using V = RealOf<E>;

  /// Its workspace, in V.
  HEDDLE_INLINE static constexpr int size(int n) {
    const int matrices = N > 0 ? (2 + General) * N * N : (n | 1) * (n + 1 + General * n) + 2 * n;
    return parts<E> * matrices + (N > 0 ? 2 * N : 3 * n + SweepLog<V>::size(n));
  }

  SmallEigen() = default;
  HEDDLE_INLINE SmallEigen(int n, bool vectors, V* work)
      : work_(work), n_(n), vectors_(vectors), sorted_(false) {}

  HEDDLE_BEGIN_CALLBACKS
  /// read(which, i, j) gives the lower triangle of A for 0, and of B for 1.
  template <Team T, std::invocable<int, int, int> Read>
  HEDDLE_INLINE void load(const T& team, const Read& read) {
    const auto matrix = [&](int which, Strided<E> to) HEDDLE_LAMBDA_INLINE {
      return load_scaled<true, N>(
          team, n(), n(), [&](int i, int j) HEDDLE_LAMBDA_INLINE { return read(which, i, j); }, to,
          faults_);
    };
    scaling_[0] = matrix(0, a());
    if constexpr (General) {
      scaling_[1] = matrix(1, l());
      potf2(team, n(), l(), faults_);
      to_standard_form(team, n(), l(), a());
      Faults<V> grown;
      scaling_[2] = load_scaled<true, N>(team, n(), n(), a(), a(), grown);
      faults_.note(grown.code != V(0), Status::overflow);
    }
  }
  HEDDLE_END_CALLBACKS

  /// Up to `Most` problems of one order at a time.
  template <int Most, Team T>
  HEDDLE_INLINE static void solve(const T& team, SmallEigen* all, int count) {
    if constexpr (N > 0) {
      static_assert(std::same_as<T, OneThread>);
      TwoSidedJacobi<E, N> problems[Most];
      for (int g = 0; g < Most && g < count; ++g) {
        const Strided<E> z = all[g].z();
        repeat<N * N>(0, N * N, [&](int at) HEDDLE_LAMBDA_INLINE {
          z.data[at] = E(V(at % (N + 1) == 0 ? 1 : 0));
        });
        problems[g] = {all[g].a().data, all[g].vectors_ ? z.data : nullptr};
      }
      const bool settled = sweep<Most>(problems, count);
      for (int g = 0; g < Most && g < count; ++g) {
        if (!settled) all[g].faults_.note(problems[g].unfinished(), Status::no_convergence);
        repeat<N>(0, N,
                  [&](int j) HEDDLE_LAMBDA_INLINE { all[g].d()[j] = real(all[g].a()(j, j)); });
      }
    } else {
      TridiagonalQr<V> problems[Most];
      for (int g = 0; g < Most && g < count; ++g) problems[g] = all[g].reduce(team);
      iterate<Most>(team, problems, count);
      for (int g = 0; g < Most && g < count; ++g) {
        all[g].faults_.note(problems[g].band.unfinished(), Status::no_convergence);
        if (all[g].sorted_ && all[g].vectors_)
          all[g].grading().restore_left(team, all[g].n_, all[g].z());
      }
    }
  }

  template <Team T>
  HEDDLE_INLINE void finish(const T& team) {
    find_places<true, N>(team, n(), d(), places());
    MaxAbs<V> norm;
    repeat<N>(0, n(), [&](int j) HEDDLE_LAMBDA_INLINE { norm.update(d()[j]); });
    faults_.note(norm.is_bad(), Status::no_convergence);
    faults_.note(!(unscaled(norm.most) <= V(largest<V>)), Status::overflow);
    const V mark = faults_.mark();
    V factor(1);
    if constexpr (General) {
      if (vectors_) from_standard_form(team, n(), l(), z());
      factor = V(1) / scaling_[1].root();
    }
    team.barrier();
    share<N>(team, 0, n(), [&](int j) HEDDLE_LAMBDA_INLINE {
      d()[j] = unscaled(d()[j]) + mark;
      if (!vectors_) return;
      repeat<N>(0, n(), [&](int i) HEDDLE_LAMBDA_INLINE {
        z()(i, j) = by_parts([&](const V& x) { return mul_add(x, factor, mark); }, z()(i, j));
      });
    });
    team.barrier();
  }

  HEDDLE_BEGIN_CALLBACKS

  /// After `finish`: replaces the values by f(value), for `entry`.
  template <Team T, std::invocable<V> F>
  HEDDLE_INLINE void apply(const T& team, const F& f) {
    share<N>(team, 0, n(), [&](int j) HEDDLE_LAMBDA_INLINE { d()[j] = static_cast<V>(f(d()[j])); });
    team.barrier();
    MaxAbs<V> norm;
    repeat<N>(0, n(), [&](int j) HEDDLE_LAMBDA_INLINE { norm.update(d()[j]); });
    faults_.note(norm.is_bad(), Status::out_of_domain);
    team.barrier();
    share<N>(team, 0, n(), [&](int j) HEDDLE_LAMBDA_INLINE { d()[j] += faults_.mark(); });
    team.barrier();
  }

  HEDDLE_END_CALLBACKS

  /// Of Z diag(d) Z^H, for i >= j.
  HEDDLE_INLINE E entry(int i, int j) const {
    E sum(V(0));
    repeat<N>(0, n(), [&](int k) HEDDLE_LAMBDA_INLINE {
      sum = mul_add(z()(i, k) * conj(z()(j, k)), d()[k], sum);
    });
    return i == j ? E(real(sum)) : sum;
  }

  /// After `finish`: how many values of one lane are at most `bound`.
  HEDDLE_INLINE int count_up_to(double bound, int at) const {
    int count = 0;
    repeat<N>(0, n(), [&](int j) HEDDLE_LAMBDA_INLINE { count += lane(d()[j], at) <= bound; });
    return count;
  }

  HEDDLE_INLINE int n() const { return N > 0 ? N : n_; }
  HEDDLE_INLINE const Faults<V>& faults() const { return faults_; }

  /// In no order. Value j, with column j of z, belongs at places()[j].
  HEDDLE_INLINE V* d() const { return work_; }
  HEDDLE_INLINE V* places() const { return work_ + n(); }
  HEDDLE_INLINE Strided<E> z() const {
    const int vectors = N > 0 ? 2 * N : (3 + 2 * parts<E>)*n_ + SweepLog<V>::size(n_);
    return {reinterpret_cast<E*>(work_ + vectors), 1, N > 0 ? N : n_ | 1};
  }

  /// Where A and B are loaded to, and may be read from. A is one column on from z, so that the
  /// reflectors lie where `form_bordered_q` needs them.
  HEDDLE_INLINE Strided<E> a() const { return z().from(0, N > 0 ? N : 1); }
  HEDDLE_INLINE Strided<E> l() const { return a().from(0, n()); }

 private:
  HEDDLE_INLINE V unscaled(const V& x) const {
    if constexpr (General) {
      return scaling_[0].undo_over(scaling_[2].undo(x), scaling_[1]);
    } else {
      return scaling_[0].undo(x);
    }
  }

  /// The places are not needed until the end.
  HEDDLE_INLINE Grading<true, E> grading() const { return {n_, n_, places()}; }

  template <Team T>
  HEDDLE_INLINE TridiagonalQr<V> reduce(const T& team) {
    const MaskOf<V> graded = grading().is_graded(a());
    sorted_ = any(graded);
    if (sorted_) grading().sort(team, a(), graded);
    V* const e = work_ + 2 * n_;
    E* const tau = reinterpret_cast<E*>(e + n_);
    tridiagonalise(team, n_, a(), d(), e, tau, tau + n_);
    if (vectors_) form_bordered_q(team, n_, z(), tau);
    return {{d(), e, n_},
            {reinterpret_cast<Rotation<V>*>(tau + 2 * n_), n_},
            rows_of(z(), vectors_ ? n_ : 0)};
  }

  Scaling<V> scaling_[General ? 3 : 1];  ///< of A, of B, and of the standard form
  Faults<V> faults_;
  V* work_;
  int n_;
  bool vectors_, sorted_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
