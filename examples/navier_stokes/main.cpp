// heddle-navier-stokes: incompressible flow on the public interface, for two flows with known
// answers.
#include <CLI/CLI.hpp>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include <heddle/backends/files/fld.hpp>
#include <heddle/mesh.hpp>

#include "common/memory.hpp"
#include "common/partitioner.hpp"
#include "common/progress.hpp"
#include "flows.hpp"

namespace navier_stokes {
namespace {

struct Job {
  std::string flow = "taylor-green";
  std::string mesh;
  std::int64_t box = 0;
  int lx = 8;
  double reynolds = 0, dt = 0, end = 0;
  double tolerance = 0;
  int reports = 10;
  std::string output;
  bool json = false;

  bool is_exact() const { return flow == "ethier"; }

  /// Gives the flow's own values to all that was left at zero.
  void complete() {
    const auto unless_given = [&](auto& value, auto ethier, auto taylor_green) {
      if (value == 0) value = is_exact() ? ethier : taylor_green;
    };
    unless_given(box, 2, 8);
    unless_given(reynolds, 10.0, 1600.0);
    unless_given(dt, 1e-3, 10.24 / static_cast<double>(box * lx * lx));
    unless_given(end, 0.1, 2.0);
    unless_given(tolerance, 1e-11, 1e-6);
    if (!mesh.empty() && !is_exact()) throw heddle::Error("--mesh is for the flow ethier only");
    if (end / dt > 1e9) throw heddle::Error("--end must be at most 10^9 times --dt");
    if (output.empty()) return;
    if (const auto folder = std::filesystem::absolute(output).parent_path(); !is_directory(folder))
      throw heddle::Error("the folder of --output does not exist: " + folder.string());
    for (const auto& file : {std::filesystem::path(output), heddle::files::fld_path(output, 1)}) {
      if (exists(file)) throw heddle::Error("the output must not exist yet: " + file.string());
    }
  }
};

heddle::mesh::Mesh make_box(const Job& job) {
  const double half = job.is_exact() ? 1 : std::numbers::pi;
  const bool periodic = !job.is_exact();
  return heddle::mesh::box({.elements = {job.box, job.box, job.box},
                            .lower = {-half, -half, -half},
                            .upper = {half, half, half},
                            .periodic = {periodic, periodic, periodic}});
}

void write(const Job& job, const Communicator& comm, const heddle::mesh::Mesh& mesh,
           const std::array<Field, 3>& nodes, const Stepper& stepper, int steps) {
  const auto host = [](const Field& field) {
    const auto copy = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, field);
    return std::vector(copy.data(), copy.data() + copy.size());
  };
  const Vector& v = stepper.velocity();
  heddle::files::write_fld(comm, heddle::files::fld_path(job.output, 1),
                           {.lx = job.lx,
                            .time = job.end,
                            .step = steps,
                            .labels = mesh.element_labels(),
                            .x = host(nodes[0]),
                            .y = host(nodes[1]),
                            .z = host(nodes[2]),
                            .u = host(component(v, 0)),
                            .v = host(component(v, 1)),
                            .w = host(component(v, 2)),
                            .p = host(stepper.pressure())});
  if (comm.rank() == 0) heddle::files::write_fld_index(job.output, 1, 1);
}

void run(const Job& job, const Communicator& comm) {
  const auto check_memory = [&](double elements) {
    constexpr double bytes_per_point = 900;
    examples::check_fit(bytes_per_point * elements * std::pow(job.lx, 3), "the fields");
  };
  heddle::comm::together(comm, [&] { check_memory(std::pow(job.box, 3) / comm.size()); });
  const auto mesh = job.mesh.empty()
                        ? heddle::mesh::distribute(
                              comm, [&] { return make_box(job); }, examples::partitioner)
                        : heddle::mesh::read_part(comm, job.mesh, examples::partitioner);
  heddle::comm::together(comm, [&] {
    if (job.is_exact() && !mesh.periodic_maps().empty())
      throw heddle::Error("the flow ethier needs a solid mesh without periodic faces");
    check_memory(static_cast<double>(mesh.elements()));
  });
  const Geometry geometry =
      heddle::comm::together(comm, [&] { return Geometry(Space{}, mesh, job.lx); });
  const Functions scalars(mesh, geometry, comm);
  const Functions vectors = scalars.vectors();
  const sem::Cfl cfl(scalars);
  const int steps = static_cast<int>(std::ceil(job.end / job.dt * (1 - 1e-12)));
  const double dt = job.end / steps;
  Stepper stepper(mesh, geometry, scalars, {1 / job.reynolds, dt, job.tolerance});

  const std::array nodes{geometry.coordinate(sem::Axis::x), geometry.coordinate(sem::Axis::y),
                         geometry.coordinate(sem::Axis::z)};
  const Ethier ethier{1 / job.reynolds};
  const Vector next = geometry.make_vector();
  for (int n = job.is_exact() ? -2 : 0; n <= 0; ++n) {
    job.is_exact() ? sample(ethier, nodes, n * dt, next) : sample(TaylorGreen{}, nodes, 0, next);
    stepper.push(next);
  }

  const Vector vorticity = geometry.make_vector();
  const auto half_mean_square = [&](const Vector& v) {
    return vectors.l2_dot(v, v) / 2 / vectors.volume();
  };
  const bool prints = comm.rank() == 0 && !job.json;
  const examples::ProgressLine progress(comm.rank() == 0);
  if (prints) std::cout << "time\tenergy\tenstrophy\tcfl\n";
  nlohmann::ordered_json result{{"steps", steps}, {"dt", dt}};
  const auto start = std::chrono::steady_clock::now();
  for (std::int64_t n = 1; n <= steps; ++n) {
    progress("step " + std::to_string(n) + " of " + std::to_string(steps));
    const double time = static_cast<double>(n) * dt;
    if (job.is_exact()) sample(ethier, nodes, time, next);
    stepper.step(next);
    if (n * job.reports / steps == (n - 1) * job.reports / steps) continue;
    stepper.curl(stepper.velocity(), vorticity);
    const double energy = half_mean_square(stepper.velocity());
    const double enstrophy = half_mean_square(vorticity);
    const double courant = cfl(stepper.velocity(), dt);
    result["history"].push_back(
        {{"time", time}, {"energy", energy}, {"enstrophy", enstrophy}, {"cfl", courant}});
    progress("");
    if (prints)
      std::cout << time << '\t' << energy << '\t' << enstrophy << '\t' << courant << '\n'
                << std::flush;
  }
  result["seconds"] =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  result["pressure_iterations"] = stepper.pressure_iterations;
  result["velocity_iterations"] = stepper.velocity_iterations;
  if (job.is_exact()) {
    combine(1, stepper.velocity(), -1, next, next);
    result["max_error"] = vectors.max_norm(next);
  }
  if (!job.output.empty()) write(job, comm, mesh, nodes, stepper, steps);
  if (comm.rank() == 0 && job.json) std::cout << result.dump(2) << '\n';
  if (!prints) return;
  result.erase("history");
  for (const auto& [name, value] : result.items())
    std::cout << "# " << name << ' ' << value << '\n';
}

}  // namespace
}  // namespace navier_stokes

int main(int argc, char** argv) {
  CLI::App app("Solves the incompressible Navier-Stokes equations by spectral elements.",
               "heddle-navier-stokes");
  navier_stokes::Job job;
  const CLI::Range positive(1e-30, 1e30);
  app.add_option("flow", job.flow, "Which flow")
      ->transform(CLI::IsMember({"taylor-green", "ethier"}, CLI::ignore_case))
      ->capture_default_str();
  auto* const mesh =
      app.add_option("--mesh", job.mesh, "For ethier, in place of a box")->type_name("FILE");
  app.add_option("--box", job.box, "Elements along each side")
      ->check(CLI::Range(1, 200))
      ->excludes(mesh);
  app.add_option("--lx", job.lx, "Points along each edge of an element")
      ->check(CLI::Range(2, 32))
      ->capture_default_str();
  app.add_option("--reynolds", job.reynolds, "One over the viscosity")->check(positive);
  app.add_option("--dt", job.dt, "The longest time step")->check(positive);
  app.add_option("--end", job.end, "The time to reach")->check(positive);
  app.add_option("--tolerance", job.tolerance, "Of the pressure's relative residual")
      ->check(CLI::Range(1e-12, 1.0));
  app.add_option("--reports", job.reports, "Lines of history")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--output", job.output, "Write the last fields for ParaView")
      ->type_name("FILE.nek5000");
  app.add_flag("--json", job.json, "Print the results as one JSON object");
  return examples::run_on_ranks(app, argc, argv, [&](const examples::Ranks& ranks) {
    heddle::comm::together(ranks.all, [&] { job.complete(); });
    navier_stokes::run(job, ranks.all);
  });
}
