// The sides of the domain, sources, and the gas's laws.
#include "flow/solver/support.hpp"

namespace side_tests {

const std::string line = "IO.it_save=0 initial_conditions.type=uniform time.CFL=1 ";
/// Between two sides along x, and periodic along y.
const std::string channel = line +
                            "grid.ni=16 slice_1.ni=16 grid.nj=3 grid.null_y=F "
                            "bc_y_min.type=periodic bc_y_max.type=periodic "
                            "bc_x_min.type=wall bc_x_max.type=wall physics_specie_1.mu=0.2 "
                            "physics_specie_1.kd=1 time.time_max=6 ";

TEST_CASE("a pulse of sound leaves through far fields") {
  std::string changes = line +
                        "time.time_max=0.9 initial_conditions_region_1.u=0.2 "
                        "initial_conditions_region_1.p=1+0.01*exp(-400*(x-0.5)**2) ";
  for (const char* side : {"bc_x_min.", "bc_x_max."})
    changes += concat(side, "type=far-field ", side, "r=1 ", side, "u=0.2 ", side, "p=1 ");
  const Job job{example("sod"), changes};
  for (const Columns slice = job.slice(job()); const double pressure : slice.at("p"))
    CHECK(std::abs(pressure - 1) < 1e-5);
}

TEST_CASE("an outlet holds its pressure, which a subsonic inflow needs") {
  const Job job{example("sod"),
                line +
                    "grid.ni=20 slice_1.ni=20 time.time_max=40 bc_x_min.type=inflow bc_x_min.r=1 "
                    "bc_x_min.u=0.3 bc_x_min.p=1"};
  check_refusal(job.start(),
                "[bc_x_max] type is \"extrapolation\", but the subsonic inflow that faces it needs "
                "a side that holds the pressure; make it outlet");
  for (const Columns slice = job.slice(job("bc_x_max.type=outlet bc_x_max.p=0.95"));
       const double pressure : slice.at("p"))
    CHECK(std::abs(pressure - 0.95) < 5e-4);
}

TEST_CASE("gas that comes in through an outlet does so from rest at its pressure") {
  const Job job{
      example("sod"),
      line + "time.time_max=0.4 bc_x_min.type=wall-inviscid bc_x_max.type=outlet bc_x_max.p=2"};
  const Columns slice = job.slice(job());
  for (int n = 170; n < 200; ++n) {
    const double p = slice.at("p")[n], density = slice.at("rho")[n], u = slice.at("u")[n];
    CHECK(std::abs(p * std::pow(1 + u * u * density / (7 * p), 3.5) / 2 - 1) < 0.01);
    CHECK(std::abs(p / std::pow(density, 1.4) - 1) < 0.05);
  }
}

TEST_CASE("an inflow follows its formula in time") {
  const Job job{
      example("sod"),
      line +
          "time.time_max=0.3 initial_conditions_region_1.u=2 "
          "initial_conditions_region_1.r=1+sin(-2*PI*x)/5 "
          "bc_x_min.type=inflow bc_x_min.u=2 bc_x_min.p=1 bc_x_min.r=1+sin(2*pi*(2*t-x))/5"};
  const Columns slice = job.slice(job());
  for (int n = 0; n < 190; ++n)
    CHECK(std::abs(slice.at("rho")[n] - 1 - std::sin(2 * M_PI * (0.6 - slice.at("x")[n])) / 5) <
          2e-4);
}

TEST_CASE("sides without slip give Couette flow its velocity and temperature, and pass no mass") {
  const Job job{example("sod"), channel + "bc_x_max.v=0.5 bc_x_min.T=1 bc_x_max.T=1.2"};
  const Json report = job();
  CHECK(std::abs(report["mass"].get<double>() - 1) < 1e-13);
  const Columns slice = job.slice(report);
  for (int n = 0; n < 16; ++n) {
    const double x = slice.at("x")[n];
    CHECK(std::abs(slice.at("v")[n] - x / 2) < 2e-4);
    CHECK(std::abs(slice.at("p")[n] / slice.at("rho")[n] - 1 - 0.2 * x - 0.025 * x * (1 - x)) <
          3e-4);
  }
}

TEST_CASE("a body force drives Poiseuille flow") {
  const Job job{
      example("sod"),
      channel + "bc_x_min.T=1 bc_x_max.T=1 body_force.force_y=0.03 body_force.acceleration_y=0.05"};
  const Columns slice = job.slice(job());
  for (int n = 0; n < 16; ++n)
    CHECK(std::abs(slice.at("v")[n] - 0.2 * slice.at("x")[n] * (1 - slice.at("x")[n])) < 3e-4);
}

TEST_CASE("by Sutherland's law, the integral of the conductivity is linear across a slab") {
  const Job job{example("sod"), channel +
                                    "bc_x_min.T=1 bc_x_max.T=2 physics_specie_1.T_ref=1.5 "
                                    "physics_specie_1.T_sutherland=0.5 time.time_max=8"};
  // Of T^1.5 / (T + S).
  const auto integral = [](double t) {
    return 2 * std::pow(t, 1.5) / 3 - std::sqrt(t) + std::sqrt(0.5) * std::atan(std::sqrt(2 * t));
  };
  const Columns slice = job.slice(job());
  for (int n = 0; n < 16; ++n) {
    const double found = (integral(slice.at("p")[n] / slice.at("rho")[n]) - integral(1)) /
                         (integral(2) - integral(1));
    CHECK(std::abs(found - slice.at("x")[n]) < 2e-3);
  }
}

}  // namespace side_tests
