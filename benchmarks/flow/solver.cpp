// Whole steps of the solver, with their ghosts, updates and time steps, on a periodic grid.
#include <bit>

#include "common/residual.hpp"
#include "flow/solver_on.hpp"
#include "harness/ranks.hpp"
#include "harness/spaces.hpp"

namespace bench {

void add_kernel_cases();

namespace {

constexpr int side = on_gpu ? 256 : 64;
constexpr double cell_stages = 3.0 * side * side * side;

/// The Taylor-Green vortex in blocks of this side.
template <heddle::ExecutionSpace Space>
Runner steps(int block, MPI_Comm ranks, const std::string& change = "time.CFL=0.5") {
  const auto c = solver::read_case(
      HEDDLE_SOURCE_DIR "/examples/flow/cases/taylor-green.ini",
      {concat("grid.ni=", block), concat("grid.nj=", block), concat("grid.nk=", block),
       concat("amr.iu_ref_levels=", std::countr_zero(unsigned(side / block))), "weno.S=3",
       "time.CFL=0.5", "physics_specie_1.mu=0", "physics_specie_1.kd=0", change});
  const std::shared_ptr<solver::Solver> run =
      std::make_shared<solver::SolverOn<Space>>(c, solver::Setup{ranks, ranks});
  const auto step = [run] { run->advance(run->time() + run->time_step(), false), Space().fence(); };
  const auto check = [run, step] {
    const auto before = run->totals();
    step();
    const auto after = run->totals();
    const double change = std::abs(after.kinetic_energy / before.kinetic_energy - 1);
    if (!(std::abs(after.integrals[4] / before.integrals[4] - 1) < 1e-13 && change > 0 &&
          change < 1e-4))
      heddle::detail::fail("the energy is off");
  };
  return {concat(block, "^3 ", run->kernel()), step, check};
}

Contest against_one_block(int block, const std::string& change = "time.CFL=0.5") {
  return {cell_stages,
          steps<Main>(block, MPI_COMM_SELF, change),
          {{"one block", {steps<Main>(side, MPI_COMM_SELF)}}}};
}

void add_cases() {
  add_kernel_cases();
  add_case("solver/blocks16", [] { return against_one_block(16); }, {{"one block", 0.65}});
  add_case("solver/blocks8", [] { return against_one_block(8); });
  add_case("solver/viscous", [] { return against_one_block(side, "physics_specie_1.mu=6.25e-4"); });
  add_case("solver/weno9", [] { return against_one_block(side, "weno.S=5"); });
  if (has_two_threads) {
    add_case("solver/2threads", [] {
      return Contest{cell_stages,
                     steps<TwoThreads>(16, MPI_COMM_SELF),
                     {{"1 thread", {steps<Main>(16, MPI_COMM_SELF)}}}};
    });
  }
  add_on_both("solver/2ranks",
              [] {
                Runner two = steps<Main>(16, MPI_COMM_WORLD);
                two.run = orders.both(two.run), two.check = orders.both(two.check);
                if (solver::Ranks(MPI_COMM_WORLD).rank() > 0) return Contest{};
                return Contest{cell_stages, two, {{"1 rank", {steps<Main>(16, MPI_COMM_SELF)}}}};
              },
              {});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_on_two_ranks(argc, argv, 2, {"million cell-stages a second"}, bench::add_cases);
}
