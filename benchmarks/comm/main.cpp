// Gather-scatter and the solver on two ranks of one thread each. Rank 0 holds the contests, and has
// the other do its part of each turn.
#include <chrono>
#include <iostream>
#include <numeric>
#include <thread>

#include <heddle/backends/mpi.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

#include "harness/contest.hpp"
#include "harness/spaces.hpp"

namespace bench {
namespace {

namespace comm = heddle::comm;
namespace sem = heddle::sem;
using Ranks = heddle::mpi::Communicator;
using Ids = std::vector<std::int64_t>;
using Work = std::function<void()>;

/// What both ranks do on rank 0's word. Both list the same work in the same order.
class Orders {
 public:
  Work both(const Work& work) {
    listed_.push_back(work);
    return [this, n = static_cast<int>(listed_.size()) - 1] { tell(n), run(n); };
  }

  std::size_t size() const { return listed_.size(); }
  void keep(std::size_t count) { listed_.resize(count); }
  static void dismiss() { tell(-1); }

  void follow() {
    for (int n = 0; (n = tell(0)) >= 0;) run(n);
  }

 private:
  void run(int n) const {
    const Work copy = listed_[n];  // it may change the list
    copy();
  }

  /// A rank that waits sleeps, so that it does not slow a turn of the other alone. A barrier then
  /// puts them in step, at a cost to every side that is small beside a turn.
  static int tell(int n) {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibcast(&n, 1, MPI_INT, 0, MPI_COMM_WORLD, &request);
    for (int done = 0; MPI_Test(&request, &done, MPI_STATUS_IGNORE), !done;)
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    MPI_Barrier(MPI_COMM_WORLD);
    return n;
  }

  std::vector<Work> listed_;
};

Orders orders;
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

/// Both ranks make the contest, and free it when rank 0 lets go of it.
void add(const std::string& name, const std::function<Contest()>& make,
         const std::map<std::string, double>& targets) {
  static Contest made;
  static std::size_t lasting;
  const Work make_both = orders.both([=] { lasting = orders.size(), made = make(); });
  const Work free_both = orders.both([] { made = {}, orders.keep(lasting); });
  const auto lead = [=] {
    make_both();
    Contest contest = made;
    const std::shared_ptr<void> end(nullptr, [=](void*) { free_both(); });
    contest.heddle.check = [end, check = contest.heddle.check] { check(); };
    return contest;
  };
  add_case(name, lead, targets);
}

void add_cases() {
  const std::vector<std::string> pins{"MPI", "NEIGHBOUR", "CRYSTAL", "MPIRMA", "SHM"};
  add("gs/shm", [] { return against(all_shared(4000), "SHM", "mpi", {"MPI"}); }, {{"mpi", 1.2}});
  for (const int count : {100, 40000})
    add(concat("gs/shm/", count), [=] { return against(all_shared(count), "SHM", "mpi", {"MPI"}); },
        {});
  add("gs/auto", [=] { return against(all_shared(4000), "AUTO", "pinned", pins); },
      {{"pinned", 0.9}});
  add("gs/auto/mesh",
      [=] { return against(half_of(box(8)).global_ids(lx), "AUTO", "pinned", pins); },
      {{"pinned", 0.9}});
  add("poisson/2ranks", [] { return poisson(8); }, {{"1 rank", 1.6}});
  add("poisson/2ranks/large", [] { return poisson(18); }, {});
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0, ranks = 0, status = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank), MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  bench::add_cases();
  if (ranks != 2) {
    if (rank == 0) std::cerr << "bench-comm needs 2 ranks, but has " << ranks << '\n';
    status = 1;
  } else if (rank == 0) {
    status = bench::run_cases(
        argc, argv, 1, {.name = "microseconds a call or an iteration", .size = 1e-6, .time = true});
    bench::orders.dismiss();
  } else {
    setenv("KOKKOS_NUM_THREADS", "1", 1), setenv("HEDDLE_LOG_LEVEL", "0", 1);
    int program_name_only = 1;
    const Kokkos::ScopeGuard kokkos(program_name_only, argv);
    bench::orders.follow();
  }
  MPI_Finalize();
  return status;
}
