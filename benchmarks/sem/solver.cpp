// Gather-scatter, and whole iterations of conjugate gradients with Jacobi, at lx = 8.
#include "sem/common.hpp"

namespace bench {
namespace {

constexpr int lx = 8;

/// The roof reads one field and writes one.
Contest gather_scatter() {
  using Space = Main;
  const auto mesh = box(lx, sem::GeometryKind::affine);
  const auto ids = mesh.global_ids(lx);
  const heddle::comm::GatherScatter<Space> gs(Space{}, ids);
  const auto start = random_field<Space, double>(mesh.elements(), lx, 1);
  const auto u = random_field<Space, double>(mesh.elements(), lx, 1);

  const auto run = [=] {
    gs(u);
    Space().fence();
  };
  const auto check = [=, unique = mesh.unique_points(lx)] {
    std::vector<double> sums(unique + 1);
    const auto given = snapshot(start);
    for (std::size_t p = 0; p < ids.size(); ++p) sums[ids[p]] += (*given)[p];
    Kokkos::deep_copy(u, start);
    run();
    const auto found = snapshot(u);
    for (std::size_t p = 0; p < ids.size(); ++p) {
      if ((*found)[p] != sums[ids[p]]) heddle::detail::fail("at point ", p);
    }
  };
  const Streams<double, 1, 1> streams{{start.data()}, {u.data()}, std::ssize(ids)};
  return {static_cast<double>(ids.size()), {"add", run, check}, {roof<Space>(streams, nullptr)}};
}

/// The roof is one pass over what an iteration cannot avoid: it reads six factors, the diagonal,
/// x, r and p, and writes x, r and p. A solve of 20 iterations is timed, its start included.
template <heddle::ExecutionSpace Space>
Contest conjugate_gradient() {
  constexpr int iterations = 20;
  const Space space;
  const auto mesh = box(lx, sem::GeometryKind::stored);
  const sem::Geometry<Space, double, sem::Stored> geometry(space, mesh, lx);
  const heddle::comm::GatherScatter<Space> gs(space, mesh.global_ids(lx));
  const auto field = [&](unsigned seed) {
    return random_field<Space, double>(mesh.elements(), lx, seed);
  };
  const auto b = field(1);
  const auto x = geometry.make_field();

  const auto tuned = std::make_shared<sem::Helmholtz<Space, double, lx>>(space, geometry);
  tuned->diagonal(x);
  const sem::Jacobi<Space, double> jacobi(space, gs, x);
  const auto cg = std::make_shared<sem::ConjugateGradient<Space, double>>(
      space, gs, sem::Mask<Space>(space, gs, lx, mesh.boundary()));
  const auto solve = [=](const auto& a) {
    heddle::detail::copy_on(space, x, 0.0);
    if ((*cg)(a, jacobi, b, x, {.max_iterations = iterations}).iterations != iterations) {
      heddle::detail::fail("the solve ended early");
    }
  };
  solve(sem::Helmholtz<Space, double, lx, heddle::Reference>(space, geometry));

  const auto g = stored_arrays<6>(geometry, sem::detail::slot::stiffness);
  const auto others = std::make_shared<std::array<sem::Field<Space, double>, 5>>(
      std::array{field(2), field(3), field(4), field(5), field(6)});
  const auto other = [&](int n) { return (*others)[n].data(); };
  Peer peer = roof<Space>(
      Streams<double, 10, 3>{{g[0], g[1], g[2], g[3], g[4], g[5], jacobi.inverse_diagonal().data(),
                              b.data(), other(0), other(1)},
                             {other(2), other(3), other(4)},
                             geometry.points()},
      others);
  for (Runner& variant : peer.variants) {
    variant.run = [once = variant.run] {
      for (int n = 0; n < iterations; ++n) once();
    };
  }
  return {static_cast<double>(geometry.points()) * iterations,
          checked(
              tuned->choice().name, [=] { solve(*tuned); }, x, snapshot(x)),
          {peer}};
}

}  // namespace

void add_solver_cases() {
  add_case("gather-scatter/lx8", gather_scatter);
  add_case("cg/stored/lx8", conjugate_gradient<Main>);
  if (has_two_threads) add_case("cg/stored/lx8/2threads", conjugate_gradient<TwoThreads>);
}

}  // namespace bench
