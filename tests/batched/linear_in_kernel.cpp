// The linear solvers and matrix functions inside a user's kernel. The one-line calls, which have
// tests of their own, say what is right.
#include "batched/support.hpp"

namespace {

struct Logarithm {
  template <class T>
  KOKKOS_FUNCTION T operator()(T value) const {
    return std::log(value);
  }
};

using heddle::Triangle;
using Pack = heddle::simd::Pack<double>;

template <class View>
auto matrix(const View& view, Index b) {
  return Kokkos::subview(view, b, Kokkos::ALL, Kokkos::ALL);
}

template <class S>
HostView<S***> copy_of(const HostView<S***>& x) {
  return batch_of<S>(Dense::of(x, 0));
}

}  // namespace

TEMPLATE_TEST_CASE("a team solves linear systems with a caller's workspace", "", float,
                   Kokkos::complex<double>) {
  using S = TestType;
  using T = RealFor<S>;
  constexpr int m = 14, n = 11, columns = 3;
  auto samples = Samples::of<S>();
  const auto square = batch_of<S>(samples.unitary(n)),
             definite = batch_of<S>(samples.positive_definite(n));
  const auto tall =
      batch_of<S>(samples.unitary(m).block(0, 0, m, 5) * samples.unitary(n).block(0, 0, 5, n));
  const auto b = batch_of<S>(samples.random(n, columns)),
             data = batch_of<S>(samples.random(m, columns));
  const auto same = [](const auto& found, const auto& right) {
    check_close(Dense::of(found, 0), Dense::of(right, 0), precision_of<S>());
  };
  for (const int threads : {1, Host{}.concurrency()}) {
    const auto lu = copy_of(square), l = copy_of(definite), inverse = copy_of(square),
               logarithm = copy_of(definite);
    const HostView<S***> x[] = {copy_of(b), copy_of(b), copy_of(b),
                                copy_of(b), copy_of(b), copy_of(b)};
    const HostView<S***> q("q", 1, m, m), r("r", 1, m, n), pinv("pinv", 1, n, m);
    const HostView<int*> pivots("pivots", n);
    const HostView<T*> work("work", std::max({batched::TeamPinv::workspace<S>(m, n),
                                              batched::TeamQr::workspace<S>(m, n),
                                              batched::TeamFunm<>::workspace<S>(n)}));
    const Logarithm log{};
    S det, sign;
    T logabsdet = 0;
    int rank = 0, passed = 0;
    Kokkos::parallel_for(Kokkos::TeamPolicy<Host>(1, threads), [&](const auto& team) {
      const auto at = [](const auto& view) { return matrix(view, 0); };
      S own_det, own_sign;
      T own_logarithm;
      int ranks[2];
      const Status statuses[] = {
          batched::TeamGesv::invoke(team, at(square), at(x[0]), work),
          batched::TeamGetrf::invoke(team, at(lu), pivots, work),
          batched::TeamGetrs::invoke(team, at(lu), pivots, at(x[1]), work),
          batched::TeamPosv<Triangle::upper>::invoke(team, at(definite), at(x[2]), work),
          batched::TeamPotrf<>::invoke(team, at(l), work),
          batched::TeamPotrs::invoke(team, at(l), at(x[3]), work),
          batched::TeamTrsm<Triangle::lower, heddle::Op::conjugate_transpose>::invoke(
              team, at(definite), at(x[4]), work),
          batched::TeamInverse::invoke(team, at(inverse), at(inverse), work),
          batched::TeamDet::invoke(team, at(square), own_det, work),
          batched::TeamSlogdet::invoke(team, at(definite), own_sign, own_logarithm, work),
          batched::TeamQr::invoke(team, at(tall), at(q), at(r), work),
          batched::TeamLstsq::invoke(team, at(tall), at(data), at(x[5]), ranks[0], work),
          batched::TeamPinv::invoke(team, at(tall), at(pinv), ranks[1], work),
          batched::TeamFunm<>::invoke(team, at(logarithm), log, at(logarithm), work)};
      if (team.team_rank() != threads - 1) return;
      passed = static_cast<int>(std::ranges::count(statuses, Status::ok));
      det = own_det;
      sign = own_sign;
      logabsdet = own_logarithm;
      rank = ranks[0] + ranks[1];
    });
    CHECK((passed == 14 && rank == 10));
    for (int k = 0; k < 4; ++k) same(x[k], heddle::solve(k < 2 ? square : definite, b).x);
    const auto substituted = copy_of(b);
    heddle::trsm(definite, substituted, {.op = heddle::Op::conjugate_transpose});
    same(x[4], substituted);
    same(x[5], heddle::lstsq(tall, data).x);
    same(l, heddle::cholesky(definite).l);
    same(inverse, heddle::inv(square).x);
    same(pinv, heddle::pinv(tall).x);
    same(logarithm, heddle::funm(definite, log).x);
    check_close(Dense::of(q, 0) * Dense::of(r, 0), Dense::of(tall, 0), precision_of<S>());
    const auto size = [](S value) { return Kokkos::abs(Kokkos::complex<double>(value)); };
    double trace = 0;
    for (int j = 0; j < n; ++j) trace += Dense::of(logarithm, 0)(j, j).real();
    CHECK(size(det - heddle::det(square).det(0)) + size(sign - S(1)) + std::abs(logabsdet - trace) <
          1e-4);
  }
}

TEST_CASE("with fixed sizes, linear systems in lanes need no workspace") {
  auto samples = Samples::of<double>();
  std::vector<Sample> all(Pack::size);
  for (int lane = 0; lane < Pack::size; ++lane)
    all[lane].a = lane == 1 ? Dense{3, 3} : samples.positive_definite(3);
  const auto given = batch_of<double>(all);
  Pack a[3][3], inverse[3][3], root[3][3], x[3] = {1, 2, 3}, y[3] = {1, 2, 3}, z[3], det, rank;
  const Pack b[3] = {1, 2, 3};
  batched::load_lanes(given, 0, a);
  const auto solved = batched::SerialGesv::invoke(a, x),
             definite = batched::SerialPosv<>::invoke(a, y);
  const auto inverted = batched::SerialInverse::invoke(a, inverse);
  CHECK(batched::SerialDet::invoke(a, det) == Status::ok);
  CHECK(batched::SerialLstsq::invoke(a, b, z, rank) == Status::ok);
  const auto square_root = KOKKOS_LAMBDA(double w) { return std::sqrt(w); };
  CHECK(batched::SerialFunm<>::invoke(a, square_root, root) == Status::ok);
  CHECK((solved[1] == Status::singular && definite[1] == Status::not_positive_definite &&
         inverted[1] == Status::singular));
  CHECK((det[1] == 0 && rank[1] == 0 && z[0][1] == 0 && std::isnan(x[0][1])));
  const HostView<double***> inverses("inverses", Pack::size, 3, 3),
      roots("roots", Pack::size, 3, 3);
  batched::store_lanes(inverse, inverses, 0);
  batched::store_lanes(root, roots, 0);
  for (int lane = 0; lane < Pack::size; lane += 2) {
    const Dense& matrix = all[lane].a;
    const auto check_solution = [&](const Pack(&found)[3]) {
      check_close(matrix * Dense{3, 1, {found[0][lane], found[1][lane], found[2][lane]}},
                  Dense{3, 1, {1, 2, 3}}, precision_of<double>());
    };
    check_solution(x);
    check_solution(y);
    check_solution(z);
    check_close(matrix * Dense::of(inverses, lane), Dense::identity(3), precision_of<double>());
    check_close(Dense::of(roots, lane) * Dense::of(roots, lane), matrix, precision_of<double>());
    CHECK((std::abs(det[lane] - determinant(matrix)) < 1e-13 && rank[lane] == 3));
  }

  const float plain[2][2] = {{0, 2}, {4, 1}};
  float side[2] = {2, 9};
  CHECK((batched::SerialGesv::invoke(plain, side) == Status::ok && side[0] == 2 && side[1] == 1));
}
