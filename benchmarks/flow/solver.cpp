// Whole steps of the solver, with their ghosts, updates and time steps, on a periodic grid.
#include <bit>

#include "common/residual.hpp"
#include "flow/solver.hpp"
#include "harness/ranks.hpp"
#include "harness/spaces.hpp"

namespace bench {

void add_kernel_cases();

namespace {

namespace flow = heddle::flow;
using Changes = std::vector<std::string>;

template <heddle::ExecutionSpace Space>
using Simulation = flow::Simulation<Space, double, heddle::p4est::Forest>;

constexpr int side = on_gpu ? 256 : 64;
constexpr double cell_stages = 3.0 * side * side * side;

template <heddle::ExecutionSpace Space>
flow::Setup<Space, double> setup_of(const std::string& name, const Changes& changes,
                                    MPI_Comm ranks = MPI_COMM_SELF) {
  return solver::setup_of<Space>(
      solver::read_case(HEDDLE_SOURCE_DIR "/examples/flow/cases/" + name + ".ini", changes),
      {ranks, ranks});
}

/// The Taylor-Green vortex in blocks of this side.
template <heddle::ExecutionSpace Space>
Runner steps(int block, MPI_Comm ranks, const Changes& more = {}, int cells = side) {
  Changes changes{concat("grid.ni=", block),
                  concat("grid.nj=", block),
                  concat("grid.nk=", block),
                  concat("amr.iu_ref_levels=", std::countr_zero(unsigned(cells / block))),
                  "weno.scheme=weno-u-5",
                  "time.CFL=0.5",
                  "physics_specie_1.mu=0",
                  "physics_specie_1.kd=0"};
  changes.insert(changes.end(), more.begin(), more.end());
  const auto run =
      std::make_shared<Simulation<Space>>(setup_of<Space>("taylor-green", changes, ranks), ranks);
  const auto step = [run] {
    run->step();
    Space().fence();
  };
  const auto check = [run, step] {
    const auto before = run->totals();
    step();
    const auto after = run->totals();
    const double change = std::abs(after.kinetic_energy / before.kinetic_energy - 1);
    if (!(std::abs(after.integrals[4] / before.integrals[4] - 1) < 1e-13 && change > 0 &&
          change < (run->setup().bodies.empty() ? 1e-4 : 1e-2)))
      heddle::detail::fail("the energy is off");
  };
  return {concat(block, "^3 ", run->kernel()), step, check};
}

Contest against_one_block(int block, const Changes& changes = {}) {
  return {cell_stages,
          steps<Main>(block, MPI_COMM_SELF, changes),
          {{"one block", {steps<Main>(side, MPI_COMM_SELF)}}}};
}

Contest hybrid() {
  const std::string viscous = "physics_specie_1.mu=6.25e-4";
  return {cell_stages,
          steps<Main>(side, MPI_COMM_SELF, {viscous, "weno.scheme=hybrid-6"}),
          {{"WENO5", {steps<Main>(side, MPI_COMM_SELF, {viscous})}}}};
}

/// A sphere of 16 cells a radius, in 96^3.
Contest body() {
  const Changes sphere{"solid_1.definition=analytical_sphere",
                       "solid_1.bc_type=2",
                       "solid_1.sphere_radius=1.0471975511965976",
                       "solid_1.sphere_center_x=3",
                       "solid_1.sphere_center_y=3.1",
                       "solid_1.sphere_center_z=3.2"};
  return {3.0 * 96 * 96 * 96,
          steps<Main>(48, MPI_COMM_SELF, sphere, 96),
          {{"no body", {steps<Main>(48, MPI_COMM_SELF, {}, 96)}}}};
}

/// A whole run, with its set-up.
Runner blast(const std::string& name, const Changes& changes) {
  const auto run = [setup = setup_of<Main>("blast", changes)] {
    Simulation<Main> simulation(setup, MPI_COMM_SELF);
    simulation.run(0.02);
    return simulation.totals();
  };
  const auto check = [run] {
    if (!(std::abs(run().max_density / 4.04 - 1) < 0.1))
      heddle::detail::fail("the shock's density is off");
  };
  return {name, run, check};
}

/// Its rate counts the cells of the uniform grid once.
Contest plane() {
  const Changes uniform{"amr.markers_number=0", "amr.max_level=0"};
  const auto in_blocks = [&](int cells, int level) {
    Changes changes{concat("grid.ni=", cells), concat("grid.nj=", cells),
                    concat("amr.iu_ref_levels=", level)};
    changes.insert(changes.end(), uniform.begin(), uniform.end());
    return blast(concat("blocks of ", cells, "^2"), changes);
  };
  return {
      256.0 * 256, blast("five levels", {}), {{"uniform", {in_blocks(16, 4), in_blocks(256, 0)}}}};
}

void add_cases() {
  add_kernel_cases();
  add_case("solver/blocks16", [] { return against_one_block(16); }, {{"one block", 0.65}});
  add_case("solver/blocks8", [] { return against_one_block(8); }, {{"one block", 0.75}});
  add_case("solver/hybrid6", hybrid, {{"WENO5", 1.8}});
  add_case("solver/body", body, {{"no body", 0.8}});
  add_case("solver/plane-amr", plane, {{"uniform", 3}});
  add_case("solver/viscous",
           [] { return against_one_block(side, {"physics_specie_1.mu=6.25e-4"}); });
  add_case("solver/weno9", [] { return against_one_block(side, {"weno.scheme=weno-u-9"}); });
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
