// The optional components, on two ranks.
#include <catch2/catch_session.hpp>

#include <heddle/backends/assimp/surface.hpp>
#include <heddle/backends/blis/install.hpp>
#include <heddle/backends/hdf5/restart.hpp>
#include <heddle/backends/hypre/boomer_amg.hpp>
#include <heddle/backends/json/profile.hpp>
#include <heddle/backends/kokkos_kernels/gemm.hpp>
#include <heddle/backends/metis/partition.hpp>
#include <heddle/backends/mpi.hpp>
#include <heddle/backends/mpi/runtime.hpp>
#include <heddle/backends/p4est/forest.hpp>
#include <heddle/flow/simulation.hpp>
#include <heddle/mesh/box.hpp>

#include "interface/support.hpp"
#include "support/environment.hpp"

namespace interface {
namespace {

namespace mpi = heddle::mpi;
const mpi::Runtime* runtime = nullptr;

static_assert(heddle::Policy<heddle::blas::KokkosKernels> &&
              mpi::Ownership::start != mpi::Ownership::adopt);
static_assert(std::constructible_from<heddle::shmem::Runtime, mpi::Ownership> &&
              std::constructible_from<heddle::coarray::Runtime, mpi::Ownership>);

TEST_CASE("communicators") {
  const mpi::Communicator comm = mpi::Communicator(runtime->world().get()).duplicate();
  CHECK((comm.size() == 2 && runtime->node().size() == 2 && comm.split(comm.rank()).size() == 1));
  double one = 1;
  comm.all_reduce({&one, 1}, heddle::comm::Op::add);
  comm.exchange({});
  CHECK((one == 2 && comm.all_to_all({{1 - comm.rank(), {7}}}).begin()->second.at(0) == 7));
  CHECK(mpi::transports(comm, {}).size() >= 5);
}

TEST_CASE("the symmetric heap") {
  const mpi::Communicator& comm = runtime->communicator();
  const int other = 1 - comm.rank();
  mpi::SymmetricHeap heap(comm, {{heddle::settings::shared_heap_size, "1M"}});
  const mpi::SymmetricHeap::View<double**> shared = heap.allocate<double**>(1, 1);
  const auto mine = matrix(1, 1, {10.0 + comm.rank()}), back = matrix(1, 1, {0});
  heap.put(other, shared, mine);
  heap.barrier();
  heap.get(other, back, shared);
  CHECK((heap.is_near(other) && heap.on(other, shared)(0, 0) == mine(0, 0) &&
         back(0, 0) == mine(0, 0)));
  heap.free(shared);
}

TEST_CASE("p4est") {
  using heddle::p4est::Wish;
  const mpi::Communicator& comm = runtime->communicator();
  heddle::p4est::Forest forest(comm, heddle::flow::Domain{.block = {{8, 8, 8}}}, 1);
  const auto all = [&](Wish wish) {
    return forest.adapt(std::vector(forest.tree().placements(comm.rank()).size(), wish));
  };
  CHECK((!all(Wish::keep) && all(Wish::refine) && all(Wish::coarsen) && forest.tree().size() == 8));
}

TEST_CASE("snapshots and restarts") {
  namespace flow = heddle::flow;
  namespace hdf5 = heddle::hdf5;
  const mpi::Communicator& comm = runtime->communicator();
  const double id = heddle::comm::all_reduce(comm, getpid(), heddle::comm::Op::max);
  const auto folder = std::filesystem::temp_directory_path() /
                      heddle::detail::concat("heddle-flow-", static_cast<int>(id));
  std::filesystem::create_directories(folder);
  using Run = flow::Simulation<Kokkos::DefaultHostExecutionSpace, float,
                               flow::FixedForest<mpi::Communicator>, 1>;
  const flow::Setup<Kokkos::DefaultHostExecutionSpace, float> setup{
      .domain = {.block = {{4, 4, 4}}, .roots = {3, 1, 1}},
      .scheme = {.order = 1},
      .initial = flow::OnHost{
          [](flow::Point x) { return flow::conserved({}, 1 + x[0], {0, 0, 0}, 1 + x[1]); }}};
  Run run(setup, comm);
  run.step();
  hdf5::Snapshots snapshots(run, folder / "a",
                            {.variables = {"p"}, .single = true, .overwrite = false});
  snapshots.write();
  hdf5::write_restart(folder / "restart.h5", {run.saved(), snapshots.frames()}, comm);
  const auto [saved, frames] = hdf5::read_restart(folder / "restart.h5", comm);
  const Run later(setup, saved, comm);
  CHECK(later.state() == run.state());
  CHECK(hdf5::Snapshots(later, folder / "a", {.earlier = frames}).frames().size() == 1);
  CHECK_THROWS_AS(hdf5::Snapshots(later, folder / "a"), heddle::Error);
  CHECK_THROWS_AS(heddle::assimp::read_surface(folder / "absent.stl", 1, {0, 0, 0}), heddle::Error);
  if (comm.rank() == 0) std::filesystem::remove_all(folder);
}

TEST_CASE("BoomerAMG") {
  const heddle::mpi::Communicator comm(MPI_COMM_WORLD);
  const heddle::sem::MakeCoarseSolver make = heddle::hypre::boomer_amg(comm);
  const heddle::sem::CoarseSolver solve = make(heddle::sem::CoarseMatrix{
      .size = comm.size(),
      .first_row = comm.rank(),
      .own = heddle::sem::SparseRows{.start = {0, 1}, .columns = {comm.rank()}, .values = {4}}});
  std::array x{0.0};
  solve(std::array{2.0}, x);
  CHECK(std::abs(x[0] - 0.5) < 1e-12);
}

TEST_CASE("METIS, profiles and BLIS") {
  CHECK(std::ranges::count(heddle::metis::partition(heddle::mesh::box({.elements = {4, 4, 4}}), 2),
                           0) == 32);

  const ScratchFile file(".json");
  heddle::tune::Profile profile;
  profile.record({.key = "own/case", .name = "FAST", .hardware = {"cpu", "isa"}});
  heddle::json::write_profile(profile, file.path);
  CHECK(heddle::json::read_profile(file.path) == profile);

  namespace blas = heddle::blas;
  heddle::blis::install(blas::Microkernel<blas::isa::Portable, double>::any(),
                        heddle::blis::Options{.count = true, .small_sizes = true});
  double a[] = {1, 2, 3, 4}, c[4] = {}, alpha = 1, beta = 0;
  bli_dgemm(BLIS_NO_TRANSPOSE, BLIS_NO_TRANSPOSE, 2, 2, 2, &alpha, a, 2, 1, a, 2, 1, &beta, c, 2,
            1);
  const heddle::blis::Calls calls = heddle::blis::calls<double>();
  CHECK((c[1] == 10 && calls.gemm > 0 && calls.packm > 0));
}

}  // namespace
}  // namespace interface

int main(int argc, char** argv) {
  forget_settings();
  const heddle::mpi::Runtime runtime(
      argc, argv, heddle::mpi::RuntimeOptions{.report = [](const std::string& cause) {
        std::puts(cause.c_str());
      }});
  interface::runtime = &runtime;
  if (Catch::Session().run(argc, argv) != 0) runtime.fail("a test failed");
}
