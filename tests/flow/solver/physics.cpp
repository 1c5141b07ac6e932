#include <catch2/generators/catch_generators_range.hpp>

#include "flow/solver/riemann.hpp"
#include "flow/solver/support.hpp"

namespace {

std::string regions(const Riemann& problem) {
  std::string text;
  for (const int n : {1, 2}) {
    const Side& s = n == 1 ? problem.left : problem.right;
    const std::string section = concat(" initial_conditions_region_", n);
    text +=
        concat(section, ".r=", s.density, section, ".u=", s.velocity, section, ".p=", s.pressure);
  }
  return text;
}

double density_error(const Columns& slice, const Riemann& problem, double time,
                     const std::string& axis = "x") {
  double sum = 0;
  for (std::size_t n = 0; n < slice.at(axis).size(); ++n)
    sum += std::abs(slice.at("rho")[n] - problem.density((slice.at(axis)[n] - 0.5) / time));
  return sum / static_cast<double>(slice.at(axis).size());
}

/// Turns the example's tube to another axis.
std::string along(char axis, char index) {
  return concat("grid.ni=1 slice_1.ni=1 grid.null_x=T initial_conditions_region_2.emin_x=0 grid.n",
                index, "=200 slice_1.n", index, "=200 grid.null_", axis,
                "=F initial_conditions_region_2.emin_", axis, "=0.5 bc_", axis,
                "_min.type=extrapolation bc_", axis, "_max.type=extrapolation");
}

void check_kept(const Json& before, const Json& after) {
  for (const char* key : {"mass", "energy"})
    CHECK(std::abs(after[key].get<double>() / before[key].get<double>() - 1) < 1e-12);
  for (const int d : {0, 1, 2})
    CHECK(std::abs(after["momentum"][d].get<double>() - before["momentum"][d].get<double>()) <
          1e-12 * before["mass"].get<double>());
}

const Riemann sod({1, 0, 1}, {0.125, 0, 0.1});

}  // namespace

TEST_CASE("Sod's tube is near the exact solution, and the same along each axis") {
  CHECK(std::abs(sod.pressure - 0.3031301781) + std::abs(sod.density(0.5) - 0.4263194282) +
            std::abs(sod.density(1.5) - 0.2655737117) <
        1e-9);
  const Job job{example("sod"), "IO.it_save=0"};
  const Columns x = job.slice(job());
  CHECK(density_error(x, sod, 0.2) <= 3.3e-3);
  CHECK(job.slice(job(along('y', 'j'))).at("rho") == x.at("rho"));
  CHECK(job.slice(job(along('z', 'k'))).at("rho") == x.at("rho"));
}

TEST_CASE("hard tubes keep their density and pressure positive") {
  const std::tuple<Riemann, double, double, double> tubes[] = {
      {{{0.445, 0.698, 3.528}, {0.5, 0, 0.571}}, 2.4660979192, 0.13, 0.012},
      {{{1, 0, 1000}, {1, 0, 0.01}}, 460.8937875, 0.012, 0.08},
      {{{1, -2, 0.4}, {1, 2, 0.4}}, 0.0018938734, 0.15, 0.007}};
  for (const auto& [problem, pressure, time, limit] : tubes) {
    CHECK(std::abs(problem.pressure / pressure - 1) < 1e-7);
    const Job job{example("sod"), concat("IO.it_save=0 time.time_max=", time, regions(problem))};
    const Json report = job();
    CHECK((report["min_density"] > 0 && report["min_pressure"] > 0));
    CHECK(density_error(job.slice(report), problem, time) < limit);
  }
}

TEST_CASE("a result does not depend on the units") {
  const Job job{example("sod"), "IO.it_save=0"};
  for (const char* scheme :
       {"weno.scheme=weno-u-5 ", "weno.scheme=weno-c-8 ", "weno.scheme=hybrid-6 "}) {
    const Columns unit = job.slice(job(scheme));
    for (const auto& [density, pressure, length] :
         {std::array{1e-4, 1e-4, 1.0}, {1e-24, 1e-12, 3e18}, {1e3, 1e11, 1e-6}}) {
      const Columns scaled = job.slice(job(concat(
          std::setprecision(17), scheme, "grid.emax_x=", length, " slice_1.emax_x=", length,
          " initial_conditions_region_2.emin_x=", length / 2,
          " time.time_max=", 0.2 * length * std::sqrt(density / pressure),
          " initial_conditions_region_1.r=", density, " initial_conditions_region_1.p=", pressure,
          " initial_conditions_region_2.r=", density / 8,
          " initial_conditions_region_2.p=", pressure / 10)));
      double most = 0;
      for (int n = 0; n < 200; ++n)
        most = std::max({most, std::abs(scaled.at("rho")[n] / density - unit.at("rho")[n]),
                         std::abs(scaled.at("p")[n] / pressure - unit.at("p")[n])});
      CAPTURE(scheme, density);
      CHECK(most < 1e-12);
    }
  }
}

TEST_CASE("blasts and a near vacuum finish with every scheme, on one level and on several") {
  const std::string region = " initial_conditions_region_",
                    walls = " bc_x_min.type=wall-inviscid bc_x_max.type=wall-inviscid";
  struct Problem {
    std::string changes;
    double peak;  ///< of the converged density
  };
  const Problem problems[] = {
      // Woodward and Colella's, Sedov's plane blast, and LeBlanc's tube.
      {concat("time.time_max=0.038 initial_conditions.regions_number=3", region, "1.p=1000", region,
              "2.emin_x=0.1", region, "2.r=1", region, "2.p=0.01", region, "3.emin_x=0.9", region,
              "3.r=1", region, "3.p=100", walls),
       6.45},
      {concat("time.time_max=3e-4", region, "1.p=8e7", region, "2.emin_x=0.0078125", region,
              "2.r=1", region, "2.p=4e-13", walls),
       6},
      {concat("time.time_max=0.6 physics_specie_1.cp=2.5 physics_specie_1.cv=1.5", region,
              "1.p=0.0666667", region, "2.emin_x=0.3333", region, "2.r=1e-3", region,
              "2.p=6.66667e-11", walls),
       1}};
  const std::string levels =
      " grid.ni=16 grid.nj=2 grid.nk=2 amr.iu_ref_levels=2 amr.l_prune=2 amr.i_prune=3 "
      "amr.j_prune=0 amr.k_prune=0 "
      "amr.max_level=3 amr_marker_1.mode=2 amr_marker_1.field=2 amr_marker_1.var=7 "
      "amr_marker_1.tol=20 amr_marker_1.delta_fine=1e-3 amr_marker_1.delta_coarse=1";
  const Job job{example("sod"),
                "IO.it_save=0 IO.residuals_save=0 slices.slices_number=0 time.CFL=1"};
  const int order = GENERATE(range(1, 13));
  const char* const others[] = {"weno-z-5", "weno-z-9", "hybrid-6"};
  const std::string scheme =
      order > 9 ? others[order - 10] : concat("weno-", order % 2 ? "u-" : "c-", order);
  for (const Problem& problem : problems) {
    const std::string changes = concat(problem.changes, " weno.scheme=", scheme, " ");
    for (const std::string& grid : {std::string("grid.ni=256"), levels}) {
      CAPTURE(changes, grid);
      const Json report = job(changes + grid);
      CHECK((report["min_density"] > 0 && report["min_pressure"] > 0 && report["steps"] < 5000));
      CHECK((report["max_density"] > 0.4 * problem.peak &&
             report["max_density"] < 1.1 * problem.peak));
    }
  }
}

TEST_CASE("bodies at Mach 6 and 10 reach about Rayleigh's pitot pressure") {
  const Job job{example("bow-shock"),
                "IO.it_save=0 IO.restart_save=0 amr.iu_ref_levels=0 amr.max_level=0 grid.ni=24 "
                "grid.nj=16 grid.nk=16 "
                "solids.method=" +
                    std::string(GENERATE("cut-cells", "eikonal"))};
  for (const auto& [mach, pitot] : {std::pair{6, 46.82}, {10, 129.2}}) {
    const Columns line =
        job.slice(job(concat("time.time_max=", 3.0 / mach, " initial_conditions_region_1.u=", mach,
                             " bc_x_min.u=", mach)));
    CHECK(std::abs(std::ranges::max(line.at("p")) / pitot - 1) < 0.15);
  }
}

TEST_CASE("every scheme in space and time solves Sod's tube") {
  const char* methods[] = {"3", "2", "ssp-22", "ssp-33", "ssp-54"};
  const Job job{example("sod"), "IO.it_save=0"};
  CHECK(density_error(job.slice(job("weno.S=1 runge_kutta.scheme=runge-kutta-1")), sod, 0.2) <
        0.015);
  for (int order = 2; order <= 9; ++order) {
    CAPTURE(order);
    const Json report = job(concat("weno.scheme=weno-", order % 2 ? "u-" : "c-", order,
                                   " runge_kutta.scheme=runge-kutta-", methods[order % 5]));
    CHECK(density_error(job.slice(report), sod, 0.2) < (order < 5 ? 0.007 : 0.0035));
  }
}

TEST_CASE("WENO-Z and the hybrid schemes are sharper, and do not oscillate") {
  const Job job{example("sod"), "IO.it_save=0"};
  for (const char* scheme : {"weno-z-5", "weno-z-7", "weno-z-9", "hybrid-4", "hybrid-6"}) {
    CAPTURE(scheme);
    const Columns slice = job.slice(job(concat("weno.scheme=", scheme)));
    CHECK(density_error(slice, sod, 0.2) < 2.9e-3);
    double variation = 0;
    for (int n = 1; n < 200; ++n)
      variation += std::abs(slice.at("rho")[n] - slice.at("rho")[n - 1]);
    CHECK(variation < 0.875 * 1.01);
  }
}

TEST_CASE("on a coarse grid, the hybrid scheme keeps the Taylor-Green vortex's energy") {
  std::string eighth =
      "IO.it_save=0 IO.restart_save=0 time.time_max=5 amr.iu_ref_levels=0 grid.ni=16 grid.nj=16 "
      "grid.nk=16";
  for (const char* axis : {"x", "y", "z"})
    eighth += concat(" grid.emax_", axis, "=3.141592653589793 bc_", axis,
                     "_min.type=wall-inviscid bc_", axis, "_max.type=wall-inviscid");
  const Json report = Job{example("taylor-green"), eighth}();
  CHECK(std::abs(report["kinetic_energy"].get<double>() / report["mass"].get<double>() / 0.1184 -
                 1) < 0.02);
}

TEST_CASE("a line and a plane hold only their own cells") {
  const Job line{example("sod"),
                 "IO.it_save=0 grid.ni=16 grid.nj=2 grid.nk=7 amr.max_level=6 amr_marker_1.mode=2 "
                 "amr_marker_1.field=2 "
                 "amr_marker_1.var=1 amr_marker_1.tol=1 amr_marker_1.delta_fine=1e-9 "
                 "amr_marker_1.delta_coarse=10"};
  CHECK(line("time.it_max=1")["cells"] == 192);
  const Json report = line();
  CHECK(density_error(line.slice(report), sod, 0.2) < 1e-3);
  CHECK(line("", 3)["checksum"] == report["checksum"]);
  CHECK(Job{example("blast"), "IO.it_save=0 grid.nk=2"}()["cells"] == 10240);
}

TEST_CASE("double Mach reflection has its Mach stem ahead of the incident shock") {
  const Outcome outcome = run("heddle-double-mach 1");
  REQUIRE(outcome.status == 0);
  std::istringstream rows(outcome.out.substr(outcome.out.find('\n')));
  double stem = 0, top = 0;
  char comma = 0;
  for (double x = 0, y = 0, z = 0, density = 0;
       rows >> x >> comma >> y >> comma >> z >> comma >> density;) {
    if (density > 4.7 && y < 0.02) stem = x;
    if (density > 4.7 && y > 0.98) top = x;
  }
  // Woodward and Colella's figure has the stem at 2.77.
  CHECK(std::abs(stem - 2.77) < 0.07);
  CHECK(std::abs(top - 1.0 / 6 - (0.983 + 4) / std::sqrt(3.0)) < 0.07);
}

TEST_CASE("Shu and Osher's waves reach their height") {
  const Json report = Job{example("shu-osher"), "IO.it_save=0"}();
  CHECK(std::abs(report["max_density"].get<double>() - 4.6) < 0.08);
}

TEST_CASE("a periodic run conserves all through refinement and coarsening") {
  SECTION("a vortex") {
    const Job job{
        example("vortex"),
        lively + " IO.residuals_save=1 physics_specie_1.mu=1e-3 physics_specie_1.kd=1e-3"};
    const Json before = job("time.time_max=0");
    check_kept(before, job("time.it_max=150 runge_kutta.scheme=runge-kutta-ssp-54", 2));
    const std::vector<double> blocks = job.table("vortex-residuals.csv").at("blocks");
    CHECK(std::ranges::adjacent_find(blocks, std::less()) != blocks.end());
    CHECK(std::ranges::adjacent_find(blocks, std::greater()) != blocks.end());
  }
  SECTION("a blast in three dimensions") {
    std::string box;
    for (const char* axis : {"x", "y", "z"})
      box += concat(" initial_conditions_region_2.emin_", axis,
                    "=0.4 initial_conditions_region_2.emax_", axis, "=1.2");
    const Job job{example("taylor-green"),
                  "grid.ni=6 grid.nj=6 grid.nk=6 weno.S=3 time.CFL=0.9 IO.it_save=0 "
                  "IO.residuals_save=1 amr.iu_ref_levels=2 amr.max_level=3 amr.frequency=4 "
                  "amr.markers_number=1 amr_marker_1.mode=2 amr_marker_1.field=2 "
                  "amr_marker_1.var=7 amr_marker_1.tol=2 "
                  "amr_marker_1.delta_fine=0.1 amr_marker_1.delta_coarse=0.55 "
                  "initial_conditions.type=riemann-problem initial_conditions.amr_iterations=0 "
                  "initial_conditions.regions_number=2 initial_conditions_region_2.r=2 "
                  "initial_conditions_region_2.v=3 initial_conditions_region_2.p=250" +
                      box};
    const Json before = job("time.time_max=0");
    check_kept(before, job("time.it_max=20"));
    const std::vector<double> blocks = job.table("taylor-green-residuals.csv").at("blocks");
    CHECK(std::ranges::adjacent_find(blocks, std::less()) != blocks.end());
    CHECK(std::ranges::adjacent_find(blocks, std::greater()) != blocks.end());
  }
}

TEST_CASE("a wall reflects a shock, whether it is a side, a solid or a piston") {
  // Gas that meets a wall at a speed of 1 comes to rest at this pressure.
  const double pressure = Riemann({1, 1, 1}, {1, -1, 1}).pressure;
  const std::string method = GENERATE("cut-cells", "eikonal");
  const Job job{
      example("sod"),
      "IO.it_save=0 initial_conditions.type=uniform time.time_max=0.25 solids.method=" + method};
  const std::string solid =
      " solids.number=1 solid_1.definition=analytical_rectangle solid_1.rectangle_axis=z "
      "solid_1.rectangle_center_x=5.8 "
      "solid_1.rectangle_center_y=0 solid_1.rectangle_edge_1=10 solid_1.rectangle_edge_2=99 "
      "solid_1.bc_type=";
  const auto check = [&](const std::string& changes, int cell, double velocity) {
    const Columns slice = job.slice(job(changes));
    CAPTURE(changes);
    CHECK(std::abs(slice.at("p")[cell] / pressure - 1) < 0.01);
    CHECK(std::abs(slice.at("u")[cell] - velocity) < 0.01);
  };
  check("initial_conditions_region_1.u=1 bc_x_max.type=wall-inviscid", 180, 0);
  check("initial_conditions_region_1.u=1" + solid + "1", 140, 0);
  check(solid + "2 solid_1.velocity_x=-1", 90, -1);
}

TEST_CASE("a sliding wall without slip drags the gas as in Stokes's first problem") {
  const Job job{example("sod"),
                "IO.it_save=0 initial_conditions.type=uniform time.time_max=0.5 grid.ni=100 "
                "slice_1.ni=100 grid.nj=3 grid.null_y=F "
                "bc_y_min.type=periodic bc_y_max.type=periodic physics_specie_1.mu=0.01 "
                "solids.number=1 solid_1.definition=analytical_rectangle "
                "solid_1.rectangle_axis=y solid_1.rectangle_center_x=5.8 "
                "solid_1.rectangle_center_z=0 solid_1.rectangle_edge_1=10 "
                "solid_1.rectangle_edge_2=99 solid_1.velocity_y=0.01 solids.method=" +
                    std::string(GENERATE("cut-cells", "eikonal"))};
  const Columns rough = job.slice(job("solid_1.bc_type=1")),
                smooth = job.slice(job("solid_1.bc_type=2"));
  for (int n = 0; n < 80; ++n) {
    CHECK(std::abs(rough.at("v")[n] / 0.01 -
                   std::erfc((0.8 - rough.at("x")[n]) / std::sqrt(4 * 0.01 * 0.5))) < 0.01);
    CHECK(std::abs(smooth.at("v")[n]) < 1e-12);
  }
}

TEST_CASE("the early Taylor-Green vortex follows the spectral solution") {
  std::ifstream reference(test_data("flow-reference") / "spectral_Re1600_512.gdiag");
  std::string line;
  while (std::getline(reference, line) && !line.starts_with("0.5 ")) continue;
  const double loss = 0.125 - std::stod(line.substr(4));
  const Job job{example("taylor-green"),
                "IO.it_save=0 IO.restart_save=0 grid.ni=16 grid.nj=16 grid.nk=16 weno.S=5"};
  const auto energy = [](const Json& report) {
    return report["kinetic_energy"].get<double>() / report["mass"].get<double>();
  };
  // The exchange with sound is left out, by a run without viscosity.
  const double found =
      energy(job("time.time_max=0.5 physics_specie_1.mu=0")) - energy(job("time.time_max=0.5"));
  CHECK(std::abs(found / loss - 1) < 0.02);
}

TEST_CASE("a coarse sphere's bow shock stands near Billig's distance") {
  const Job job{example("bow-shock"),
                "IO.it_save=0 IO.restart_save=0 amr.iu_ref_levels=0 amr.max_level=0 grid.ni=24 "
                "grid.nj=24 grid.nk=24 time.time_max=2"};
  const Columns line = job.slice(job());
  const auto& p = line.at("p");
  const auto front =
      std::ranges::find_if(p, [](double value) { return value > (1 + 31.0 / 3) / 2; }) - p.begin();
  CHECK(std::abs(-1 - line.at("x").at(front) - 0.143 * std::exp(3.24 / 9)) < 1.0 / 12);  // a cell
}

TEST_CASE("the time step heeds a fast inflow") {
  const Json report = Job{example("sod"),
                          "IO.it_save=0 initial_conditions.type=uniform time.time_max=0.01 "
                          "bc_x_min.type=inflow bc_x_min.r=1 bc_x_min.p=1 bc_x_min.u=12"}();
  CHECK(std::abs(report["mass"].get<double>() - 1.12) < 0.01);
}
