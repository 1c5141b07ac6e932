#pragma once

#include <catch2/catch_approx.hpp>
#include <string_view>
#include <vector>

#include "sem/support.hpp"

using Faces = std::span<const heddle::mesh::BoundaryFace>;

inline std::vector<heddle::mesh::BoundaryFace> side(const heddle::mesh::Mesh& mesh,
                                                    std::string_view name) {
  std::vector<heddle::mesh::BoundaryFace> faces;
  std::ranges::copy_if(mesh.boundary(), std::back_inserter(faces),
                       [&](const auto& face) { return face.name == name; });
  return faces;
}

/// The parts of a solve, with the given faces prescribed.
template <class T = double, class S = Space, class Comm = heddle::comm::SingleProcess>
struct Poisson {
  Poisson(const heddle::mesh::Mesh& mesh, int lx, Faces dirichlet, const Comm& comm = {},
          const S& space = S())
      : geometry(space, mesh, lx),
        functions(sem::FunctionSpace(mesh, geometry, comm).with_dirichlet(dirichlet)) {}

  sem::Jacobi<S, T> jacobi(const sem::Coefficients<S, T>& h = {}) const {
    const auto diagonal = geometry.make_field();
    a.diagonal(diagonal, h);
    return {functions, diagonal};
  }

  /// B f for an f that is smooth, and not symmetric.
  sem::Field<S, T> source() const {
    const auto b = geometry.make_field();
    a(sample(geometry, [](double x, double y, double z) { return std::cos(3 * x + y) + y * z; }), b,
      {.h1 = 0, .h2 = 1});
    return b;
  }

  /// From zero, into x.
  template <class Preconditioner>
  sem::CgResult solve(const Preconditioner& precondition, const sem::Coefficients<S, T>& h = {},
                      const sem::CgOptions& options = {.tolerance = 1e-8}) const {
    Kokkos::deep_copy(x, 0);
    return cg([&](const auto& u, const auto& out) { a(u, out, h); }, precondition, source(), x,
              options);
  }

  sem::Geometry<S, T> geometry;
  sem::FunctionSpace<S, T, Comm> functions;
  sem::Helmholtz<S, T, any_size> a{geometry.space(), geometry, {.search = false}};
  sem::ConjugateGradient<S, T, Comm> cg{functions};
  sem::Field<S, T> x = geometry.make_field();
};

/// Prescribes a constant on these faces alone, written only on their own nodes, so that the other
/// copies of those hold what the last solve left. The solution is that constant.
template <class S, class Comm = heddle::comm::SingleProcess>
void check_values_on_faces(const heddle::mesh::Mesh& mesh, Faces faces, const S& space,
                           const Comm& comm = {}) {
  constexpr int lx = 3;
  const Poisson<double, S, Comm> poisson(mesh, lx, faces, comm, space);
  const auto zero = poisson.geometry.make_field();
  sem::Projection projection(poisson.functions.with_dirichlet({}));
  const sem::ConjugateGradient cg(poisson.functions.with_dirichlet({}));
  for (const double value : {3.0, -5.0, 0.0, 1.0}) {
    const auto guess = on_host(poisson.x);
    for (const auto p : sem::detail::points_on(faces, lx, poisson.geometry.points(), 1))
      guess.data()[p] = value;
    Kokkos::deep_copy(poisson.x, guess);
    CHECK((value == 3 ? poisson.cg(poisson.a, poisson.jacobi(), zero, poisson.x)
                      : projection(cg, poisson.a, poisson.jacobi(), zero, poisson.x))
              .converged());
    const auto found = on_host(poisson.x);
    CHECK(std::all_of(found.data(), found.data() + found.size(),
                      [&](double u) { return std::abs(u - value) < 1e-10; }));
  }
}
