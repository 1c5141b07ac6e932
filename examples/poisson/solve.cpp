#include "solve.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <iomanip>
#include <optional>
#include <span>
#include <vector>

#include <heddle/backends/files/vtu.hpp>
#include <heddle/comm.hpp>
#include <heddle/sem.hpp>

#include "common/coarse_solver.hpp"
#include "common/helmholtz.hpp"
#include "common/multigrid.hpp"
#include "manufactured.hpp"

namespace poisson {
namespace {

namespace sem = heddle::sem;
using examples::Communicator;
using heddle::comm::all_reduce;
using heddle::comm::Op;
using heddle::comm::together;
using heddle::detail::concat;
using Space = Kokkos::DefaultExecutionSpace;
using Geometry = sem::Geometry<Space, double>;
using Field = sem::Field<Space, double>;

auto on_host(const Field& field) {
  return Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace{}, field);
}

template <heddle::AnyView View>
std::span<double> values(const View& host) {
  return {host.data(), host.size()};
}

/// The exact solution at the nodes, and the weak right-hand side B f.
struct Problem {
  Field exact, rhs;

  Problem(const Geometry& geometry, const Manufactured& u)
      : exact(geometry.make_field("exact")), rhs(geometry.mass()) {
    const auto x = on_host(geometry.coordinate(sem::Axis::x));
    const auto y = on_host(geometry.coordinate(sem::Axis::y));
    const auto z = on_host(geometry.coordinate(sem::Axis::z));
    const auto host_exact = on_host(exact);
    const auto host_rhs = on_host(rhs);
    const Kokkos::DefaultHostExecutionSpace host;
    Kokkos::parallel_for(heddle::detail::range(host, geometry.points()), [&](std::int64_t p) {
      host_exact.data()[p] = u.solution(x.data()[p], y.data()[p], z.data()[p]);
      host_rhs.data()[p] *= u.source(x.data()[p], y.data()[p], z.data()[p]);
    });
    host.fence();
    Kokkos::deep_copy(exact, host_exact);
    Kokkos::deep_copy(rhs, host_rhs);
  }
};

/// Without a boundary the solution is fixed only up to a constant: take the exact one's mean.
void match_mean(const Communicator& comm, std::span<double> u, std::span<const double> exact) {
  double offset = 0;
  for (std::size_t p = 0; p < u.size(); ++p) offset += exact[p] - u[p];
  offset =
      all_reduce(comm, offset, Op::add) / all_reduce(comm, static_cast<double>(u.size()), Op::add);
  for (double& value : u) value += offset;
}

/// Several ranks write a file each, and rank 0 a .pvtu file that lists them.
void write(const Communicator& comm, const Job& job, const Geometry& geometry,
           std::span<const double> u, std::span<const double> error) {
  const std::vector<heddle::files::NamedField> fields{{"u", u}, {"error", error}};
  const std::filesystem::path given = job.output;
  const bool in_pieces = comm.size() > 1 || given.extension() == ".pvtu";
  const auto list = std::filesystem::path(given).replace_extension(".pvtu");
  together(comm, [&] {
    heddle::files::write_vtu(in_pieces ? heddle::files::piece_of(list, comm.rank()) : given, job.lx,
                             values(on_host(geometry.coordinate(sem::Axis::x))),
                             values(on_host(geometry.coordinate(sem::Axis::y))),
                             values(on_host(geometry.coordinate(sem::Axis::z))), fields);
  });
  together(comm, [&] {
    if (in_pieces && comm.rank() == 0) heddle::files::write_pvtu(list, comm.size(), fields);
  });
  if (in_pieces && list != given) {
    job.progress("");
    heddle::logging::write(heddle::logging::Level::information, "the output is ", list.string(),
                           ", with a piece for each rank");
  }
}

}  // namespace

Report solve(const Communicator& comm, const heddle::mesh::Mesh& mesh, const Job& job) {
  const Space space;
  const auto start = std::chrono::steady_clock::now();

  job.progress("computing the geometry");
  const Geometry geometry = together(comm, [&] { return Geometry(space, mesh, job.lx); });
  job.progress(comm.size() == 1 ? "numbering the points" : "");  // the transports' search logs
  const auto functions = sem::FunctionSpace(mesh, geometry, comm, {.item_bytes = sizeof(double)})
                             .with_dirichlet(mesh.boundary());
  const Manufactured manufactured(mesh, comm);
  const Problem problem = together(comm, [&] { return Problem(geometry, manufactured); });
  const double volume =
      all_reduce(comm, geometry.volume(), Op::add) / (mesh.dimension() == 2 ? mesh.thickness() : 1);
  const auto kind =
      static_cast<sem::GeometryKind>(all_reduce(comm, static_cast<int>(geometry.kind()), Op::max));
  const double elements = all_reduce(comm, static_cast<double>(mesh.elements()), Op::add);

  job.progress("");  // the tuner writes to the log
  const auto laplacian =
      together(comm, [&] { return sem::Helmholtz<Space, double>(space, geometry); });

  const Field u = geometry.make_field("u");
  std::optional<sem::Multigrid<Space, double, sem::usual_sizes, Communicator>> multigrid;
  std::optional<sem::Jacobi<Space, double>> jacobi;
  if (job.preconditioner == "jacobi") {
    laplacian.diagonal(u);
    jacobi.emplace(functions, u);
    Kokkos::deep_copy(u, 0.0);
  } else {
    multigrid.emplace(
        functions, sem::Coefficients<Space, double>{},
        sem::MultigridOptions{.large_coarse_solver = examples::large_coarse_solver(comm)});
    if (comm.rank() == 0)
      heddle::logging::write(heddle::logging::Level::verbose,
                             heddle::detail::trim(multigrid->describe()));
  }
  const sem::ConjugateGradient cg(functions);
  functions.mask().copy(problem.exact, u);

  Report report{.elements = static_cast<std::int64_t>(elements),
                .ranks = comm.size(),
                .transport = functions.gs().exchange().transport(),
                .geometry = std::string(to_string(kind)),
                .policy = laplacian.choice().name,
                .space = Space::name(),
                .threads = space.concurrency(),
                .volume = volume};
  const auto slowest = [&](double seconds) { return all_reduce(comm, seconds, Op::max); };
  report.setup_seconds =
      slowest(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());

  int calls = 0;
  double operator_seconds = 0;
  const auto timed_laplacian = [&](const auto& in, const auto& out) {
    ++calls;
    space.fence();
    operator_seconds += heddle::tune::seconds_of([&] {
      laplacian(in, out);
      space.fence();
    });
  };
  const auto monitor = [&](int iteration, double residual) {
    if (jacobi && iteration % 10 != 0) return;
    job.progress(concat("iteration ", iteration, ", residual ", std::scientific,
                        std::setprecision(1), residual));
  };
  sem::CgResult result;
  report.solve_seconds = slowest(heddle::tune::seconds_of([&] {
    const sem::CgOptions options{
        .tolerance = job.tolerance, .max_iterations = job.max_iterations, .monitor = monitor};
    if (jacobi) result = cg(timed_laplacian, *jacobi, problem.rhs, u, options);
    if (multigrid) result = cg(timed_laplacian, *multigrid, problem.rhs, u, options);
  }));
  if (!result.converged()) {
    heddle::detail::fail(
        "conjugate gradients stopped after ", result.iterations,
        " iterations at a relative residual of ", result.residual / result.reference, ": ",
        to_string(result.status),
        result.status == sem::CgResult::Status::stagnated ? ", since rounding allows no less" : "");
  }
  const double points = elements * job.lx * job.lx * job.lx;
  report.iterations = result.iterations;
  report.operator_rate = calls > 0 ? points * calls / slowest(operator_seconds) : 0;
  report.iteration_rate = points * result.iterations / report.solve_seconds;

  const auto found = on_host(u);
  const auto error = on_host(problem.exact);
  if (result.removed_mean) match_mean(comm, values(found), values(error));
  for (std::size_t p = 0; p < error.size(); ++p) {
    error.data()[p] = found.data()[p] - error.data()[p];
    report.max_error = std::max(report.max_error, std::abs(error.data()[p]));
  }
  report.max_error = all_reduce(comm, report.max_error, Op::max);
  if (!job.output.empty()) {
    job.progress("writing " + job.output);
    write(comm, job, geometry, values(found), values(error));
  }
  return report;
}

}  // namespace poisson
