#include <numbers>

#include <heddle/batched.hpp>

#include "interface/support.hpp"

HEDDLE_BATCHED_EXTERN(double);  // examples/common/solvers.cpp has HEDDLE_BATCHED_INSTANTIATE

namespace interface::of_batched {

using namespace heddle::batched;
using heddle::Factors, heddle::Job, heddle::Side, heddle::Signs, heddle::Status, heddle::Triangle;

/// Its eigenvalues and singular values are 1 and 3.
View<double**> example() { return matrix(2, 2, {2, 1, 1, 2}); }
View<double*> vector(int n) { return View<double*>("x", n); }

TEST_CASE("the solvers' settings and statuses") {
  using namespace heddle::settings;
  CHECK(variables({tune_eigh_lanes_up_to, tune_svd_lanes_up_to, tune_eigh_values_lanes_up_to,
                   tune_svd_values_lanes_up_to, tune_two_stage_from, tune_two_stage_values_from}) ==
        "TUNE_EIGH_LANES_UP_TO TUNE_SVD_LANES_UP_TO TUNE_EIGH_VALUES_LANES_UP_TO "
        "TUNE_SVD_VALUES_LANES_UP_TO TUNE_TWO_STAGE_FROM TUNE_TWO_STAGE_VALUES_FROM");
  CHECK(variables({tune_ormqr_block_size, tune_gebrd_block_size, tune_sytrd_block_size,
                   tune_sytrd_fuse_panel_update, tune_sy2sb_bandwidth, tune_sy2sb_ormqr_nb,
                   tune_sb2st_back_tile, tune_stedc_recursion_threshold}) ==
        "TUNE_ORMQR_BLOCK_SIZE TUNE_GEBRD_BLOCK_SIZE TUNE_SYTRD_BLOCK_SIZE "
        "TUNE_SYTRD_FUSE_PANEL_UPDATE TUNE_SY2SB_BANDWIDTH TUNE_SY2SB_ORMQR_NB "
        "TUNE_SB2ST_BACK_TILE TUNE_STEDC_RECURSION_THRESHOLD");
  CHECK(variables({tune_thread_up_to, tune_eigh_warp_up_to, tune_svd_warp_up_to, tune_latrd_wg_hint,
                   tune_sb2st_back_subs, tune_stedc_merge_variant, tune_stedc_threads_per_root,
                   tune_stedc_wg_multiplier, gpu_workspace_mib}) ==
        "TUNE_THREAD_UP_TO TUNE_EIGH_WARP_UP_TO TUNE_SVD_WARP_UP_TO TUNE_LATRD_WG_HINT "
        "TUNE_SB2ST_BACK_SUBS TUNE_STEDC_MERGE_VARIANT TUNE_STEDC_THREADS_PER_ROOT "
        "TUNE_STEDC_WG_MULTIPLIER GPU_WORKSPACE_MIB");
  std::string words;
  for (const Status status :
       {Status::ok, Status::not_finite, Status::not_positive_definite, Status::no_convergence,
        Status::overflow, Status::singular, Status::out_of_domain})
    words.append(heddle::to_string(status)).append(",");
  CHECK(words ==
        "ok,not finite,not positive definite,no convergence,overflow,singular,out of domain,");
}

TEST_CASE("the solvers in one line") {
  const auto a = example();
  const heddle::Eigenpairs pairs = heddle::eigh(a, heddle::EighOptions{.job = Job::vectors,
                                                                       .triangle = Triangle::upper,
                                                                       .first = 1,
                                                                       .count = 1,
                                                                       .settings = {}});
  CHECK((pairs.status == Status::ok && pairs.w(0) == near(3) &&
         pairs.v(0, 0) == near(pairs.v(1, 0))));
  CHECK(heddle::eigh(Host(), a, a, {.job = Job::values}).w(1) == near(1));

  const heddle::SingularTriplets triplets = heddle::svd(
      a, heddle::SvdOptions{.factors = Factors::full, .signs = Signs::nonnegative, .settings = {}});
  CHECK((triplets.status == Status::ok &&
         triplets.u(0, 0) * triplets.s(0) * triplets.vh(0, 1) == near(1.5)));
  const heddle::PolarFactors factors =
      heddle::polar(a, heddle::PolarOptions{.signs = Signs::proper, .settings = {}});
  CHECK((factors.status == Status::ok && factors.r(0, 0) == near(1) && factors.s(0, 1) == near(1)));
}

TEST_CASE("the solvers as plans") {
  const auto a = example(), u = example(), v = example();
  const auto w = vector(2);
  const View<Status*> status("status", 1);
  const Syev<Host, double> syev(Host(), 2, 1);
  syev(a, w, v, status);
  CHECK((w(1) == near(3) && !syev.describe().empty()));
  const Sygv<Host, double> sygv(Host(), 2, 1, {.triangle = Triangle::lower});
  sygv(a, a, w, v, status);
  CHECK((w(1) == near(1) && !sygv.describe().empty()));
  const Gesvd<Host, double> gesvd(Host(), 2, 2, 1, {.factors = Factors::thin});
  gesvd(a, u, w, v, status);
  CHECK((w(0) == near(3) && !gesvd.describe().empty()));
  const Polar<Host, double> polar(Host(), 2, 1);
  polar(a, u, v, status);
  CHECK((v(0, 0) == near(2) && !polar.describe().empty()));
}

TEST_CASE("the solvers inside a kernel") {
  const heddle::blas::OneThread team;
  const auto w = vector(2);
  const auto r = example(), s = example();
  const auto work =
      vector(std::max({TeamSyev<>::workspace<double>(2), TeamSygv<>::workspace<double>(2),
                       TeamGesvd<>::workspace<double>(2, 2), TeamPolar<>::workspace<double>(2)}));
  CHECK((TeamSyev<>::invoke(team, example(), w, work) == Status::ok && w(1) == near(3)));
  CHECK((TeamSygv<>::invoke(team, example(), example(), w, work) == Status::ok && w(1) == near(1)));
  CHECK((TeamGesvd<Factors::none>::invoke(team, example(), w, work) == Status::ok &&
         w(0) == near(3)));
  CHECK((TeamPolar<>::invoke(team, example(), r, s, work) == Status::ok && r(1, 1) == near(1)));
  CHECK((SerialGesvd<Factors::none>::invoke(example(), w, work) == Status::ok && w(1) == near(1)));
  CHECK((SerialPolar<>::invoke(example(), r, s, work) == Status::ok && s(1, 0) == near(1)));

  double a[2][2] = {{2, 1}, {1, 2}}, b[2][2] = {{4, 0}, {0, 4}}, values[2];
  CHECK((SerialSygv<>::invoke(a, b, values) == Status::ok && values[1] == near(0.75)));
  CHECK(std::abs(a[0][1]) == near(std::sqrt(0.125)));

  using Lanes = LanesFor<Host, double>;
  const View<double***> batch(r.data(), 1, 2, 2);
  Kokkos::deep_copy(r, example());
  Lanes packed[2][2], lanes_of_w[2];
  load_lanes(batch, 0, packed);
  const LaneStatuses statuses = SerialSyev<>::invoke(packed, lanes_of_w);
  store_lanes(packed, batch, 0);
  CHECK(
      (statuses == Status::ok && statuses[0] == statuses.lanes[1] && lanes_of_w[1][0] == near(3)));
  CHECK(std::abs(r(0, 1)) == near(std::sqrt(0.5)));
}

TEST_CASE("pairs in an interval, and functions of a matrix") {
  const auto a = example(), x = example();
  const auto [w, v, found, status] = heddle::eigh(a, heddle::Interval(2, 4));
  CHECK((found == 1 && w(0) == near(3) && heddle::eigh(a, a, heddle::Interval(0, 2)).found == 2));
  const auto square = KOKKOS_LAMBDA(double value) { return value * value; };
  CHECK(heddle::funm(a, square, {.triangle = Triangle::upper}).x(0, 1) == near(4));

  const View<Status*> statuses("status", 1);
  const View<int*> counts("found", 1);
  const auto values = vector(2);
  Syev<Host, double>(Host(), 2, 1)(a, heddle::Interval(0, 2), values, x, counts, statuses);
  CHECK(counts(0) == 1);
  Funm<Host, double, decltype(square)>(Host(), 2, 1, square)(a, x, statuses);
  CHECK(x(0, 0) == near(5));
  const auto work = vector(TeamFunm<>::workspace<double>(2));
  CHECK(TeamFunm<>::invoke(heddle::blas::OneThread(), a, square, x, work) == Status::ok);
  CHECK((SerialFunm<>::invoke(a, square, x, work) == Status::ok && x(1, 0) == near(4)));
}

TEST_CASE("linear systems in one line") {
  const auto a = example(), b = matrix(2, 1, {3, 3});
  const auto [x, status] =
      heddle::solve(Host(), a, b, {.positive_definite = true, .triangle = Triangle::upper});
  CHECK((status == Status::ok && x(0, 0) == near(1)));
  const auto lu = heddle::lu(a);
  CHECK((lu.lu(1, 0) == near(0.5) && lu.pivots(0) == 0 && heddle::solve(lu, b).x(1, 0) == near(1)));
  const auto factor = heddle::cholesky(a, {.triangle = Triangle::lower});
  CHECK((factor.l(0, 1) == 0 && heddle::solve(factor, b).x(1, 0) == near(1)));
  CHECK(heddle::inv(a).x(0, 0) == near(2.0 / 3));
  const auto qr = heddle::qr(a, {.factors = Factors::full});
  CHECK(qr.q(0, 0) * qr.r(0, 0) == near(2));
  const auto logarithm = heddle::slogdet(a);
  CHECK((heddle::det(a).det == near(3) && logarithm.sign == 1 &&
         logarithm.logabsdet == near(std::log(3))));
  CHECK((heddle::lstsq(a, b).x(0, 0) == near(1) && heddle::pinv(a, {.rcond = 0.5}).rank == 1));
  CHECK(heddle::trsm(a, b,
                     {.side = Side::left,
                      .triangle = Triangle::lower,
                      .op = heddle::Op::none,
                      .unit_diagonal = true}) == Status::ok);
  CHECK(b(1, 0) == near(0));
}

TEST_CASE("linear systems as plans") {
  const Host space;
  const auto a = example(), f = example(), r = example(), x = example();
  const View<Status*> status("status", 1);
  const View<int*> pivots("pivots", 2), rank("rank", 1);
  const auto det = vector(1), logarithm = vector(1);
  const auto is_identity = [&] {
    return std::exchange(x(0, 0), 0) == near(1) && x(0, 1) == near(0);
  };
  const Gesv<Host, double, Unblocked> gesv(space, 2, 2, 1);
  gesv(a, a, x, status);
  CHECK((is_identity() && gesv.choice().name == "UNBLOCKED" && !gesv.describe().empty()));
  Posv<Host, double, Blocked>(space, 2, 2, 1, {.triangle = Triangle::upper})(a, a, x, status);
  CHECK(is_identity());
  Getrf<Host, double>(space, 2, 2, 1)(a, f, pivots, status);
  Getrs<Host, double>(space, 2, 2, 1)(f, pivots, a, x, status);
  CHECK(is_identity());
  Potrf<Host, double>(space, 2, 1)(a, f, status);
  Potrs<Host, double>(space, 2, 2, 1)(f, a, x, status);
  CHECK(is_identity());
  Lstsq<Host, double>(space, 2, 2, 2, 1)(a, a, x, rank, status);
  CHECK(is_identity());
  Qr<Host, double>(space, 2, 2, 1)(a, f, r, status);
  Qr<Host, double>(space, 2, 2, 1, {.factors = Factors::none})(a, x, status);
  Trsm<Host, double>(space, 2, 2, 1, {.triangle = Triangle::upper})(r, x, status);
  CHECK(is_identity());
  Inverse<Host, double>(space, 2, 1)(a, f, status);
  Pinv<Host, double>(space, 2, 2, 1)(a, x, rank, status);
  CHECK(x(0, 1) == near(f(0, 1)));
  const Det<Host, double> determinant(space, 2, 1);
  determinant(a, det, status);
  CHECK(det(0) == near(3));
  determinant(a, det, logarithm, status);
  CHECK((det(0) == 1 && logarithm(0) == near(std::log(3))));
}

TEST_CASE("linear systems inside a kernel") {
  const heddle::blas::OneThread team;
  const auto a = example(), f = example(), l = example(), x = example(), r = example();
  const auto work =
      vector(TeamLstsq::workspace<double>(2, 2, 2) + SerialGesv::workspace<double>(2, 2, 2));
  int pivots[2], rank = 0;
  double det = 0, logarithm = 0;
  const auto solves = [&](const auto& routine) {
    const auto b = example();
    return routine(b) == Status::ok && b(0, 0) == near(1) && b(0, 1) == near(0);
  };
  CHECK(solves([&](const auto& b) { return TeamGesv::invoke(team, a, b, work); }));
  CHECK(solves([&](const auto& b) { return SerialPosv<>::invoke(a, b, work); }));
  CHECK(SerialGetrf::invoke(f, pivots, work) == Status::ok);
  CHECK(solves([&](const auto& b) { return SerialGetrs::invoke(f, pivots, b, work); }));
  CHECK(SerialPotrf<>::invoke(l, work) == Status::ok);
  CHECK(solves([&](const auto& b) { return SerialPotrs::invoke(l, b, work); }));
  CHECK(solves([&](const auto& b) { return SerialLstsq::invoke(a, a, b, rank, work); }));
  CHECK((SerialInverse::invoke(a, f, work) == Status::ok &&
         SerialPinv::invoke(a, x, rank, work) == Status::ok && x(0, 1) == near(f(0, 1))));
  CHECK((SerialDet::invoke(a, det, work) == Status::ok && det == near(3)));
  CHECK((SerialSlogdet::invoke(a, det, logarithm, work) == Status::ok && det == 1));
  CHECK((SerialQr::invoke(a, x, r, work) == Status::ok && x(0, 0) * r(0, 0) == near(2)));
  CHECK((SerialTrsm<>::invoke(a, f, work) == Status::ok && f(0, 0) == near(1.0 / 3)));
}

TEST_CASE("the stages") {
  const Host space;
  const auto d = vector(2), e = vector(1), tau = vector(1), tau_q = vector(2), tau_p = vector(2);
  const auto z = example(), vh = example(), band = example(), kept = example();
  const StageOptions lower{.triangle = Triangle::lower, .settings = {}};
  const ApplyOptions left{
      .side = Side::left, .op = heddle::Op::none, .triangle = Triangle::lower, .settings = {}};
  const auto check_pair = [&] { CHECK((d(1) == near(3) && z(0, 1) == near(z(1, 1)))); };

  auto a = example();
  CHECK(sytrd(space, a, d, e, tau, lower) == Status::ok);
  CHECK(steqr(space, d, e, z) == Status::ok);
  ormtr(space, a, tau, z, left);
  check_pair();

  CHECK(sy2sb(space, a = example(), band, tau) == Status::ok);
  CHECK(sb2st(space, band, d, e, kept) == Status::ok);
  CHECK(stedc(space, d, e, z) == Status::ok);
  sb2st_back(space, band, kept, z);
  sy2sb_back(space, a, tau, z);
  check_pair();

  CHECK(gebrd(space, a = example(), d, e, tau_q, tau_p) == Status::ok);
  CHECK(bdsdc(space, d, e, z, vh) == Status::ok);
  ormbr_q(space, a, tau_q, z);
  ormbr_p(space, a, tau_p, vh, {.side = Side::right, .op = heddle::Op::transpose});
  CHECK(z(0, 0) * d(0) * vh(0, 1) == near(1.5));

  CHECK(geqrf(space, a = example(), tau_q) == Status::ok);
  const auto identity = matrix(2, 2, {1, 0, 0, 1});
  ormqr(space, a, tau_q, identity);
  orgqr(space, a, tau_q);
  CHECK((a(0, 0) == near(2 * a(1, 0)) && a(0, 0) == near(identity(0, 0))));
  CHECK((potrf(space, a = example()) == Status::ok && a(0, 0) == near(std::sqrt(2.0))));
}

/// The second difference matrix, whose values are 2 - 2 cos(k pi / (n + 1)).
View<double**> second_difference(int n) {
  const View<double**> a("a", n, n);
  for (int i = 0; i < n; ++i) {
    a(i, i) = 2;
    if (i > 0) a(i, i - 1) = a(i - 1, i) = -1;
  }
  return a;
}

template <class Policy>
void check_route(int order, const char* name) {
  const Syev<Host, double, Policy> plan(Host(), order, 1);
  CHECK(plan.choice().name == name);
  for (int n = order; n > 0; n = std::min(n - 1, 3 * n / 4)) {
    const auto w = vector(n);
    const View<double**> v("v", n, n);
    const View<Status*> status("status", 1);
    plan(second_difference(n), w, v, status);
    const double angle = std::numbers::pi / (n + 1);
    CHECK((status(0) == Status::ok && w(0) == near(2 - 2 * std::cos(angle))));
    CHECK(std::abs(v(0, 0)) == near(std::sqrt(2.0 / (n + 1)) * std::sin(angle)));
  }
}

TEST_CASE("a policy names a solver's route") {
  check_route<heddle::Auto>(3, "JACOBI");
  check_route<Jacobi>(4, "JACOBI");
  check_route<QrIteration>(150, "QR_ITERATION");
  check_route<DivideAndConquer>(6, "DIVIDE_AND_CONQUER");
  check_route<TwoStage>(70, "TWO_STAGE");
  check_route<heddle::OneOf<Jacobi, TwoStage>>(5, "TWO_STAGE");
  CHECK_THROWS_AS((Syev<Host, double, Jacobi>(Host(), 5, 1)), heddle::Error);
  CHECK_THROWS_AS((Syev<Host, double, QrIteration>(Host(), 257, 1)), heddle::Error);

  const auto w = vector(2);
  const View<double**> r("r", 2, 2), s("s", 2, 2);
  const View<Status*> status("status", 1);
  Sygv<Host, double, Jacobi>(Host(), 2, 1)(example(), matrix(2, 2, {2, 0, 0, 2}), w, status);
  CHECK((w(0) == near(0.5) && w(1) == near(1.5)));
  const Gesvd<Host, double, Jacobi> values(Host(), 5, 5, 1, {.factors = Factors::none});
  values(example(), w, status);
  CHECK((w(0) == near(3) && values.choice().origin == heddle::tune::Choice::Origin::only));
  CHECK_THROWS_AS(values(View<double**>("a", 3, 2), w, status), heddle::Error);
  Polar<Host, double, Jacobi>(Host(), 2, 1, {Signs::proper})(example(), r, s, status);
  CHECK((r(0, 0) == near(1) && s(0, 1) == near(1)));
}

TEST_CASE("a plan has memory for the route of any smaller matrix") {
  const View<Status*> status("status", 1);
  const auto s = vector(2);
  const Gesvd<Host, double, heddle::OneOf<Jacobi, DivideAndConquer>> square(
      Host(), 4, 4, 1, {.factors = Factors::none});
  square(matrix(3, 2, {3, 0, 0, 2, 4, 0}), s, status);
  CHECK((square.choice().name == "JACOBI" && s(0) == near(5) && s(1) == near(2)));

  const Gesvd<Host, double, heddle::OneOf<QrIteration, TwoStage>> lanes(Host(), 200, 200, 1);
  CHECK(lanes.choice().name == "QR_ITERATION");
}

}  // namespace interface::of_batched
