// Communicators, the search, its settings, and errors.
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numeric>

#include "mpi/support.hpp"

namespace {

using Plan = GatherScatter<Host, Comm>;
using Names = std::set<std::string>;

/// Each rank holds the ids 1 to 50.
Plan common(const Comm& comm, const Options& options = {}) {
  Ids ids(50);
  std::iota(ids.begin(), ids.end(), 1);
  return {Host(), ids, comm, options};
}

void check_sums(const Plan& gs) {
  std::vector<int> u(50, 1);
  gs(view_of(u));
  CHECK(u == std::vector(50, gs.communicator().size()));
}

Names searched(const heddle::Settings& given) {
  const Plan gs = common(world(), {.settings = given});
  Names names{gs.exchange().choice().name};
  for (const auto& score : gs.exchange().choice().scores) names.insert(score.name);
  return names;
}

/// It fails on the last rank: to be built, or to deliver.
struct Faulty : comm::detail::PlainTransport<Comm> {
  bool spoils;

  Faulty(const Comm& comm, const comm::Layout& layout, const comm::Memory& memory, bool builds)
      : PlainTransport(comm, layout, memory), spoils(comm.rank() == comm.size() - 1) {
    comm::together(comm, [&] {
      if (spoils && !builds) throw std::bad_alloc();
    });
  }

  void start(std::int64_t item_bytes) {
    if (spoils) *send_buffer() ^= std::byte{1};
    PlainTransport::start(item_bytes);
  }
};

#define NEEDS_RANKS() \
  if (world().size() == 1) SKIP("one rank has no transport")

}  // namespace

TEST_CASE("parcels of any length reach any rank") {
  const Comm all = world();
  const auto words = [](int from, int to) {
    return Ids((from + 2 * to) % 4 * 3000, 100 * from + to);
  };
  comm::Parcels out, expected;
  for (int rank = 0; rank < all.size(); ++rank) {
    if ((rank + all.rank()) % 3 == 1) continue;
    out[rank] = words(all.rank(), rank), expected[rank] = words(rank, all.rank());
  }
  CHECK(all.all_to_all(out) == expected);
}

TEST_CASE("a plan outlives its communicator, and leaves the program's messages alone") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, -world().rank(), &half);
  MPI_Request request = MPI_REQUEST_NULL;
  int stray = 0, arrived = 0;
  MPI_Irecv(&stray, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, half, &request);
  const CapturedLog quiet;
  std::vector plans{common(half)};
  for (const Pinned& pinned : each_transport()) plans.push_back(common(half, pinned.options));
  MPI_Test(&request, &arrived, MPI_STATUS_IGNORE);
  CHECK(arrived == 0);
  MPI_Cancel(&request), MPI_Wait(&request, MPI_STATUS_IGNORE), MPI_Comm_free(&half);
  for (const Plan& gs : plans) check_sums(gs);
  for (const Plan& gs : plans)  // these need all of the job
    CHECK_FALSE(Names{"SHMEM", "CAF"}.contains(gs.exchange().transport()));
}

TEST_CASE("ranks that share nothing, or hold nothing, take part") {
  const Comm all = world();
  for (const Pinned& pinned : each_transport()) {
    const Plan gs(Host(), Ids(all.rank() % 2 * 2, all.rank()), all, pinned.options);
    std::vector<double> u(gs.points(), 1.5);
    gs(view_of(u));
    CHECK(u == std::vector(gs.points(), 3.0));
    const Kokkos::View<double***, Kokkos::HostSpace> wide("wide", 5, gs.points() / 2, 2);
    Kokkos::deep_copy(wide, 1.0);
    gs(wide);
    CHECK(gs.exchange().layout().item_bytes == 40);
    CHECK(std::count(wide.data(), wide.data() + wide.size(), 2.0) == 5 * gs.points());
    const Kokkos::View<double***, Kokkos::HostSpace> one("one", 2, gs.points() / 2, 1);
    gs(one, {.components = 1});
    gs(gs.points() > 0 ? wide : decltype(wide)(), {.components = 5});
    CHECK(std::count(wide.data(), wide.data() + wide.size(), 4.0) == 5 * gs.points());
    check_name(gs.exchange(), pinned.name);
  }
}

TEST_CASE("all ranks agree on the winner, and take rank 0's settings") {
  NEEDS_RANKS();
  const Comm all = world();
  const CapturedLog log;
  const Plan gs = common(all);
  const auto index = static_cast<double>(gs.exchange().choice().index);
  CHECK(comm::all_reduce(all, index, Op::max) == comm::all_reduce(all, index, Op::min));
  CHECK(log.count("the fastest in a search") == (all.rank() == 0 ? 1 : 0));
  check_sums(gs);

  const Variable pin("HEDDLE_GS_COMM", all.rank() == 0 ? " neighbor" : "nonsense");
  CHECK(common(all, {.settings = {{settings::gs_tune, "MPI"}}}).exchange().transport() ==
        "NEIGHBOUR");
}

TEST_CASE("HEDDLE_GS_TUNE replaces or edits the usual transports") {
  NEEDS_RANKS();
  const CapturedLog log;
  const auto tuned = [](const char* list) { return searched({{settings::gs_tune, list}}); };
  CHECK(tuned("") == Names{"MPI", "NEIGHBOUR", "CRYSTAL", "MPIRMA", "SHM"});
  CHECK(tuned(" mpi,, Rma\tneighbor") == Names{"MPI", "MPIRMA", "NEIGHBOUR"});
  CHECK(tuned("+crystalgpu -RMA,-shm") == Names{"MPI", "NEIGHBOUR", "CRYSTAL", "CRYSTALGPU"});
  CHECK(tuned("MPIGPU").size() == 4);
#ifdef HEDDLE_WITH_COARRAY
  CHECK(searched({{settings::gs_tune, "CAF"}, {settings::gs_caf_signaling, "auto"}}).size() == 3);
#endif
  CHECK(log.count("warning") == 0);
  CHECK(tuned("NCCL,CRYSTAL") == Names{"CRYSTAL"});
  CHECK(searched({{settings::gs_comm, "SHM"},
                  {settings::gs_tune, "MPI"},
                  {settings::node_local_mem, "off"}}) == Names{"MPI"});
  CHECK(searched({{settings::gs_tune, "SHM"}, {settings::shared_heap_size, "200"}}).size() == 4);
  if (world().rank() > 0) return;
  CHECK(log.count("the transport NCCL cannot run") == 1);
  CHECK(log.count("the transport SHM cannot run, because HEDDLE_NODE_LOCAL_MEM is OFF") == 1);
  CHECK(log.count("raise HEDDLE_SHARED_HEAP_SIZE") == 1);
}

TEST_CASE("a malformed setting is an error on every rank") {
  const auto tuned = [](const char* list) { return searched({{settings::gs_tune, list}}); };
  CHECK_ERROR(tuned("MPI,+SHM"), "must not mix plain names");
  CHECK_ERROR(tuned("+SHM -shm"), "must not both add and remove SHM");
  CHECK_ERROR(tuned("MPI,UTOFU"), "\"UTOFU\" is not one of MPI,");
  CHECK_ERROR(tuned("+"), "HEDDLE_GS_TUNE is \"+\"");
  CHECK_ERROR(searched({{settings::gs_comm, "fast"}}), "HEDDLE_GS_COMM is \"fast\"");
  CHECK_ERROR(searched({{settings::gs_strtgy, 5}}), "HEDDLE_GS_STRTGY is \"5\"");
  CHECK_ERROR(searched({{settings::shared_heap_size, "big"}}),
              "HEDDLE_SHARED_HEAP_SIZE is \"big\"");
}

TEST_CASE("a transport that fails on one rank is dropped on all") {
  NEEDS_RANKS();
  const CapturedLog log;
  Options options{.transports = {comm::offer<Faulty, Comm>("UNBUILT", comm::Buffers::host, false),
                                 comm::offer<Faulty, Comm>("WRONG", comm::Buffers::host, true)}};
  for (const char* list : {"unbuilt wrong mpi", "unbuilt wrong"}) {
    options.settings = {{settings::gs_tune, list}};
    const Plan gs = common(world(), options);
    CHECK_THAT(gs.describe(), Catch::Matchers::ContainsSubstring("bad_alloc") &&
                                  Catch::Matchers::ContainsSubstring("was wrong"));
    check_sums(gs);
  }
  options.settings = {{settings::gs_comm, "wrong"}, {settings::gs_tune, "crystal"}};
  CHECK(common(world(), options).exchange().transport() == "CRYSTAL");
}

TEST_CASE("a transport that cannot grow for a wider call makes way for another") {
  NEEDS_RANKS();
  const CapturedLog quiet;
  const auto fits = heddle::detail::concat(256 + 2 * 24 * 50 * world().size());
  const Plan gs = common(
      world(), {.settings = {{settings::gs_comm, "SHM"}, {settings::shared_heap_size, fits}}});
  CHECK(gs.exchange().transport() == "SHM");
  const Kokkos::View<double**, Kokkos::HostSpace> u("u", 20, 50);
  Kokkos::deep_copy(u, 1.0);
  gs(u);
  CHECK((gs.exchange().transport() != "SHM" && u(19, 49) == world().size()));
}

TEST_CASE("a profile, or a plan without a search, times nothing") {
  NEEDS_RANKS();
  using Origin = heddle::tune::Choice::Origin;
  const CapturedLog quiet;
  CHECK(common(world(), {.search = false}).exchange().choice().origin == Origin::preference);
  heddle::tune::Profile profile;
  profile.record(common(world()).exchange().choice()).value = "CRYSTAL";
  const heddle::tune::ProfileScope scope(world().rank() == 0 ? profile : heddle::tune::Profile());
  const Plan gs = common(world());
  CHECK(
      (gs.exchange().choice().origin == Origin::profile && gs.exchange().transport() == "CRYSTAL"));
}

TEST_CASE("an error in one rank's set-up reaches every rank") {
  const Comm all = world();
  const bool last = all.rank() == all.size() - 1;
  CHECK_ERROR(Plan(Host(), Ids{last ? std::numeric_limits<std::int64_t>::min() : 1}, all),
              "has no magnitude");
  const Kokkos::View<int**, Kokkos::LayoutLeft, Kokkos::HostSpace> ids("ids", last ? 2 : 1, 2);
  CHECK_ERROR(Plan(Host(), ids, all), "must be contiguous");
  CHECK_ERROR(Comm(MPI_COMM_NULL), "must not be MPI_COMM_NULL");

  using Neighbours = std::vector<comm::Neighbour>;
  const auto exchange = [&](const Neighbours& of_last, const Neighbours& of_first,
                            std::int64_t item_bytes = 8) {
    return comm::Exchange(Host(),
                          last              ? of_last
                          : all.rank() == 0 ? of_first
                                            : Neighbours(),
                          all, {.item_bytes = item_bytes});
  };
  CHECK_ERROR(exchange({{all.size(), 1, 1}}, {}), "neighbours must be other ranks");
  NEEDS_RANKS();
  const int other = all.size() - 1;
  CHECK_ERROR(exchange({{0, 1, 1}}, {}),
              heddle::detail::concat("on rank ", other, ", neighbour 0 does not list"));
  CHECK_ERROR(exchange({{0, 2, 1}}, {{other, 1, 1}}), "sends 2 items, but 1 are expected");
  CHECK_ERROR(exchange({{0, 1 << 30, 0}}, {{other, 0, 1 << 30}}), "1073741824 items of 8 bytes");
}
