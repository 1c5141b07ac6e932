// The symmetric heap.
#include <catch2/generators/catch_generators.hpp>
#include <filesystem>

#include "mpi/support.hpp"

using heddle::mpi::SymmetricHeap;

namespace {

/// Whether each rank's host has this one's name.
std::vector<bool> on_this_host(const Comm& all) {
  std::array<char, 256> mine{};
  gethostname(mine.data(), mine.size() - 1);
  std::vector<std::array<char, 256>> names(all.size());
  MPI_Allgather(mine.data(), 256, MPI_CHAR, names.data(), 256, MPI_CHAR, all.get());
  std::vector<bool> same(names.size());
  for (std::size_t rank = 0; rank < names.size(); ++rank) same[rank] = names[rank] == mine;
  return same;
}

}  // namespace

TEST_CASE("a rank reaches its node's views directly, and all by put and get") {
  const std::string memory = GENERATE("posix", "mmap", "off");
  const int node = GENERATE(0, 2);
  CAPTURE(memory, node);
  const Comm all = world();
  const int me = all.rank(), ranks = all.size();
  const auto here = on_this_host(all);
  SymmetricHeap heap(all, {{settings::shared_heap_size, "1M"},
                           {settings::node_local_mem, memory},
                           {settings::node_ranks, node},
                           {settings::forcetouch, node / 2}});
  const auto own = heap.allocate<int*>(5);
  const auto table = heap.allocate<double* [3]>(ranks);
  for (int k = 0; k < 5; ++k) own(k) = 10 * me + k;
  const Kokkos::View<double*, Kokkos::HostSpace> row("row", 3);
  for (int rank = 0; rank < ranks; ++rank) {
    for (int k = 0; k < 3; ++k) row(k) = 100 * me + 10 * rank + k;
    heap.put(rank, Kokkos::subview(table, me, Kokkos::ALL), row);
  }
  heap.barrier();

  for (int rank = 0; rank < ranks; ++rank) {
    CHECK(table(rank, 2) == 100 * rank + 10 * me + 2);
    std::vector<int> theirs(5);
    heap.get(rank, view_of(theirs), own);
    CHECK((theirs[0] == 10 * rank && theirs[4] == 10 * rank + 4));
    const bool near =
        rank == me || (memory != "off" && here[rank] && (node == 0 || rank / node == me / node));
    CHECK(heap.is_near(rank) == near);
    if (!near) {
      CHECK_ERROR(heap.on(rank, own), "is not on this node");
      continue;
    }
    CHECK(heap.on(rank, own)(3) == 10 * rank + 3);
    CHECK(heap.on(rank, Kokkos::subview(table, Kokkos::ALL, 1))(me) == 100 * me + 10 * rank + 1);
    CHECK(heap.on(rank, Kokkos::subview(table, Kokkos::ALL, std::pair(1, 3)))(me, 1) ==
          100 * me + 10 * rank + 2);
  }
  heap.barrier();
}

TEST_CASE("freed room is used again, and a full heap names its setting") {
  SymmetricHeap heap(world(), {{settings::shared_heap_size, "64k"}});
  const auto first = heap.allocate<char*>(40000), second = heap.allocate<char*>(20000);
  first(7) = 1, second(0) = 2;
  CHECK_ERROR(heap.allocate<char*>(30000), "raise HEDDLE_SHARED_HEAP_SIZE");
  CHECK_ERROR(heap.allocate<double**>(1L << 40, 1L << 40), "raise HEDDLE_SHARED_HEAP_SIZE");
  heap.free(first);
  const auto third = heap.allocate<char*>(30000);
  CHECK((third.data() == first.data() && third(7) == 0 && second(0) == 2));
}

TEST_CASE("a heap refuses what would go wrong") {
  const Comm all = world();
  CHECK_ERROR(SymmetricHeap(all, {{settings::shared_heap_size, "60T"}}),
              "lower HEDDLE_SHARED_HEAP_SIZE");
  {
    const Variable folder("TMPDIR", all.rank() == all.size() - 1 ? "/no/such/folder" : "");
    CHECK_ERROR(SymmetricHeap(
                    all, {{settings::node_local_mem, "mmap"}, {settings::shared_heap_size, "1k"}}),
                "cannot be made in /no/such/folder");
  }
  SymmetricHeap heap(all, {{settings::shared_heap_size, "64k"}});
  const auto view = heap.allocate<int*>(4);
  std::vector<int> outside(4), few(3);
  CHECK_ERROR(heap.put(0, view_of(outside), view), "must lie in one that this heap has allocated");
  CHECK_ERROR(heap.get(0, view_of(few), view), "the same extents");
  CHECK_ERROR(heap.on(all.size(), view), "rank must be from 0 to");
  CHECK_ERROR(heap.free(view_of(outside)), "that this heap has allocated");
  CHECK_ERROR(heap.allocate<int*>(-1), "must not be negative");
  if (all.size() > 1) CHECK_ERROR(heap.allocate<int*>(all.rank()), "a view of the same size");
}

TEST_CASE("segments are private and nameless, and a plan maps only its peers'") {
  const Comm all = world();
  const auto segments = [] {
    std::istringstream maps(contents("/proc/self/maps"));
    int count = 0;
    for (std::string line; std::getline(maps, line);) {
      if (line.find("/dev/shm/heddle-") == std::string::npos) continue;
      CHECK(line.ends_with("(deleted)"));
      const auto file = "/proc/self/map_files/" + line.substr(0, line.find(' '));
      using enum std::filesystem::perms;
      std::error_code refused;  // to all but root
      const auto status = std::filesystem::status(file, refused);
      CHECK((refused || (status.permissions() & (group_all | others_all)) == none));
      ++count;
    }
    return count;
  };
  {
    const GatherScatter<Host, Comm> chain(Host(), Ids{all.rank() + 1, all.rank() + 2}, all,
                                          {.settings = {{settings::gs_comm, "SHM"}}});
    const auto peers = std::ssize(chain.exchange().layout().peers);
    CHECK(peers <= 2);
    const auto here = on_this_host(all);
    const int me = all.rank(),
              near = (me > 0 && here[me - 1]) + (me + 1 < all.size() && here[me + 1]);
    CHECK(segments() == (all.size() > 1 ? near + 1 : 0));
  }
  CHECK(segments() == 0);
}
