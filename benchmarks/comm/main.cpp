// Gather-scatter and the solver on two ranks of one thread each.
#include <numeric>

#include <heddle/backends/mpi.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

#include "harness/ranks.hpp"
#include "harness/spaces.hpp"

namespace bench {
namespace {

namespace comm = heddle::comm;
namespace sem = heddle::sem;
using Ranks = heddle::mpi::Communicator;
using Ids = std::vector<std::int64_t>;

constexpr int calls = 1000;

/// Finds the minimum, which can be repeated.
Runner gather_scatter(const Ids& ids, const std::string& transport) {
  const Ranks world(MPI_COMM_WORLD);
  const comm::GatherScatter<Main, Ranks> gs(Main(), ids, world,
                                            {.settings = {{heddle::settings::gs_comm, transport}}});
  const auto u = heddle::detail::uninitialised<double>(Main(), "u", std::ssize(ids));
  const auto run = [=] {
    for (int call = 0; call < calls; ++call) gs(u, {comm::Op::min});
    Main().fence();
  };
  const auto check = [=] {  // the mean of a point's copies is its id, whatever their number
    const auto counts =
        heddle::detail::upload<double>(Main(), "counts", std::vector(ids.size(), 1.0));
    Kokkos::deep_copy(u, heddle::detail::upload<double>(
                             Main(), "ids", std::vector<double>(ids.begin(), ids.end())));
    gs(u), gs(counts);
    const auto sums = heddle::detail::download(Main(), u),
               copies = heddle::detail::download(Main(), counts);
    comm::together(world, [&] {
      std::int64_t shared = 0;
      for (std::size_t p = 0; p < ids.size(); ++p) {
        if (sums(p) != copies(p) * static_cast<double>(ids[p]))
          heddle::detail::fail("at point ", p);
        shared += copies(p) > 1;
      }
      if (shared < gs.exchange().layout().send)
        heddle::detail::fail("too few points were combined");
    });
  };
  return {gs.exchange().choice().name, orders.both(run), orders.both(check)};
}

Contest against(const Ids& ids, const char* transport, const char* peer,
                const std::vector<std::string>& pins) {
  Contest contest{calls, gather_scatter(ids, transport), {{peer, {}}}};
  for (const std::string& pin : pins) contest.peers[0].variants.push_back(gather_scatter(ids, pin));
  return contest;
}

Ids all_shared(int count) {
  Ids ids(count);
  std::iota(ids.begin(), ids.end(), 1);
  return ids;
}

heddle::mesh::Mesh box(std::int64_t side) {
  return heddle::mesh::box({.elements = {side, side, side}, .deformation = 0.1});
}

heddle::mesh::Mesh half_of(const heddle::mesh::Mesh& mesh) {
  Ids elements(mesh.elements() / 2);
  std::iota(elements.begin(), elements.end(), Ranks(MPI_COMM_WORLD).rank() * std::ssize(elements));
  return mesh.subset(elements);
}

constexpr int lx = 8, iterations = 50;

/// It returns the residual after a fixed number of iterations.
template <comm::Communicator Comm>
std::function<double()> solver(const heddle::mesh::Mesh& mesh, const Comm& ranks,
                               std::string& name) {
  const Main space;
  const sem::Geometry<Main, double> geometry(space, mesh, lx);
  const comm::GatherScatter<Main, Comm> gs(space, mesh.global_ids(lx), ranks);
  const auto laplacian = std::make_shared<sem::Helmholtz<Main, double, lx>>(space, geometry);
  const auto b = geometry.mass(), x = geometry.make_field();
  laplacian->diagonal(x);
  const sem::Jacobi<Main, double> jacobi(space, gs, x);
  const auto cg = std::make_shared<sem::ConjugateGradient<Main, double, Comm>>(
      space, gs, sem::Mask<Main>(space, gs, lx, mesh.boundary()));
  name = laplacian->choice().name + ", " + gs.exchange().transport();
  return [=] {
    heddle::detail::copy_on(space, x, 0.0);
    return (*cg)(*laplacian, jacobi, b, x, {.max_iterations = iterations}).residual;
  };
}

Contest poisson(std::int64_t side) {
  const Ranks world(MPI_COMM_WORLD);
  Runner two, one;
  const auto together = solver(half_of(box(side)), world, two.name);
  const auto residual = std::make_shared<double>();
  two.run = orders.both([=] { *residual = together(); });
  if (world.rank() > 0) return {};
  const auto alone = solver(box(side), comm::SingleProcess(), one.name);
  one.run = [=] { alone(); };
  one.check = two.check = [=, run = two.run] {
    run();
    if (!(std::abs(*residual / alone() - 1) < 1e-6)) heddle::detail::fail("the residuals differ");
  };
  return {iterations, two, {{"1 rank", {one}}}};
}

void add_cases() {
  const std::vector<std::string> pins{"MPI", "NEIGHBOUR", "CRYSTAL", "MPIRMA", "SHM"};
  add_on_both("gs/shm", [] { return against(all_shared(4000), "SHM", "mpi", {"MPI"}); },
              {{"mpi", 1.2}});
  for (const int count : {100, 40000})
    add_on_both(concat("gs/shm/", count),
                [=] { return against(all_shared(count), "SHM", "mpi", {"MPI"}); }, {});
  add_on_both("gs/auto", [=] { return against(all_shared(4000), "AUTO", "pinned", pins); },
              {{"pinned", 0.9}});
  add_on_both("gs/auto/mesh",
              [=] { return against(half_of(box(8)).global_ids(lx), "AUTO", "pinned", pins); },
              {{"pinned", 0.9}});
  add_on_both("poisson/2ranks", [] { return poisson(8); }, {{"1 rank", 1.6}});
  add_on_both("poisson/2ranks/large", [] { return poisson(18); }, {});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  return bench::run_on_two_ranks(
      argc, argv, 1, {.name = "microseconds a call or an iteration", .size = 1e-6, .time = true},
      bench::add_cases);
}
