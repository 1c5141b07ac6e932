// The linear solvers on both routes. Their factors are multiplied out, and their solutions put
// back.
#include <catch2/catch_approx.hpp>
#include <numbers>

#include "batched/support.hpp"
#include "support/errors.hpp"

namespace {

using heddle::Factors;
using heddle::Triangle;
using Space = TestSpace;

/// Calls f.template operator()<Policy>() for each route that takes this order.
template <class F>
void on_both_routes(Index order, const F& f) {
  if (order <= (on_gpu ? 18 : 40)) {
    INFO("unblocked");
    f.template operator()<batched::Unblocked>();
  }
  INFO("blocked");
  f.template operator()<batched::Blocked>();
}

/// More than a pack, and a ragged one.
constexpr Index batch_for(Index n) { return emulated || n > 40 ? 3 : 19; }

std::vector<Index> orders() {
  if (emulated) return {1, 3, 10, 35};
  return {1, 2, 3, 4, 5, 6, 7, 8, 9, 17, 33, 70, 131};
}

template <class S, class Layout = Kokkos::LayoutRight, class Make>
HostView<S***, Layout> several(Index count, const Make& make) {
  std::vector<Sample> all(count);
  for (Sample& sample : all) sample.a = make();
  return batch_of<S, Layout>(all);
}

Dense part_of(Dense x, Index lowest, Index highest, std::complex<double> rest = 0) {
  for (Index at = 0; at < x.m * x.n; ++at) {
    const Index below = at % x.m - at / x.m;
    if (below < lowest || below > highest) x.entries[at] = rest;
  }
  return x;
}

constexpr Index far = 1000;
const std::complex<double> unread{NAN, NAN};

void check_solves(const Dense& a, const Dense& x, const Dense& b, Precision precision) {
  CHECK((a * x - b).norm() <=
        10 * precision.ulp * static_cast<double>(std::max(a.m, a.n)) * a.norm() * x.norm());
}

/// The four conditions of Moore and Penrose, for a well-conditioned part of A.
void check_pseudoinverse(const Dense& a, const Dense& x, Precision precision) {
  check_close(a * (x * a), a, precision);
  check_close(x * (a * x), x, precision);
  check_close((a * x).adjoint(), a * x, precision);
  check_close((x * a).adjoint(), x * a, precision);
}

/// With singular values from 1 to 2, and then zeros.
Dense of_rank(Samples& samples, Index m, Index n, Index rank) {
  std::vector<double> values(rank);
  for (Index k = 0; k < rank; ++k)
    values[k] = 1 + static_cast<double>(k) / static_cast<double>(rank);
  return samples.unitary(m).times_diagonal(values) * samples.unitary(n).block(0, 0, rank, n);
}

struct Outcomes {
  explicit Outcomes(Index count) : status("status", count), rank("rank", count) {}

  HostView<Status*> status;
  HostView<int*> rank;

  bool all_ok() const {
    return std::all_of(status.data(), status.data() + status.size(),
                       [](Status x) { return x == Status::ok; });
  }
};

}  // namespace

TEMPLATE_TEST_CASE("LU factors, solves and inverts", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const Index n : orders()) {
    const Index count = batch_for(n), columns = n % 2 == 0 ? 1 : n + 3;
    const auto a = several<S>(count, [&] { return samples.random(n, n); });
    const auto b =
        several<S, Kokkos::LayoutLeft>(count, [&] { return samples.random(n, columns); });
    on_both_routes(n, [&]<class P>() {
      CAPTURE(n);
      const HostView<S***> x("x", count, n, columns), inverse("inverse", count, n, n);
      const HostView<S***, Kokkos::LayoutLeft> lu("lu", count, n, n),
          again("again", count, n, columns);
      const HostView<int**> pivots("pivots", count, n);
      const Outcomes out[] = {Outcomes(count), Outcomes(count), Outcomes(count), Outcomes(count)};
      const batched::Gesv<Space, S, P> gesv(space, n, columns, count);
      const batched::Getrf<Space, S, P> getrf(space, n, n, count);
      const batched::Getrs<Space, S, P> getrs(space, n, columns, count);
      const batched::Inverse<Space, S, P> invert(space, n, count);
      gesv(a, b, x, out[0].status);
      getrf(a, lu, pivots, out[1].status);
      getrs(lu, pivots, b, again, out[2].status);
      invert(a, inverse, out[3].status);
      space.fence();
      CHECK(std::ranges::all_of(out, &Outcomes::all_ok));
      for (Index at = 0; at < count; ++at) {
        Dense given = Dense::of(a, at);
        check_solves(given, Dense::of(x, at), Dense::of(b, at), precision);
        check_solves(given, Dense::of(again, at), Dense::of(b, at), precision);
        check_solves(given, Dense::of(inverse, at), Dense::identity(n), precision);
        const Dense l = part_of(Dense::of(lu, at), 1, far), u = part_of(Dense::of(lu, at), -far, 0);
        CHECK(std::ranges::all_of(l.entries, [](auto entry) { return std::abs(entry) < 1.4143; }));
        for (Index k = 0; k < n * n; ++k)
          std::swap(given(k / n, k % n), given(pivots(at, k / n), k % n));
        check_close(l * u, given - u, precision);
      }
    });
  }
}

TEMPLATE_TEST_CASE("Cholesky factors and solves from either triangle", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const Index n : orders()) {
    const Index count = batch_for(n), columns = n % 2 == 1 ? 1 : n + 3;
    const Triangle triangle = n % 3 == 0 ? Triangle::upper : Triangle::lower;
    std::vector<Dense> whole;
    const auto a = several<S>(count, [&] {
      whole.push_back(samples.positive_definite(n));
      return n % 3 == 0 ? part_of(whole.back(), -far, 0, unread)
                        : part_of(whole.back(), 0, far, unread);
    });
    const auto b = several<S>(count, [&] { return samples.random(n, columns); });
    on_both_routes(n, [&]<class P>() {
      CAPTURE(n);
      const HostView<S***> x("x", count, n, columns), l("l", count, n, n),
          again("again", count, n, columns);
      Kokkos::deep_copy(l, 7);
      Kokkos::deep_copy(again, b);
      const Outcomes out[] = {Outcomes(count), Outcomes(count), Outcomes(count)};
      const batched::Posv<Space, S, P> posv(space, n, columns, count, {triangle});
      const batched::Potrf<Space, S, P> potrf(space, n, count, {triangle});
      const batched::Potrs<Space, S, P> potrs(space, n, columns, count);
      posv(a, b, x, out[0].status);
      potrf(a, l, out[1].status);
      potrs(l, again, again, out[2].status);
      space.fence();
      CHECK(std::ranges::all_of(out, &Outcomes::all_ok));
      for (Index at = 0; at < count; ++at) {
        check_solves(whole[at], Dense::of(x, at), Dense::of(b, at), precision);
        check_solves(whole[at], Dense::of(again, at), Dense::of(b, at), precision);
        const Dense factor = Dense::of(l, at);
        CHECK(part_of(factor, -far, -1).norm() == 0);
        check_close(factor * factor.adjoint(), whole[at], precision);
      }
    });
    const auto [inverse, status] = heddle::inv(space, a, {true, triangle});
    check_solves(whole[0], Dense::of(inverse, 0), Dense::identity(n), precision);
  }
}

TEMPLATE_TEST_CASE("trsm takes each side, triangle, Op and diagonal", "", EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (int way = 0; way < 32; way += emulated ? 5 : 1) {
    const heddle::TrsmOptions options{heddle::Side(way % 2), Triangle(way / 2 % 2),
                                      heddle::Op(way / 4 % 4), way >= 16};
    const Index n = way % 3 == 0 ? 37 : 6,
                columns = way % 5 == 0 ? 1
                          : emulated   ? 4
                                       : 150,
                count = 2;
    const Index skip = options.unit_diagonal;
    const auto triangle = [&](const Dense& x, std::complex<double> rest) {
      return way / 2 % 2 == 0 ? part_of(x, skip, far, rest) : part_of(x, -far, -skip, rest);
    };
    const Dense given = Dense::of(batch_of<S>(samples.positive_definite(n).scaled(-1)), 0);
    Dense t = triangle(given, 0);
    for (Index j = 0; j < n * skip; ++j) t(j, j) = 1;
    if (way / 4 % 2 == 1) t = t.adjoint();
    for (auto& x : t.entries) x = way / 4 % 4 == 1 || way / 4 % 4 == 2 ? std::conj(x) : x;
    const auto a = several<S>(count, [&] { return triangle(given, unread); });
    on_both_routes(on_gpu ? n : 0, [&]<class P>() {
      CAPTURE(way);
      const auto x = several<S>(count, [&] {
        return way % 2 == 0 ? samples.random(n, columns) : samples.random(columns, n);
      });
      const Dense b = Dense::of(x, 1);
      const Outcomes out(count);
      const batched::Trsm<Space, S, P> trsm(space, n, columns, count, options);
      trsm(a, x, out.status);
      space.fence();
      CHECK(out.all_ok());
      check_close(way % 2 == 0 ? t * Dense::of(x, 1) : Dense::of(x, 1) * t, b, precision_of<S>());
    });
  }
}

TEMPLATE_TEST_CASE("QR and LU take any shape", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const auto& [rows, columns] :
       {std::pair<Index, Index>{1, 1}, {9, 4}, {3, 11}, {70, 37}, {35, 50}}) {
    const Index m = rows, n = columns, count = batch_for(m), k = std::min(m, n);
    if (emulated && m > 40) continue;
    const auto a = several<S>(count, [&] { return samples.random(m, n); });
    on_both_routes(k, [&]<class P>() {
      CAPTURE(m, n);
      const Outcomes out(count);
      for (const Factors factors : {Factors::thin, Factors::full}) {
        const Index inner = factors == Factors::full ? m : k;
        const HostView<S***> q("q", count, m, inner), r("r", count, inner, n),
            alone("alone", count, k, n);
        Kokkos::deep_copy(r, 7);
        const batched::Qr<Space, S, P> qr(space, m, n, count, {factors}),
            only_r(space, m, n, count, {Factors::none});
        qr(a, q, r, out.status);
        only_r(a, alone, out.status);
        space.fence();
        const Dense x = Dense::of(q, count - 1), y = Dense::of(r, count - 1);
        check_close(x * y, Dense::of(a, count - 1), precision);
        check_close(x.adjoint() * x, Dense::identity(inner), precision);
        CHECK((part_of(y, 1, far).norm() == 0 &&
               same_bits(y.block(0, 0, k, n), Dense::of(alone, count - 1))));
      }
      const HostView<S***> lu("lu", count, m, n);
      const HostView<int**> pivots("pivots", count, k);
      const batched::Getrf<Space, S, P> getrf(space, m, n, count);
      getrf(a, lu, pivots, out.status);
      space.fence();
      CHECK(out.all_ok());
      Dense given = Dense::of(a, 1), l = part_of(Dense::of(lu, 1), 1, far).block(0, 0, m, k);
      for (Index j = 0; j < k; ++j) l(j, j) = 1;
      for (Index at = 0; at < k * n; ++at)
        std::swap(given(at / n, at % n), given(pivots(1, at / n), at % n));
      check_close(l * part_of(Dense::of(lu, 1), -far, 0).block(0, 0, k, n), given, precision);
    });
  }
}

TEMPLATE_TEST_CASE("lstsq and pinv find the rank, and the shortest solution", "", EACH_SCALAR) {
  using S = TestType;
  constexpr Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const auto& [rows, columns] :
       {std::pair<Index, Index>{1, 1}, {33, 7}, {4, 9}, {12, 12}, {90, 41}, {37, 60}}) {
    const Index m = rows, n = columns, k = std::min(m, n), count = emulated ? 3 : 11;
    if (too_slow(m, n)) continue;
    const auto rank_of = [&](Index at) { return std::array{k, k / 2, k - 1, Index{0}}[at % 4]; };
    Index next = 0;
    const auto a = several<S>(count, [&] { return of_rank(samples, m, n, rank_of(next++)); });
    const auto b = several<S>(count, [&] { return samples.random(m, 2); });
    on_both_routes(k, [&]<class P>() {
      const HostView<S***> x("x", count, n, 2), inverse("inverse", count, n, m);
      const Outcomes solved(count), inverted(count);
      const batched::Lstsq<Space, S, P> lstsq(space, m, n, 2, count);
      const batched::Pinv<Space, S, P> pinv(space, m, n, count);
      lstsq(a, b, x, solved.rank, solved.status);
      pinv(a, inverse, inverted.rank, inverted.status);
      space.fence();
      CHECK((solved.all_ok() && inverted.all_ok()));
      for (Index at = 0; at < count; ++at) {
        CAPTURE(m, n, at);
        CHECK((solved.rank(at) == rank_of(at) && inverted.rank(at) == rank_of(at)));
        check_pseudoinverse(Dense::of(a, at), Dense::of(inverse, at), precision);
        check_close(Dense::of(x, at), Dense::of(inverse, at) * Dense::of(b, at), precision);
      }
    });
  }
}

TEMPLATE_TEST_CASE("a fit does not depend on its columns' units, unless rcond is given", "",
                   EACH_REAL) {
  using T = TestType;
  const auto space = EACH_SPACE();
  for (const int m : {20, 3000}) {
    if (emulated && m > 20) continue;
    const HostView<T**> a("a", m, 3);
    const HostView<T*> b("b", m);
    for (int i = 0; i < m; ++i) {
      const double t = 1e9 * i / m;
      a(i, 0) = 1;
      a(i, 1) = static_cast<T>(t);
      a(i, 2) = static_cast<T>(t * t);
      b(i) = static_cast<T>(2 + 3e-9 * t - 1e-18 * t * t);
    }
    const auto [x, rank, status] = heddle::lstsq(space, a, b);
    CHECK((rank == 3 && status == Status::ok));
    const double right[] = {2, 3e-9, -1e-18};
    for (int j = 0; j < 3; ++j) CHECK(std::abs(x(j) / right[j] - 1) < 1000 * precision_of<T>().ulp);
    CHECK(heddle::lstsq(space, a, b, {.rcond = 1e-5}).rank == 1);
  }
}

TEMPLATE_TEST_CASE("a matrix that fails has its status, and leaves its neighbours' bits", "",
                   EACH_SCALAR) {
  using S = TestType;
  const auto space = EACH_SPACE();
  auto samples = Samples::of<S>();
  for (const Index n : {3, 12, 35}) {
    const Index count = 7;
    if (emulated && n == 12) continue;
    const Dense good = samples.positive_definite(n), side = samples.random(n, 2);
    const auto a = batch_of<S>(std::vector<Sample>(count, {"", good})),
               b = batch_of<S>(std::vector<Sample>(count, {"", side}));
    // The textbook's singular matrix, whose last pivot is not exactly zero; and a plain zero.
    Dense counting = Dense::identity(n);
    for (Index at = 0; at < 9; ++at) counting(at / 3, at % 3) = static_cast<double>(at + 1);
    counting.copy_to(a, 1);
    Dense{n, n}.copy_to(a, 2);
    a(3, n - 1, 0) = NAN;
    b(4, 1, 1) = INFINITY;
    good.scaled(sizeof(RealFor<S>) == 4 ? -100 : -1000).copy_to(a, 5);
    side.scaled(100).copy_to(b, 5);
    on_both_routes(n, [&]<class P>() {
      const HostView<S***> x("x", count, n, 2);
      const Outcomes out(count);
      const auto check = [&](Status deficient) {
        space.fence();
        CAPTURE(n, deficient);
        const std::array right{Status::ok,         deficient,        deficient, Status::not_finite,
                               Status::not_finite, Status::overflow, Status::ok};
        for (Index at = 0; at < count; ++at) {
          CHECK(out.status(at) == right[at]);
          CHECK(all_nan(Dense::of(x, at)) == (right[at] != Status::ok));
        }
        CHECK(same_bits(Dense::of(x, 0), Dense::of(x, count - 1)));
        check_solves(good, Dense::of(x, 0), side, precision_of<S>());
      };
      const batched::Gesv<Space, S, P> gesv(space, n, 2, count);
      gesv(a, b, x, out.status);
      check(Status::singular);
      const batched::Posv<Space, S, P> posv(space, n, 2, count);
      posv(a, b, x, out.status);
      check(Status::not_positive_definite);
      const batched::Lstsq<Space, S, P> lstsq(space, n, n, 2, count);
      lstsq(a, b, x, out.rank, out.status);
      check(Status::ok);
      CHECK((out.rank(1) == n - 1 && out.rank(2) == 0 && out.rank(3) == 0));

      const HostView<S***> lu("lu", count, n, n);
      const HostView<int**> pivots("pivots", count, n);
      const batched::Getrf<Space, S, P> getrf(space, n, n, count);
      const batched::Getrs<Space, S, P> getrs(space, n, 2, count);
      getrf(a, lu, pivots, out.status);
      space.fence();
      CHECK((out.status(1) == Status::singular && lu(1, 0, 0) == S(7) && lu(1, 2, 2) == S(0)));
      getrs(lu, pivots, b, x, out.status);
      check(Status::singular);
      pivots(0, 1) = static_cast<int>(n);
      getrs(lu, pivots, b, x, out.status);
      space.fence();
      CHECK(out.status(0) == Status::out_of_domain);
    });
  }
}

TEMPLATE_TEST_CASE("solutions and determinants hold at both ends of the range", "", EACH_SCALAR) {
  using S = TestType;
  using T = RealFor<S>;
  // Not a constant: behind nvcc, g++ 12 crashes on a constant's members in a generic lambda.
  Precision precision = precision_of<S>();
  const auto space = EACH_SPACE();
  const int most = std::numeric_limits<T>::max_exponent - 8;
  const int exponents[] = {0, most, -most, -most - 16};
  for (const Index n : {2, 6, 34}) {
    // The Laplacian, with two rows exchanged and a column turned, has the determinant -i (n + 1).
    const std::complex<double> turn = heddle::Complex<S> ? std::complex(0.0, 1.0) : 1.0;
    Dense given{n, n};
    for (Index at = 0; at < n * n; ++at) {
      const Index i = at % n, j = at / n, row = i < 2 ? 1 - i : i;
      given(row, j) = (i == j ? 2.0 : std::abs(i - j) == 1 ? -1.0 : 0.0) * (j == 1 ? turn : 1.0);
    }
    const std::complex<double> expected = -turn * static_cast<double>(n + 1);
    int next = 0;
    const auto a = several<S>(4, [&] { return given.scaled(exponents[next++]); });
    on_both_routes(n, [&]<class P>() {
      const HostView<S***> x("x", 4, n, n);
      const HostView<S*> det("det", 4), sign("sign", 4);
      const HostView<T*> logarithm("logarithm", 4);
      const Outcomes solved(4), valued(4), logged(4);
      const batched::Gesv<Space, S, P> gesv(space, n, n, 4);
      const batched::Det<Space, S, P> determinant(space, n, 4);
      gesv(a, a, x, solved.status);
      determinant(a, det, valued.status);
      determinant(a, sign, logarithm, logged.status);
      space.fence();
      CHECK((solved.all_ok() && logged.all_ok()));
      const auto order = static_cast<double>(n);
      const auto apart = [](S found, std::complex<double> right) {
        return Kokkos::abs(Kokkos::complex<double>(found) - Kokkos::complex<double>(right));
      };
      CHECK(apart(det(0), expected) < 10 * order * order * precision.ulp);
      CHECK((valued.status(1) == Status::overflow && valued.status(2) == Status::ok &&
             det(2) == S(0)));
      for (int at = 0; at < 4; ++at) {
        CAPTURE(n, at);
        const Precision own{precision.ulp * (at == 3 ? 1024 : 1),
                            precision.least_normal};  // subnormal
        check_close(Dense::of(x, at), Dense::identity(n), own);
        CHECK(apart(sign(at), expected / (order + 1)) < 10 * precision.ulp);
        const double right = std::log(order + 1) + order * exponents[at] * std::numbers::ln2;
        CHECK(logarithm(at) == Catch::Approx(right).epsilon(10 * order * own.ulp));
      }
    });
  }
  const auto [sign, logarithm, status] = heddle::slogdet(space, HostView<S**>("zero", 5, 5));
  CHECK((sign == S(0) && logarithm == -INFINITY && status == Status::ok));
}

TEST_CASE("the one-line calls take single matrices, vectors and kept factors") {
  const auto space = EACH_SPACE();
  const HostView<double**, Kokkos::LayoutLeft> a("a", 2, 2);
  const HostView<double*> b("b", 2);
  a(0, 0) = 4;
  a(0, 1) = a(1, 0) = 2;
  a(1, 1) = 10;
  b(0) = 8;
  b(1) = 22;
  const auto is_right = [](const auto& found) {
    return found.status == Status::ok &&
           std::abs(found.x(0) - 1) + std::abs(found.x(1) - 2) < 1e-14;
  };
  CHECK(is_right(heddle::solve(space, a, b)));
  CHECK(is_right(heddle::solve(space, a, b, {.positive_definite = true})));
  CHECK(is_right(heddle::solve(space, heddle::lu(space, a), b)));
  CHECK(is_right(heddle::solve(space, heddle::cholesky(space, a), b)));
  CHECK(is_right(heddle::lstsq(space, a, b)));
  CHECK(heddle::cholesky(space, a).l(1, 1) == 3);
  CHECK(heddle::det(space, a).det == 36);
  CHECK(heddle::inv(space, a).x(0, 1) == Catch::Approx(-2.0 / 36));
  CHECK(heddle::pinv(space, a).x(1, 1) == Catch::Approx(4.0 / 36));
  CHECK(std::abs(heddle::qr(space, a).r(0, 0)) == Catch::Approx(std::sqrt(20.0)));
  CHECK((heddle::trsm(space, a, b) == Status::ok && b(0) == 2 && b(1) == Catch::Approx(1.8)));

  for (const Index count : {0, 1, 40}) {
    const HostView<double***> none("none", count, 0, 0), flat("flat", count, 0, 3);
    CHECK(heddle::solve(space, none, flat).x.extent(2) == 3);
    const auto found = heddle::lstsq(space, flat, HostView<double**>("b", count, 0));
    const auto [det, status] = heddle::det(space, none);
    if (count > 0) CHECK((found.x(count - 1, 2) == 0 && found.rank(0) == 0 && det(0) == 1));
  }
}

TEST_CASE("a linear plan takes smaller sizes, and refuses what does not fit") {
  const auto space = EACH_SPACE();
  auto samples = Samples::of<double>();
  const Index most = emulated ? 40 : 150;
  const batched::Gesv<Space, double> gesv(space, most, 5, 20);
  const batched::Lstsq<Space, double> lstsq(space, most, most, 5, 20);
  for (Index n = 1; n <= most; n += 1 + n * (emulated ? 4 : 1) / 2) {
    const Index count = n % 2 == 0 || emulated ? 1 : 20;
    const auto a = several<double>(count, [&] { return of_rank(samples, n, n, n); });
    const auto b = several<double>(count, [&] { return samples.random(n, 5); });
    const HostView<double***> x("x", count, n, 5), y("y", count, n, 5);
    const Outcomes out(count);
    gesv(a, b, x, out.status);
    lstsq(a, b, y, out.rank, out.status);
    space.fence();
    check_solves(Dense::of(a, 0), Dense::of(x, 0), Dense::of(b, 0), precision_of<double>());
    check_close(Dense::of(y, 0), Dense::of(x, 0), precision_of<double>());
  }
  CHECK(batched::Gesv<Space, double>(space, 4, 1, 1000).choice().name == "UNBLOCKED");
  CHECK(batched::Gesv<Space, double>(space, 300, 1, 1).choice().name == "BLOCKED");

  const HostView<double**> a("a", 3, 3), wide("wide", 3, 6), other("other", 3, 6), b("b", 4, 2);
  const HostView<Status*> status("status", 1);
  CHECK_ERROR(gesv(a, wide, other, status),
              "b must have at most the plan's 5 right-hand sides, but has 6");
  CHECK_ERROR(gesv(a, a, wide, status), "x must have extents (3, 3), but has (3, 6)");
  CHECK_ERROR(gesv(a, a, a, status), "x must not share its memory with a");
  CHECK_ERROR(heddle::solve(space, wide, a), "a must be square, but is 3 x 6");
  CHECK_ERROR(heddle::solve(space, a, b), "b must have extents (3, 2), but has (4, 2)");
  CHECK_ERROR(heddle::pinv(space, a, {.rcond = -1}), "rcond must be 0 or more, but is -1");
  CHECK_ERROR((batched::Gesv<Space, double, batched::Unblocked>(space, 300, 1, 1)),
              "use Blocked or Auto");
}
