// Cut cells, against what is conserved and against exact solutions.
#include <numbers>

#include "flow/solver/riemann.hpp"
#include "flow/solver/support.hpp"

namespace wall_tests {

const std::string quiet = "IO.it_save=0 IO.restart_save=0 ";

std::string all_sides(const std::string& type, const std::string& axes = "xy") {
  std::string text;
  for (const char axis : axes)
    text += concat(" bc_", axis, "_min.type=", type, " bc_", axis, "_max.type=", type);
  return text + ' ';
}

const std::string circle =
    " solid_1.definition=analytical_circle solid_1.circle_axis=z solid_1.circle_radius=0.11 "
    "solid_1.circle_center_x=0.27 solid_1.circle_center_y=0.22 solid_1.bc_type=2 ";
const std::string in_space = " grid.null_z=F grid.ni=6 grid.nj=6 grid.nk=6 ";

double change(const Json& before, const Json& after, const char* key) {
  return std::abs(after[key].get<double>() / before[key].get<double>() - 1);
}

TEST_CASE("a closed box with a body keeps its mass and energy, on any ranks") {
  const std::string sphere =
      " solid_1.definition=analytical_sphere solid_1.sphere_radius=0.13 "
      "solid_1.sphere_center_x=0.25 "
      "solid_1.sphere_center_y=0.07 solid_1.sphere_center_z=0.24 solid_1.bc_type=1 ";
  const std::string viscous = " physics_specie_1.mu=0.002 solid_1.bc_type=1 ";
  const std::string changes = GENERATE_COPY(
      circle + "time.it_max=150",
      circle + viscous +
          "weno.scheme=hybrid-6 runge_kutta.scheme=runge-kutta-ssp-54 time.it_max=100",
      circle + viscous + "solid_1.velocity_x=4 solid_1.velocity_y=3 time.it_max=200",
      in_space + sphere + viscous + all_sides("wall", "z") + "time.it_max=20",
      in_space + sphere + all_sides("wall-inviscid", "z") + "solid_1.velocity_z=4 time.it_max=10");
  CAPTURE(changes);
  const Job job{example("blast"), quiet + all_sides("wall-inviscid") +
                                      "grid.ni=8 grid.nj=8 amr.max_level=3 " + changes};
  const std::string level = changes.starts_with(in_space) ? "amr.max_level=2 " : "";
  const Json before = job(level + "time.it_max=0 time.time_max=0"), after = job(level);
  CHECK(change(before, after, "mass") < 1e-13);
  if (changes.find("velocity") == std::string::npos) CHECK(change(before, after, "energy") < 1e-13);
  const Json shared = job(level, 3);
  for (const char* key : {"checksum", "loads", "mass"}) CHECK(shared[key] == after[key]);
}

TEST_CASE("gas that moves with a body stays uniform") {
  const std::string shape = GENERATE_COPY(
      circle,
      std::string(" solid_1.definition=formula solid_1.distance=0.15-max(abs(x-0.9),abs(y-0.5)) "
                  "solid_1.bc_type=1 physics_specie_1.mu=0.01 "));
  const Json report = Job{
      example("blast"), quiet + all_sides("periodic") + shape +
                            "amr.markers_number=0 amr.iu_ref_levels=1 "
                            "initial_conditions_region_1.p=1 time.time_max=0.3 "
                            "initial_conditions_region_1.u=0.7 initial_conditions_region_1.v=-0.9 "
                            "solid_1.velocity_x=0.7 solid_1.velocity_y=-0.9"}();
  for (const char* key : {"min_density", "max_density", "min_pressure"})
    CHECK(std::abs(report[key].get<double>() - 1) < 1e-12);
}

TEST_CASE("a piston feels the pressure behind its shock") {
  const Job job{
      example("sod"),
      quiet +
          "initial_conditions.type=uniform time.time_max=0.25 time.CFL=1 "
          "solid_1.definition=formula "
          "solid_1.distance=x-0.8 solid_1.bc_type=2 solid_1.velocity_x=-1 IO.loads_save=50"};
  const Json report = job();
  const double pressure = Riemann({1, 1, 1}, {1, -1, 1}).pressure;
  CHECK(std::abs(report["loads"][0]["force"][0].get<double>() / pressure - 1) < 1e-4);
  CHECK(std::abs(job.slice(report).at("p")[95] / pressure - 1) < 1e-4);
  CHECK(std::abs(report["mass"].get<double>() - 0.8) < 1e-13);
  const Columns history = job.table("sod-loads.csv");
  CHECK((history.at("step").at(1) == 100 &&
         std::abs(history.at("force_x").back() / pressure - 1) < 1e-3));
}

TEST_CASE("walls between the grid's lines give plane Couette flow its profile, stress and heat") {
  const Job job{example("sod"),
                quiet +
                    "initial_conditions.type=uniform time.time_max=3 time.CFL=1.5 grid.ni=16 "
                    "slice_1.ni=16 grid.nj=3 grid.null_y=F "
                    "physics_specie_1.mu=0.2 physics_specie_1.kd=1 solid_1.definition=formula "
                    "solid_1.distance=0.1-x solid_1.bc_type=1 solid_1.T=1 "
                    "solid_2.definition=formula solid_2.distance=x-0.86 solid_2.bc_type=1 "
                    "solid_2.T=1.1 solid_2.velocity_y=0.38" +
                    all_sides("periodic", "y")};
  const Json report = job(), &loads = report["loads"];
  const Columns line = job.slice(report);
  for (int n = 2; n < 13; ++n)
    CHECK(std::abs(line.at("v")[n] - 0.5 * (line.at("x")[n] - 0.1)) < 1e-4);
  // Each wall takes half of the heat of friction, beside what is conducted.
  for (const int n : {0, 1}) {
    CHECK(std::abs(loads[n]["force"][1].get<double>() - (1 - 2 * n) * 0.1) < 1e-4);
    CHECK(std::abs(loads[n]["heat"].get<double>() - (1 - 2 * n) * 0.1 / 0.76 - 0.019) < 3e-4);
  }
}

TEST_CASE("circular Couette flow has its torque") {
  for (const Json& load : Json(Job{example("couette"), quiet + "time.time_max=0.4"}()["loads"]))
    CHECK(std::abs(std::abs(load["torque"][2].get<double>()) / (4 * std::numbers::pi * 0.02 / 3) -
                   1) < 0.01);
}

TEST_CASE("a ramp has the pressure behind an oblique shock") {
  const Job job{example("ramp"), quiet + "time.time_max=0.7 time.CFL=9"};
  const Columns field = job.slice(job());
  int count = 0;
  for (std::size_t n = 0; n < field.at("p").size(); ++n) {
    if (field.at("x")[n] < 0.3 || std::abs(field.at("phi")[n] + 0.01) > 0.01) continue;
    CHECK(std::abs(field.at("p")[n] / 2.821562 - 1) < 0.01);
    ++count;
  }
  CHECK(count > 30);
}

TEST_CASE("a plate far thinner than a cell passes no pressure") {
  const std::string across = GENERATE("x-0.51", "x-0.5", "0.8*x+0.6*y-0.7", "(x+y-1.01)/sqrt(2)",
                                      "0.48*x+0.6*y+0.64*z-0.9");
  CAPTURE(across);
  const bool has_z = across.find('z') != std::string::npos;
  const Job job{example("blast"),
                quiet + (has_z ? in_space + all_sides("wall-inviscid", "z") : "") +
                    all_sides("wall-inviscid") +
                    concat("amr.markers_number=0 amr.iu_ref_levels=1 time.time_max=0.8 "
                           "physics_specie_1.mu=1e-3 solid_1.definition=formula solid_1.bc_type=1 "
                           "solid_1.distance=1e-4-abs(",
                           across,
                           ") initial_conditions_region_1.p=x<0.2&&y<0.2&&z<0.6?10:0.1 "
                           "probe_1.x=0.9 probe_1.y=0.9 probe_1.z=0.9 probe_2.x=0.3 probe_2.y=0.3 "
                           "probe_2.z=0.5")};
  job();
  const Columns probes = job.table("blast-probes.csv");
  double behind = 0, ahead = 0;
  for (std::size_t n = 0; n < probes.at("p").size(); n += 2) {
    behind = std::max(behind, std::abs(probes.at("p")[n] - 0.1));
    ahead = std::max(ahead, probes.at("p")[n + 1]);
  }
  CHECK((behind < 1e-12 && ahead > 0.5));
}

TEST_CASE("a plate of any thickness that moves with the gas keeps the two sides apart") {
  const Job job{example("sod"),
                quiet + concat("initial_conditions_region_1.u=0.5 "
                               "initial_conditions_region_2.u=0.5 initial_conditions_region_2.p=1 "
                               "solid_1.definition=formula solid_1.bc_type=2 "
                               "solid_1.velocity_x=0.5 solid_1.distance=",
                               GENERATE(1e-4, 0.004), "-abs(x-0.5)")};
  const Json report = job();
  CHECK(std::abs(report["min_density"].get<double>() - 0.125) +
            std::abs(report["max_density"].get<double>() - 1) <
        1e-9);
}

TEST_CASE("a piston that leaves its gas no room ends the run") {
  const Job job{example("sod"),
                quiet +
                    "initial_conditions.type=uniform grid.ni=40 bc_x_max.type=wall-inviscid "
                    "solid_1.definition=formula "
                    "solid_1.bc_type=2 solid_1.velocity_x=1.5 solid_1.distance=0.1-abs(x-0.7)"};
  check_failure(job.start(), "has closed a gap");
}

TEST_CASE("bodies in a narrow gap, or that touch, stay stable") {
  const double gap = GENERATE(0.0, 1e-7, 0.004, 0.02);
  const Job job{
      example("blast"),
      quiet + all_sides("wall-inviscid") + circle +
          concat("amr.markers_number=0 amr.iu_ref_levels=1 time.time_max=0.5 time.CFL=1.5 "
                 "physics_specie_1.mu=1e-3 solid_1.bc_type=1 "
                 "solid_2.definition=formula solid_2.bc_type=2 "
                 "solid_2.distance=min(0.1-abs(y-0.01-0.1+0.1+",
                 gap,
                 "),x-0.15) "
                 "solid_3.definition=formula solid_3.bc_type=2 solid_3.distance=min(abs(y-0.5)-",
                 gap, ",0.1-abs(x-0.6))")};
  const Json before = job("time.time_max=0"), after = job();
  CHECK((change(before, after, "mass") < 1e-13 && after["steps"] < 400));
}

TEST_CASE("a body from a file is the body that the file describes") {
  const Job job{
      example("blast"),
      quiet + "amr.markers_number=0 amr.iu_ref_levels=1 time.time_max=0.1 solid_1.bc_type=2"};
  fs::create_directories(job.folder());
  const std::string corners =
                        "-1 -1 -9\n1 -1 -9\n1 1 -9\n-1 1 -9\n-1 -1 9\n1 -1 9\n1 1 9\n-1 1 9\n",
                    faces = "4 0 3 2 1\n4 4 5 6 7\n4 0 1 5 4\n4 1 2 6 5\n4 2 3 7 6\n";
  const fs::path file = job.scratch->path / "box.off";
  const std::string from_file =
      concat("solid_1.definition=file solid_1.file=", file.string(),
             " solid_1.scale=0.125 solid_1.shift_x=0.33 solid_1.shift_y=0.21");
  std::ofstream(file) << "OFF\n8 5 0\n" << corners << faces;
  check_refusal(job.start(from_file), "not closed");
  std::ofstream(file) << "OFF\n8 6 0\n" << corners << faces << "4 3 0 4 7\n";
  const Json found = job(from_file)["loads"][0];
  const Json right = job(
      "solid_1.definition=analytical_rectangle solid_1.rectangle_axis=z "
      "solid_1.rectangle_center_x=0.33 "
      "solid_1.rectangle_center_y=0.21 solid_1.rectangle_edge_1=0.25 solid_1.rectangle_edge_2=0.25")
      ["loads"][0];
  CHECK(right["force"][0] > 0.01);
  for (const auto& [key, d] : {std::pair{"force", 0}, {"force", 1}, {"torque", 2}})
    CHECK(std::abs(found[key][d].get<double>() - right[key][d].get<double>()) < 1e-10);
}

}  // namespace wall_tests
