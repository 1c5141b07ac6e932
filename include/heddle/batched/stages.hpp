// The solvers' stages, with LAPACK's names and storage. Each takes one matrix or a batch in any
// layout, allocates its workspace and returns when it is done. Those that can fail return statuses,
// as the one-line calls do, and leave the arrays of a matrix alone if it is not finite.
// `a` is m x n, or n x n where Q is a similarity. The stages that apply Q write only c.
#pragma once

#include <algorithm>

#include <heddle/batched/detail/stage_call.hpp>
#include <heddle/blas/arguments.hpp>

namespace heddle::batched {

struct StageOptions {
  Triangle triangle = Triangle::lower;  ///< of sytrd and potrf
  Settings settings = {};
};

/// C becomes op(Q) C, or C op(Q).
struct ApplyOptions {
  Side side = Side::left;
  Op op = Op::none;
  Triangle triangle = Triangle::lower;  ///< that sytrd was given
  Settings settings = {};
};

namespace detail::inline HEDDLE_BUILD {

/// Q's reflectors are the columns of `a` from `offset` below its diagonal, or the conjugates of its
/// rows. With `backwards`, they end at the last row, as those of an upper triangle do.
struct Stored {
  Index offset = 0;
  bool rows = false, backwards = false;
};

/// `stored(shape of a)` gives a Stored.
template <ExecutionSpace Space, AnyView A, AnyView Tau, AnyView C,
          std::invocable<const Shape&> Where>
void apply_q(const char* stage, const Space& space, const A& a, const Tau& tau, const C& c,
             const ApplyOptions& options, const Where& stored,
             int Knobs::* width = &Knobs::ormqr_block_size) {
  using Call = StageCall<Space, A>;
  Call call(stage, space, a, options.settings);
  const Shape shape = call.shape;
  const auto [offset, rows, backwards] = stored(shape);
  const bool right = options.side == Side::right;
  const Index order = rows ? shape.n : shape.m, given = call.last_extent("tau", tau);
  const Index k = std::min(given, order - offset), most = std::min(shape.m, shape.n);
  if (given > most)
    fail("tau must hold at most ", most, " values for each matrix, but holds ", given);
  const Shape target = shape_of("c", ViewRef<Space, ScalarOf<A>>(c));
  const Index m = right ? target.m : order, n = right ? order : target.n;
  auto x = call.in("a", a, {shape.m, shape.n}), t = call.in("tau", tau, {given});
  auto y = call.out("c", c, {m, n});
  if (k <= 0) return;
  call.knobs.ormqr_block_size = call.knobs.*width;
  if (rows) x = x.transposed();
  if (backwards) {
    x = reversed(order, order, x);
    t = reversed(k, 1, t);
    y = reversed(m, n, y);
  }
  const Index down = right ? 0 : offset, across = offset - down;
  const auto narrow = [](Index size) { return static_cast<int>(size); };
  call.template run<Method::qr>(ormqr_task(right, options.op, narrow(m - down), narrow(n - across),
                                           narrow(k), x.from(offset, 0), rows, t,
                                           y.from(down, across)));
}

template <ExecutionSpace Space, AnyView D, AnyView E, AnyView Z>
auto solve_tridiagonal(const Space& space, const D& d, const E& e, const Z& z,
                       const Settings& settings, bool by_qr) {
  using Call = StageCall<Space, Z>;
  Call call(by_qr ? "steqr" : "stedc", space, Call::band_shape(d), settings);
  call.divisible = !by_qr;
  const Index n = call.shape.n;
  const auto [on, off] = call.band(d, e);
  return call.run(n, Call::Kernels::xstedc, n, on, off, call.optional("z", z, n), by_qr);
}

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

/// A = Q T Q^H. T has the diagonal d, and e beside it. Q's reflectors replace the triangle. e and
/// tau have n - 1 entries.
template <ExecutionSpace Space, AnyView A, AnyView D, AnyView E, AnyView Tau>
auto sytrd(const Space& space, const A& a, const D& d, const E& e, const Tau& tau,
           const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, A>;
  const Call call("sytrd", space, a, options.settings);
  const auto n = call.order();
  const auto x = call.out("a", a, {n, n}), t = call.out("tau", tau, {detail::less(n)});
  const auto [on, off] = call.diagonals(d, e, n);
  return call.run(n, Call::Kernels::xsytrd, n, options.triangle, x, on, off, t);
}

/// A = Q B Q^H from the lower triangle. B(i, j) goes to band(i - j, j), whose kd + 1 rows set the
/// bandwidth. Q's n - kd reflectors go below the band in `a`.
template <ExecutionSpace Space, AnyView A, AnyView Band, AnyView Tau>
auto sy2sb(const Space& space, const A& a, const Band& band, const Tau& tau,
           const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, A>;
  Call call("sy2sb", space, a, options.settings);
  const auto n = call.order(), width = call.bandwidth(band, options.triangle);
  const auto x = call.out("a", a, {n, n}), y = call.out("band", band, {width + 1, n});
  const auto t = call.out("tau", tau, {detail::less(n, width)});
  return call.run(n, Call::Kernels::xsy2sb, n, width, x, y, t);
}

/// B = Q T Q^H for such a band. `reflectors`, which is n x n or empty, gets Q for `sb2st_back`.
template <ExecutionSpace Space, AnyView Band, AnyView D, AnyView E, AnyView Kept>
auto sb2st(const Space& space, const Band& band, const D& d, const E& e, const Kept& reflectors,
           const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, Band>;
  Call call("sb2st", space, band, options.settings, "band");
  const auto n = call.shape.n, width = call.bandwidth(band, options.triangle);
  const auto x = call.in("band", band, {width + 1, n}),
             kept = call.optional("reflectors", reflectors, n);
  const auto [on, off] = call.diagonals(d, e, n);
  return call.run(n, Call::Kernels::xsb2st, n, width, x, on, off, kept);
}

/// A = Q B P^H. B is upper bidiagonal, or lower if A is wide. The reflectors replace A. With
/// k = min(m, n), e has k - 1 entries and the other vectors k.
template <ExecutionSpace Space, AnyView A, AnyView D, AnyView E, AnyView TauQ, AnyView TauP>
auto gebrd(const Space& space, const A& a, const D& d, const E& e, const TauQ& tau_q,
           const TauP& tau_p, const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, A>;
  const Call call("gebrd", space, a, options.settings);
  const auto m = call.shape.m, n = call.shape.n, k = std::min(m, n);
  const auto x = call.out("a", a, {m, n}), q = call.out("tau_q", tau_q, {k}),
             p = call.out("tau_p", tau_p, {k});
  const auto [on, off] = call.diagonals(d, e, k);
  return call.run(std::max(m, n), Call::Kernels::xgebrd, m, n, x, on, off, q, p);
}

/// A = Q R. R replaces the upper triangle, and Q's min(m, n) reflectors the rest.
template <ExecutionSpace Space, AnyView A, AnyView Tau>
auto geqrf(const Space& space, const A& a, const Tau& tau, const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, A>;
  const Call call("geqrf", space, a, options.settings);
  const auto m = call.shape.m, n = call.shape.n, k = std::min(m, n);
  const auto x = call.out("a", a, {m, n}), t = call.out("tau", tau, {k});
  return call.template run<detail::Method::qr>(
      detail::geqrf_task(static_cast<int>(m), static_cast<int>(n), x, t));
}

/// A = L L^H, or U^H U, in its triangle. A matrix that fails is left alone.
template <ExecutionSpace Space, AnyView A>
auto potrf(const Space& space, const A& a, const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, A>;
  const Call call("potrf", space, a, options.settings);
  const auto n = call.order();
  const auto x = call.out("a", a, {n, n});
  return call.template run<detail::Method::cholesky>(
      detail::potrf_task(static_cast<int>(n), options.triangle, x));
}

/// T = Z diag(w) Z^T by implicit QR. The ascending w replaces d. z is n x n, or empty.
template <ExecutionSpace Space, AnyView D, AnyView E, AnyView Z>
auto steqr(const Space& space, const D& d, const E& e, const Z& z,
           const StageOptions& options = {}) {
  return detail::solve_tridiagonal(space, d, e, z, options.settings, true);
}

/// The same by divide and conquer.
template <ExecutionSpace Space, AnyView D, AnyView E, AnyView Z>
auto stedc(const Space& space, const D& d, const E& e, const Z& z,
           const StageOptions& options = {}) {
  return detail::solve_tridiagonal(space, d, e, z, options.settings, false);
}

/// B = U diag(s) Vh for an upper bidiagonal B, by divide and conquer. The descending s replaces d.
/// u and vh are n x n, or both empty.
template <ExecutionSpace Space, AnyView D, AnyView E, AnyView U, AnyView Vh>
auto bdsdc(const Space& space, const D& d, const E& e, const U& u, const Vh& vh,
           const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, U>;
  const Call call("bdsdc", space, Call::band_shape(d), options.settings);
  const auto n = call.shape.n;
  const auto [on, off] = call.band(d, e);
  const auto x = call.optional("u", u, n), y = call.optional("vh", vh, n);
  if (!y.data != !x.data) detail::fail("u and vh must both be given, or both be empty");
  return call.run(n, Call::Kernels::xbdsdc, n, on, off, x, y);
}

/// Replaces the m x n matrix `a`, with m >= n, by the first columns of geqrf's Q.
template <ExecutionSpace Space, AnyView A, AnyView Tau>
void orgqr(const Space& space, const A& a, const Tau& tau, const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, A>;
  const Call call("orgqr", space, a, options.settings);
  const auto m = call.shape.m, n = call.shape.n, k = call.last_extent("tau", tau);
  if (k > n || n > m)
    detail::fail("a must have rows >= columns >= the ", k, " reflectors, but is ", m, " x ", n);
  const auto x = call.out("a", a, {m, n}), t = call.in("tau", tau, {k});
  const detail::LinearJob job{.m = static_cast<int>(m),
                              .n = static_cast<int>(k),
                              .columns = static_cast<int>(n),
                              .factored = true,
                              .identity = true};
  call.template run<detail::Method::qr>({.job = job, .a = x, .x = x, .scalars = t});
}

/// Applies geqrf's Q to c.
template <ExecutionSpace Space, AnyView A, AnyView Tau, AnyView C>
void ormqr(const Space& space, const A& a, const Tau& tau, const C& c,
           const ApplyOptions& options = {}) {
  detail::apply_q("ormqr", space, a, tau, c, options,
                  [](const detail::Shape&) { return detail::Stored{}; });
}

/// Applies sytrd's Q.
template <ExecutionSpace Space, AnyView A, AnyView Tau, AnyView C>
void ormtr(const Space& space, const A& a, const Tau& tau, const C& c,
           const ApplyOptions& options = {}) {
  detail::apply_q("ormtr", space, a, tau, c, options, [&](const detail::Shape& shape) {
    shape.check_square("a");
    return detail::Stored{1, false, options.triangle == Triangle::upper};
  });
}

/// Applies gebrd's Q, with tau_q.
template <ExecutionSpace Space, AnyView A, AnyView Tau, AnyView C>
void ormbr_q(const Space& space, const A& a, const Tau& tau, const C& c,
             const ApplyOptions& options = {}) {
  detail::apply_q("ormbr_q", space, a, tau, c, options,
                  [](const detail::Shape& s) { return detail::Stored{s.m < s.n}; });
}

/// Applies gebrd's P, with tau_p.
template <ExecutionSpace Space, AnyView A, AnyView Tau, AnyView C>
void ormbr_p(const Space& space, const A& a, const Tau& tau, const C& c,
             const ApplyOptions& options = {}) {
  detail::apply_q("ormbr_p", space, a, tau, c, options,
                  [](const detail::Shape& s) { return detail::Stored{s.m >= s.n, true}; });
}

/// Applies sy2sb's Q. tau's length tells the bandwidth.
template <ExecutionSpace Space, AnyView A, AnyView Tau, AnyView C>
void sy2sb_back(const Space& space, const A& a, const Tau& tau, const C& c,
                const ApplyOptions& options = {}) {
  const auto stored = [&](const detail::Shape& shape) {
    shape.check_square("a");
    return detail::Stored{shape.n - detail::StageCall<Space, A>::last_extent("tau", tau)};
  };
  detail::apply_q("sy2sb_back", space, a, tau, c, options, stored, &detail::Knobs::sy2sb_ormqr_nb);
}

/// C = Q C for sb2st's Q. Of `band`, only the extents matter.
template <ExecutionSpace Space, AnyView Band, AnyView Kept, AnyView C>
void sb2st_back(const Space& space, const Band& band, const Kept& reflectors, const C& c,
                const StageOptions& options = {}) {
  using Call = detail::StageCall<Space, Kept>;
  Call call("sb2st_back", space, reflectors, options.settings, "reflectors");
  const auto n = call.shape.n, width = call.bandwidth(band, options.triangle),
             columns = call.last_extent("c", c);
  const auto kept = call.in("reflectors", reflectors, {n, n}), y = call.out("c", c, {n, columns});
  call.run(std::max(n, columns), Call::Kernels::xsb2st_back, n, width, kept, columns, y);
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle::batched
