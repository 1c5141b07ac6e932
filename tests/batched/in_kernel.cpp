// The routines that run inside a user's kernel.
#include "batched/support.hpp"

namespace {

using heddle::Factors;
using heddle::Job;
using Pack = heddle::simd::Pack<double>;

template <class View>
auto matrix(const View& view, Index b) {
  return Kokkos::subview(view, b, Kokkos::ALL, Kokkos::ALL);
}

template <class View>
auto row(const View& view, Index b) {
  return Kokkos::subview(view, b, Kokkos::ALL);
}

/// Moves matrices between a batch and the lanes of an array. A vector is its one row.
template <int M, int N>
void exchange(bool in, const HostView<double***>& view, Index first, Pack (&x)[M][N]) {
  for (int at = 0; at < M * N * Pack::size; ++at) {
    const int lane = at / (M * N), i = at % M, j = at / M % N;
    if (in) heddle::simd::set_lane(x[i][j], lane, view(first + lane, i, j));
    if (!in) view(first + lane, i, j) = x[i][j][lane];
  }
}

std::vector<double> only_row(const HostView<double***>& view, Index b) {
  return values_of(matrix(view, b), 0);
}

}  // namespace

TEMPLATE_TEST_CASE("serial and team routines solve with a caller's workspace", "", float,
                   Kokkos::complex<double>) {
  using S = TestType;
  using Syev = batched::TeamSyev<Job::vectors, heddle::Triangle::upper>;
  using Gesvd = batched::TeamGesvd<Factors::full>;
  constexpr Precision precision = precision_of<S>();
  auto samples = Samples::of<S>();
  for (const auto& [rows, columns] : {std::pair{1, 1}, {7, 3}, {6, 11}}) {
    for (const int threads : {1, Host{}.concurrency()}) {
      const int m = rows, n = columns;
      const auto all = samples.families(n, n, true);
      const Index count = 24;
      const auto a = batch_of<S>(all), v = batch_of<S>(all), general = batch_of<S>(all);
      const auto x = batch_of<S>(samples.families(m, n, false)),
                 b = batch_of<S>(samples.positive_definite(n));
      const HostView<S***> u("u", count, m, m), vh("vh", count, n, n), r("r", count, n, n),
          stretch("stretch", count, n, n);
      const HostView<RealFor<S>**> w("w", count, n), other("other", count, n),
          s("s", count, std::min(m, n));
      const HostView<RealFor<S>**> work(
          "work", count,
          std::max({batched::TeamSygv<>::workspace<S>(n), Gesvd::workspace<S>(m, n),
                    batched::SerialPolar<>::workspace<S>(n)}));
      const HostView<int*> passed("passed", count);
      Kokkos::parallel_for(Kokkos::TeamPolicy<Host>(count, threads), [&](const auto& team) {
        const Index k = team.league_rank();
        const Status each[] = {Syev::invoke(team, matrix(v, k), row(w, k), row(work, k)),
                               batched::TeamSygv<>::invoke(team, matrix(general, k), matrix(b, 0),
                                                           row(other, k), row(work, k)),
                               Gesvd::invoke(team, matrix(x, k), matrix(u, k), row(s, k),
                                             matrix(vh, k), row(work, k))};
        if (team.team_rank() > 0) return;
        const Status last = batched::SerialPolar<>::invoke(matrix(a, k), matrix(r, k),
                                                           matrix(stretch, k), row(work, k));
        passed(k) = static_cast<int>(std::ranges::count(each, Status::ok)) + (last == Status::ok);
      });
      for (Index k = 0; k < count; ++k) {
        CAPTURE(m, n, threads, all[k].name);
        CHECK(passed(k) == 4);
        const Dense given = Dense::of(a, k), z = Dense::of(v, k);
        CHECK(std::ranges::is_sorted(values_of(w, k)));
        check_ratios(ratios(given, z, values_of(w, k), z.adjoint(), precision));
        check_ratios(pair_ratios(given, Dense::of(b, 0), values_of(other, k), Dense::of(general, k),
                                 precision));
        check_ratios(
            ratios(Dense::of(x, k), Dense::of(u, k), values_of(s, k), Dense::of(vh, k), precision));
        check_close(Dense::of(r, k) * Dense::of(stretch, k), given, precision);
      }
    }
  }
}

TEST_CASE("arrays of packs need no workspace, and give the batched calls' bits") {
  auto all = Samples::of<double>().families(3, 3, false);
  all[1].a(2, 0) = std::nan("");
  const auto a = batch_of<double>(all),
             wide = batch_of<double>(Samples::of<double>().families(2, 5, false));
  const Index count = std::ssize(all) / Pack::size * Pack::size;
  const HostView<double***> v("v", count, 3, 3), r("r", count, 3, 3), w("w", count, 1, 3),
      vh("vh", count, 2, 5), s("s", count, 1, 2);
  const auto eigh = heddle::eigh(a);
  const auto polar = heddle::polar(a, {heddle::Signs::proper});
  const auto svd = heddle::svd(wide);
  for (Index first = 0; first < count; first += Pack::size) {
    Pack f[3][3] = {}, rotation[3][3], stretch[3][3], values[1][3], x[2][5] = {}, u[2][2],
         two[1][2];
    exchange(true, a, first, f), exchange(true, wide, first, x);
    const auto status = batched::SerialPolar<heddle::Signs::proper>::invoke(f, rotation, stretch);
    CHECK((status == Status::ok) == (first > 0));
    CHECK(batched::SerialSyev<>::invoke(f, values[0])[1] ==
          (first > 0 ? Status::ok : Status::not_finite));
    CHECK(batched::SerialGesvd<>::invoke(x, u, two[0], x) == Status::ok);
    exchange(false, r, first, rotation), exchange(false, v, first, f),
        exchange(false, w, first, values);
    exchange(false, vh, first, x), exchange(false, s, first, two);
  }
  for (Index b = 2; b < count; ++b) {
    CAPTURE(all[b].name);
    CHECK(only_row(w, b) == values_of(eigh.w, b));
    CHECK(only_row(s, b) == values_of(svd.s, b));
    CHECK(same_bits(Dense::of(v, b), Dense::of(eigh.v, b)));
    CHECK(same_bits(Dense::of(r, b), Dense::of(polar.r, b)));
    CHECK(same_bits(Dense::of(vh, b), Dense::of(svd.vh, b)));
  }
  CHECK(all_nan(Dense::of(r, 1)));
}

TEST_CASE("views with static extents need no workspace") {
  const HostView<double[2][2]> a("a");
  const HostView<double[2]> w("w"), s("s");
  a(0, 0) = 1, a(1, 0) = a(0, 1) = 2, a(1, 1) = 1;
  CHECK(batched::SerialSyev<Job::values>::invoke(a, w) == Status::ok);
  CHECK(batched::SerialGesvd<Factors::none>::invoke(a, s) == Status::ok);
  check_values({w(0), w(1), s(0), s(1), a(1, 0)}, {-1, 3, 3, 1, 2}, 1, precision_of<double>());
}
