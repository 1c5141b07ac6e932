// The residual alone, on one block. The program's other cases are the solver's.
#include <numbers>

#include <heddle/flow/residual.hpp>

#include "harness/contest.hpp"
#include "harness/spaces.hpp"

namespace bench {
namespace {

namespace flow = heddle::flow;
using Grid = flow::Grid<Main, double>;

constexpr int side = on_gpu ? 256 : 64;
constexpr double speed = 0.5;

/// A wave of density along the diagonal, whose rate of change is known.
struct Wave {
  static constexpr double h = 2 * std::numbers::pi / side;
  Grid grid{Main(), {{side, side, side}}, std::vector{flow::Placement{{0, 0, 0}, {h, h, h}}}};
  Grid::Field q = grid.make_field(5), rates = grid.make_field();

  Wave() {
    const auto host = Kokkos::create_mirror_view(q);
    const flow::BlockShape all{grid.shape().extents(5)};
    for (int n = 0; n < all.size(); ++n) {
      const auto [i, j, k] = all.cell(n).at;
      const auto state =
          flow::conserved({}, 1 + 0.2 * std::sin(h * (i + j + k - 15)), {speed, speed, speed}, 1.0);
      for (int v = 0; v < flow::variables; ++v) host(0, v, k, j, i) = state[v];
    }
    Kokkos::deep_copy(q, host);
  }

  template <int Order, heddle::Policy P>
  Runner runner(const flow::Gas& gas) const {
    const flow::Residual<Main, double, Order, P> residual(grid, {gas, Order});
    const auto run = [residual, q = q, rates = rates] { residual(q, rates), Main().fence(); };
    const auto check = [run, rates = rates] {
      Kokkos::deep_copy(rates, 0.0), run();
      const auto found = heddle::detail::download(Main(), rates);
      for (int n = 0; n < side * side * side; ++n) {
        const auto [i, j, k] = flow::BlockShape{{side, side, side}}.cell(n).at;
        if (!(std::abs(found(0, 0, k, j, i) + 0.6 * speed * std::cos(h * (i + j + k))) < 1e-4))
          heddle::detail::fail("at cell ", n);
      }
    };
    return {residual.choice().name, run, check};
  }
};

template <int Order>
Contest contest(const flow::Gas& gas) {
  const Wave wave;
  Peer cells{"cells", {wave.runner<Order, heddle::Reference>(gas)}};
  if constexpr (!on_gpu) cells.variants.push_back(wave.runner<Order, flow::AlongI<1>>(gas));
  return {1.0 * side * side * side, wave.runner<Order, heddle::Auto>(gas), {cells}};
}

}  // namespace

void add_kernel_cases() {
  add_case("weno5/simd", [] { return contest<5>({}); }, {{"cells", on_gpu ? 0 : 2.5}});
  add_case("weno5/viscous", [] { return contest<5>({.viscosity = 0.01, .conductivity = 0.01}); });
  add_case("weno9/simd", [] { return contest<9>({}); });
}

}  // namespace bench

#ifndef HEDDLE_BENCH_SOLVER
int main(int argc, char** argv) {
  bench::add_kernel_cases();
  return bench::run_cases(argc, argv, 1, {"million cell-stages a second"});
}
#endif
