// heddle-poisson: solves a Poisson problem with a known solution, and reports error and speed.
#include <CLI/CLI.hpp>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <nlohmann/json.hpp>
#include <string>

#include <heddle/mesh.hpp>
#include <heddle/sem/basis.hpp>

#include "common/memory.hpp"
#include "common/partitioner.hpp"
#include "common/progress.hpp"
#include "common/ranks.hpp"
#include "solve.hpp"

namespace {

using examples::check_fit;
using heddle::detail::concat;
using heddle::detail::fail;

void check_memory(const examples::Ranks& ranks, double own_elements, int lx) {
  constexpr double bytes_per_point = 210;
  constexpr double bytes_per_element = 4000;
  const double elements = heddle::comm::all_reduce(ranks.node, own_elements, heddle::comm::Op::add);
  const double each = bytes_per_point * lx * lx * lx + bytes_per_element;
  const auto things = [&](double count) {
    return concat(std::llround(count), " elements at lx = ", lx);
  };
  heddle::comm::together(ranks.all, [&] {
    check_fit(elements * each, things(elements));
    check_fit(own_elements * each, things(own_elements), examples::process_bytes(),
              "this process may have");
  });
}

/// Finds out before the solve, not after it, that its result has no place to go.
void check_output(const std::filesystem::path& output) {
  if (output.extension() != ".vtu" && output.extension() != ".pvtu")
    fail("--output must end in .vtu or .pvtu, but is ", output);
  const auto folder = std::filesystem::absolute(output).parent_path();
  if (!std::filesystem::is_directory(folder))
    fail("the folder of --output does not exist: ", folder);
}

/// This rank's part of the file's mesh, or else of a box.
heddle::mesh::Mesh load(const examples::Ranks& ranks, const std::string& file, std::int64_t side,
                        int lx) {
  if (!file.empty()) {
    auto part = heddle::mesh::read_part(ranks.all, file, examples::partitioner);
    check_memory(ranks, static_cast<double>(part.elements()), lx);
    return part;
  }
  const std::int64_t elements = side * side * side;
  check_memory(ranks, static_cast<double>(elements) / ranks.all.size(), lx);
  const auto whole = [&] {
    constexpr double bytes_to_partition = 1500;
    if (ranks.all.size() > 1)
      check_fit(bytes_to_partition * static_cast<double>(elements),
                concat("the parts of ", elements, " elements"));
    return heddle::mesh::box({.elements = {side, side, side}, .deformation = 0.1});
  };
  return heddle::mesh::distribute(ranks.all, whole, examples::partitioner);
}

void print_json(const heddle::mesh::Mesh& mesh, const poisson::Job& job,
                const poisson::Report& report) {
  const int lx = job.lx;
  const nlohmann::ordered_json object{{"elements", report.elements},
                                      {"lx", lx},
                                      {"dimension", mesh.dimension()},
                                      {"volume", report.volume},
                                      {"unique_points", mesh.unique_points(lx)},
                                      {"geometry", report.geometry},
                                      {"policy", report.policy},
                                      {"space", report.space},
                                      {"threads", report.threads},
                                      {"ranks", report.ranks},
                                      {"transport", report.transport},
                                      {"preconditioner", job.preconditioner},
                                      {"iterations", report.iterations},
                                      {"max_error", report.max_error},
                                      {"setup_seconds", report.setup_seconds},
                                      {"solve_seconds", report.solve_seconds},
                                      {"operator_points_per_second", report.operator_rate},
                                      {"iteration_points_per_second", report.iteration_rate}};
  std::cout << object.dump(2) << '\n';
}

void print_text(const heddle::mesh::Mesh& mesh, const poisson::Job& job,
                const poisson::Report& report) {
  const int lx = job.lx;
  std::cout << "mesh       " << report.elements << " elements at lx = " << lx << ", "
            << mesh.unique_points(lx) << " unique points, "
            << (mesh.dimension() == 2 ? "area " : "volume ") << std::setprecision(10)
            << report.volume << "\nkernel     " << report.policy << " on " << report.geometry
            << " geometry\nspace      " << report.space << ", concurrency " << report.threads
            << (report.ranks > 1
                    ? concat("\nranks      ", report.ranks, ", joined by ", report.transport)
                    : "")
            << std::fixed << std::setprecision(2) << "\nsolve      " << report.iterations
            << " iterations with " << job.preconditioner << " in " << report.solve_seconds
            << " s, after " << report.setup_seconds << " s of set-up\nmax error  "
            << std::scientific << report.max_error << std::fixed << std::setprecision(0)
            << "\nrate       " << report.operator_rate / 1e6
            << " million points a second in the operator, " << report.iteration_rate / 1e6
            << " in a whole iteration\n";
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Solves a Poisson problem with a known solution by spectral elements.",
               "heddle-poisson");
  poisson::Job job;
  std::string file;
  std::int64_t side = 8;
  bool json = false;
  auto* mesh_option =
      app.add_option("--mesh", file, "A .re2, .rea, .nmsh or .msh file, in place of a deformed box")
          ->type_name("FILE");
  app.add_option("--box", side, "Elements along each side of the box")
      ->check(CLI::Range(1, 400))
      ->excludes(mesh_option)
      ->capture_default_str();
  app.add_option("--lx", job.lx, "Points along each edge of an element")
      ->check(CLI::Range(2, heddle::sem::max_lx))
      ->capture_default_str();
  app.add_option("--tolerance", job.tolerance,
                 "Of the relative residual; by default, as far as rounding allows")
      ->check(CLI::Range(1e-30, 1.0));
  app.add_option("--max-iterations", job.max_iterations, "Fail if the solve needs more")
      ->check(CLI::NonNegativeNumber)
      ->capture_default_str();
  app.add_option("--preconditioner", job.preconditioner, "Of conjugate gradients")
      ->transform(CLI::IsMember({"multigrid", "jacobi"}, CLI::ignore_case))
      ->capture_default_str();
  app.add_option("--output", job.output, "Write the solution and its error for ParaView")
      ->type_name("FILE.vtu");
  app.add_flag("--json", json, "Print the results as one JSON object");

  return examples::run_on_ranks(app, argc, argv, [&](const examples::Ranks& ranks) {
    heddle::comm::together(ranks.all, [&] {
      if (*mesh_option && file.empty()) fail("--mesh must name a file, but is empty");
      if (!job.output.empty()) check_output(job.output);
    });
    const bool speaks = ranks.all.rank() == 0;
    const examples::ProgressLine progress(speaks);
    job.progress = std::cref(progress);
    progress("reading the mesh");
    const heddle::mesh::Mesh mesh = load(ranks, file, side, job.lx);
    const poisson::Report report = poisson::solve(ranks.all, mesh, job);
    progress("");
    if (speaks) (json ? print_json : print_text)(mesh, job, report);
  });
}
