// Whole Poisson solves at lx = 8, to a residual of 1e-8, by multigrid with its default cycle.
#include <cstdlib>
#include <filesystem>
#include <numbers>

#include <heddle/mesh/read.hpp>

#include "common/kershaw.hpp"
#include "poisson/manufactured.hpp"
#include "sem/common.hpp"

namespace bench {
namespace {

constexpr int lx = 8;
using Space = Main;
using Field = sem::Field<Space, double>;
using Multigrid = sem::Multigrid<Space, double, lx>;

/// `heddle-poisson`'s problem or, with `sines`, that of nekRS's Kershaw example: a product of sines
/// at each local point, with no mass matrix, and zero on the boundary.
class Poisson {
 public:
  Poisson(const heddle::mesh::Mesh& mesh, bool sines)
      : geometry(Space{}, mesh, lx),
        functions(sem::FunctionSpace(mesh, geometry).with_dirichlet(mesh.boundary())) {
    const poisson::Manufactured u(mesh);
    const auto xs = snapshot(geometry.coordinate(sem::Axis::x));
    const auto ys = snapshot(geometry.coordinate(sem::Axis::y));
    const auto zs = snapshot(geometry.coordinate(sem::Axis::z));
    const auto source = heddle::detail::download(Space{}, b_);
    const auto exact = heddle::detail::download(Space{}, x_);
    const auto sine = [](double at) { return std::sin(std::numbers::pi * at); };
    for (std::size_t p = 0; p < b_.size(); ++p) {
      const double x = (*xs)[p], y = (*ys)[p], z = (*zs)[p];
      source.data()[p] = sines ? sine(x) * sine(y) * sine(z) : source.data()[p] * u.source(x, y, z);
      exact.data()[p] = sines ? 0 : u.solution(x, y, z);
    }
    Kokkos::deep_copy(b_, source);
    Kokkos::deep_copy(x_, exact);
    functions.mask().copy(x_, start_);
  }

  template <std::destructible Preconditioner>
  void solve(const Preconditioner& precondition) const {
    heddle::detail::copy_on(Space{}, x_, start_);
    if (!cg_(a_, precondition, b_, x_, {.tolerance = 1e-8}).converged())
      heddle::detail::fail("it did not converge");
  }

  /// Of the last solve, by the reference operator.
  void check() const {
    const sem::Helmholtz<Space, double, lx, heddle::Reference> a(Space{}, geometry);
    const auto residual = [&](const Field& u) {
      const Field r = geometry.make_field();
      a(u, r);
      const auto host = heddle::detail::download(Space{}, r);
      const auto source = snapshot(b_);
      for (std::size_t p = 0; p < r.size(); ++p) host.data()[p] -= (*source)[p];
      Kokkos::deep_copy(r, host);
      functions.assemble(r);
      functions.mask()(r);
      return functions.norm(r);
    };
    if (const double share = residual(x_) / residual(start_); !(share < 1.01e-8))
      heddle::detail::fail("the residual has fallen only to ", share);
  }

  void apply(int calls) const {
    for (int n = 0; n < calls; ++n) a_(b_, x_);
    Space().fence();
  }

  sem::Jacobi<Space, double> jacobi() const {
    a_.diagonal(x_);
    return {functions, x_};
  }

  const sem::Geometry<Space, double> geometry;
  const sem::FunctionSpace<Space, double> functions;

 private:
  sem::Helmholtz<Space, double, lx> a_{Space{}, geometry};
  sem::ConjugateGradient<Space, double> cg_{functions};
  Field b_ = geometry.mass(), x_ = geometry.make_field(), start_ = geometry.make_field();
};

template <std::destructible Preconditioner>
Runner solver(const std::string& name, const std::shared_ptr<const Poisson>& problem,
              const std::shared_ptr<Preconditioner>& precondition) {
  const auto run = [=] { problem->solve(*precondition); };
  return {name, run, [=] {
            run();
            problem->check();
          }};
}

Runner by_multigrid(const std::shared_ptr<const Poisson>& problem) {
  const auto multigrid = std::make_shared<Multigrid>(problem->functions);
  return solver(multigrid->choice().name, problem, multigrid);
}

/// The peer `budget` is so many calls of the operator.
void add_solve(const std::string& name, int calls, bool sines,
               const std::function<heddle::mesh::Mesh()>& mesh) {
  const auto make = [=]() -> Contest {
    const auto problem = std::make_shared<const Poisson>(mesh(), sines);
    const auto jacobi = std::make_shared<sem::Jacobi<Space, double>>(problem->jacobi());
    const Runner budget{heddle::detail::concat(calls, " calls"), [=] { problem->apply(calls); },
                        [] {}};
    return {static_cast<double>(problem->geometry.points()),
            by_multigrid(problem),
            {{"budget", {budget}}, {"jacobi", {solver("Jacobi", problem, jacobi)}}}};
  };
  add_case("solve/" + name, make, {{"budget", 1}});
}

heddle::mesh::Mesh box16() {
  return heddle::mesh::box({.elements = {16, 16, 16}, .deformation = 0.1});
}

Contest set_up() {
  const auto problem = std::make_shared<const Poisson>(box16(), false);
  const auto build = [=] { return Multigrid(problem->functions, {}, {.search = false}); };
  Runner solves = by_multigrid(problem);
  solves.run = [once = solves.run] {
    for (int n = 0; n < 3; ++n) once();
  };
  const auto check = [=] {
    problem->solve(build());
    problem->check();
  };
  return {static_cast<double>(problem->geometry.points()),
          {"no search", build, check},
          {{"3 solves", {solves}}}};
}

}  // namespace

void add_solve_cases() {
  add_solve("box16", 65, false, box16);
  const char* const data = std::getenv("HEDDLE_TEST_DATA");
  if (const auto hemi = std::filesystem::path(data ? data : "") / "meshes/hemi.re2"; exists(hemi))
    add_solve("hemi", 180, false, [=] { return heddle::mesh::read(hemi); });
  add_solve("kershaw0.3", 400, true, [] { return examples::kershaw(12, 0.3); });
  add_solve("kershaw0.05", 950, true, [] { return examples::kershaw(12, 0.05); });
  add_case("set-up/box16", set_up, {{"3 solves", 1}});
}

}  // namespace bench
