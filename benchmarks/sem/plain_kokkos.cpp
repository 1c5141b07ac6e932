#include "sem/common.hpp"
#include "sem/peers.hpp"

namespace bench {
namespace {

using Host = std::conditional_t<on_gpu, Kokkos::DefaultHostExecutionSpace, Main>;

template <int N>
void apply(const PoissonData& data) {
  using Policy = Kokkos::TeamPolicy<Host>;
  using Cube = Kokkos::View<double[N][N][N], Kokkos::LayoutRight, Host::scratch_memory_space>;
  using In = Kokkos::View<const double* [N][N][N], Kokkos::LayoutRight, Kokkos::HostSpace>;
  const auto field = [&](const double* values) { return In(values, data.elements); };
  const In u = field(data.u), g11 = field(data.factors[0]), g22 = field(data.factors[1]),
           g33 = field(data.factors[2]), g12 = field(data.factors[3]), g13 = field(data.factors[4]),
           g23 = field(data.factors[5]);
  const Kokkos::View<double* [N][N][N], Kokkos::LayoutRight, Kokkos::HostSpace> out(data.out,
                                                                                    data.elements);
  const Kokkos::View<const double[N][N], Kokkos::LayoutLeft, Kokkos::HostSpace> d(
      data.derivative.data());

  const auto policy = Policy(static_cast<int>(data.elements), Kokkos::AUTO)
                          .set_scratch_size(0, Kokkos::PerTeam(3 * Cube::shmem_size()));
  Kokkos::parallel_for(policy, [=](const Policy::member_type& team) {
    const int e = team.league_rank();
    const Cube fr(team.team_scratch(0)), fs(team.team_scratch(0)), ft(team.team_scratch(0));
    const auto for_points = [&](const auto& body) {
      Kokkos::parallel_for(Kokkos::TeamThreadRange(team, N * N), [&](int row) {
        Kokkos::parallel_for(Kokkos::ThreadVectorRange(team, N),
                             [&](int i) { body(row / N, row % N, i); });
      });
      team.team_barrier();
    };
    for_points([&](int k, int j, int i) {
      double r = 0, s = 0, t = 0;
      for (int l = 0; l < N; ++l) {
        r += d(i, l) * u(e, k, j, l);
        s += d(j, l) * u(e, k, l, i);
        t += d(k, l) * u(e, l, j, i);
      }
      fr(k, j, i) = g11(e, k, j, i) * r + g12(e, k, j, i) * s + g13(e, k, j, i) * t;
      fs(k, j, i) = g12(e, k, j, i) * r + g22(e, k, j, i) * s + g23(e, k, j, i) * t;
      ft(k, j, i) = g13(e, k, j, i) * r + g23(e, k, j, i) * s + g33(e, k, j, i) * t;
    });
    for_points([&](int k, int j, int i) {
      double sum = 0;
      for (int l = 0; l < N; ++l)
        sum += d(l, i) * fr(k, j, l) + d(l, j) * fs(k, l, i) + d(l, k) * ft(l, j, i);
      out(e, k, j, i) = sum;
    });
  });
  Kokkos::fence();
}

}  // namespace

NamedCalls plain_kokkos_calls(const PoissonData& data) {
  NamedCalls calls;
  heddle::tune::with_size<heddle::Sizes{4, 12}>(
      data.lx, [&]<int N>(std::integral_constant<int, N>) {
        if constexpr (N > 0 && N % 2 == 0)
          calls.emplace_back("team policy", [data] { apply<N>(data); });
      });
  return calls;
}

}  // namespace bench
