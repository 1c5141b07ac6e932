#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <heddle/comm/detail/crystal.hpp>
#include <heddle/comm/detail/first_fit.hpp>

#include "comm/support.hpp"
#include "support/errors.hpp"
#include "support/thread_communicator.hpp"

using Space = Kokkos::DefaultHostExecutionSpace;

TEMPLATE_TEST_CASE("gather-scatter gives the bits of its definition", "", float, double, int,
                   std::int64_t) {
  const GatherScatterOptions options{GENERATE(Op::add, Op::mul, Op::min, Op::max),
                                     GENERATE(false, true)};
  const Ids ids = random_ids(GENERATE(0, 1, 5000), GENERATE(false, true), 1);
  auto u = random_numbers<TestType>(ids.size(), 2);
  const auto expected = by_definition(ids, u, options);
  GatherScatter<Space>(Space{}, ids)(view_of(u), options);
  CHECK(u == expected);
}

TEST_CASE("gslib's conventions, by hand") {
  const GatherScatter<Space> gs(Space{}, Ids{7, 0, -7, 7, 0, -9});
  std::vector<int> u{1, 2, 4, 8, 16, 32};
  auto v = u;
  gs(view_of(u));
  CHECK(u == std::vector{9, 2, 9, 9, 16, 0});
  gs(view_of(v), {.transpose = true});
  CHECK(v == std::vector{13, 2, 4, 13, 16, 32});
}

TEST_CASE("a NaN reaches every copy, whatever the order") {
  const GatherScatter<Space> gs(Space{}, Ids{1, 1, 2, 2, 2});
  const double nan = std::nan("");
  std::vector<double> u{nan, 1, 1, nan, 2};
  gs(view_of(u), {GENERATE(Op::min, Op::max)});
  for (const double value : u) CHECK(std::isnan(value));
}

TEST_CASE("components go through together in any layout") {
  constexpr int n = 3000;
  const Ids ids = random_ids(n, true, 3);
  const Kokkos::View<const std::int64_t*, Kokkos::HostSpace> id_view(ids.data(), n);
  const GatherScatter<Space> gs(Space{}, id_view);

  std::array<std::vector<double>, 3> apart, expected;
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> interleaved("vec", 3, n);
  const Kokkos::View<double**, Kokkos::LayoutLeft, Kokkos::HostSpace> one_by_one("strided", 3, n);
  const Kokkos::View<double***, Kokkos::LayoutRight, Kokkos::HostSpace> blocks("many", 3, 30, 100);
  for (int c = 0; c < 3; ++c) {
    apart[c] = random_numbers<double>(n, c);
    expected[c] = by_definition(ids, apart[c], {});
    for (int p = 0; p < n; ++p)
      interleaved(c, p) = one_by_one(c, p) = blocks(c, p / 100, p % 100) = apart[c][p];
    gs(Kokkos::subview(one_by_one, c, Kokkos::ALL));
  }
  gs(std::array{view_of(apart[0]), view_of(apart[1]), view_of(apart[2])});
  gs(interleaved);
  gs(blocks);

  CHECK(apart == expected);
  int wrong = 0;
  for (int c = 0; c < 3; ++c) {
    for (int p = 0; p < n; ++p) {
      const double value = expected[c][p];
      wrong += interleaved(c, p) != value || one_by_one(c, p) != value ||
               blocks(c, p / 100, p % 100) != value;
    }
  }
  CHECK(wrong == 0);
}

TEST_CASE("a round in two halves takes what is written between them") {
  const GatherScatter<Space> gs(Space{}, Ids{1, 1, 2});
  std::vector<int> u(3);
  CHECK_ERROR(gs.finish(), "needs a round to have been started");
  gs.start(view_of(u), {Op::max});
  CHECK_ERROR(gs(view_of(u)), "needs the last round to have been finished");
  u = {3, 5, 7};
  gs.finish();
  CHECK(u == std::vector{5, 5, 7});
}

TEST_CASE("the crystal router brings every parcel home, for any number of ranks") {
  for (int ranks = 1; ranks <= 70; ++ranks) {
    std::vector<std::vector<heddle::comm::detail::CrystalStage>> stages(ranks);
    for (int rank = 0; rank < ranks; ++rank)
      stages[rank] = heddle::comm::detail::crystal_stages(rank, ranks);
    int lost = 0;
    for (int pair = 0; pair < ranks * ranks; ++pair) {
      int at = pair % ranks;
      for (std::size_t s = 0; s < stages[at].size(); ++s) {
        if (!stages[at][s].forwards(pair / ranks)) continue;
        const int from = std::exchange(at, stages[at][s].to);
        lost += std::ranges::count(stages[at].at(s).from, from) != 1;
      }
      lost += at != pair / ranks;
    }
    CHECK(lost == 0);
    CHECK(stages[0].size() == std::bit_width(ranks - 1U) + 0U);
  }
}

TEST_CASE("sizes of heaps take suffixes") {
  const auto bytes = [](const char* text) {
    const heddle::SettingsScope scope{{heddle::settings::shared_heap_size, text}};
    return heddle::comm::detail::shared_heap_bytes();
  };
  CHECK(heddle::comm::detail::shared_heap_bytes() == 256 << 20);
  CHECK((bytes("4096") == 4096 && bytes(" 3k ") == 3072 && bytes("1.5 G") == 3 << 29));
  CHECK((bytes("2MB") == 2 << 20 && bytes("2MiB") == 2 << 20 && bytes("1T") == 1LL << 40));
  for (const char* bad : {"", "M", "0", "-1G", "12X", "1MM", "nan", "65T", "1,5G"})
    CHECK_ERROR(bytes(bad), "HEDDLE_SHARED_HEAP_SIZE is");
}

TEST_CASE("gather-scatter refuses what does not fit") {
  const GatherScatter<Space> gs(Space{}, Ids(8, 1));
  std::vector<double> few(7), u(8);
  CHECK_ERROR(gs(view_of(few)), "u must hold 8 values, but has extents (7)");
  CHECK_ERROR(gs(Kokkos::View<double***, Kokkos::LayoutLeft, Kokkos::HostSpace>("u", 2, 2, 2)),
              "last index fastest");
  CHECK_ERROR(gs(std::array{view_of(u), view_of(u)}), "given twice");
  CHECK_ERROR(gs(view_of(u), {.components = 2}), "components is 2, but u holds 1");
  CHECK_ERROR(GatherScatter<Space>(Space{}, Ids{std::numeric_limits<std::int64_t>::min()}),
              "magnitude");
}

TEST_CASE("ranks together give one process's answer") {
#ifdef KOKKOS_ENABLE_SERIAL
  using RankSpace = Kokkos::Serial;
#else
  using RankSpace = Space;
#endif
  const GatherScatterOptions options{GENERATE(Op::add, Op::max), GENERATE(false, true)};
  const Ids ids = random_ids(900, true, 5);
  const std::size_t cuts[] = {0, 400, 400, 650, 900};  // the second rank is empty
  std::array u{random_numbers<int>(900, 6), random_numbers<int>(900, 7)};
  const std::array expected{by_definition(ids, u[0], options), by_definition(ids, u[1], options)};

  ThreadCommunicator::run(4, [&](const ThreadCommunicator& comm) {
    const std::pair mine(cuts[comm.rank()], cuts[comm.rank() + 1]);
    const GatherScatter<RankSpace, ThreadCommunicator> gs(
        RankSpace{}, std::span(ids).subspan(mine.first, mine.second - mine.first), comm);
    gs(std::array{Kokkos::subview(view_of(u[0]), mine), Kokkos::subview(view_of(u[1]), mine)},
       options);
  });
  CHECK(u == expected);
}
