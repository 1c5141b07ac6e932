// Every transport against one process.
#include <chrono>
#include <numeric>
#include <thread>

#include <heddle/mesh.hpp>

#include "mpi/support.hpp"
#include "support/data.hpp"

namespace {

template <class Space, class T>
std::vector<T> gathered(const GatherScatter<Space, Comm>& gs, const std::vector<T>& values,
                        const GatherScatterOptions& options = {}, int components = 1) {
  const auto u = heddle::detail::upload<T>(gs.space(), "u", values);
  using Fields = Kokkos::View<T**, Kokkos::LayoutLeft, typename Space::memory_space>;
  gs(Fields(u.data(), components, gs.points()), options);
  const auto found = heddle::detail::download(gs.space(), u);
  return {found.data(), found.data() + found.size()};
}

/// Whole numbers must be one process's. Others must be close to those, and alike for all
/// transports.
template <class Space>
void check_transports(const Space& space, const Ids& ids) {
  const Comm all = world();
  const auto reals = random_numbers<double>(ids.size(), 2);
  const auto whole = random_numbers<std::int64_t>(ids.size(), 3);
  const auto right = part_of(by_definition(ids, reals, {}), all);
  std::vector<std::vector<std::int64_t>> by_way(8);
  const auto way_of = [](int way) {
    return GatherScatterOptions{static_cast<Op>(way % 4), way >= 4};
  };
  for (int way = 0; way < 8; ++way)
    by_way[way] = part_of(by_definition(ids, whole, way_of(way)), all);
  const auto times = [](const std::vector<std::int64_t>& values, int components) {
    std::vector<std::int64_t> wide;
    for (const std::int64_t value : values) {
      for (int c = 1; c <= components; ++c) wide.push_back(c * value);
    }
    return wide;
  };

  std::vector<double> first;
  for (const Pinned& pinned : each_transport(!heddle::detail::on_host<Space>)) {
    CAPTURE(pinned.name, pinned.mode);
    const GatherScatter<Space, Comm> gs(space, part_of(ids, all), all, pinned.options);
    check_name(gs.exchange(), pinned.name);
    for (int way = 0; way < 8; ++way)
      CHECK(gathered(gs, part_of(whole, all), way_of(way)) == by_way[way]);
    for (const int components : {3, 7})  // the second outgrows the buffers
      CHECK(gathered(gs, times(part_of(whole, all), components), {}, components) ==
            times(by_way[0], components));
    const auto found = gathered(gs, part_of(reals, all));
    if (pinned.name == "MPI") first = found;
    CHECK(found == first);
  }
  CHECK(
      std::ranges::equal(first, right, [](double x, double y) { return std::abs(x - y) < 1e-13; }));
}

}  // namespace

TEST_CASE("every transport gives one process's answer for random ids") {
  check_transports(Host(), random_ids(6000, true, 1));
}

TEST_CASE("every transport takes a device's data") {
  check_transports(Gpu(), random_ids(900, true, 2));
}

TEST_CASE("every transport gives one process's answer on real meshes") {
  for (const char* name : {"hemi.re2", "periodic-torus-sector.msh"}) {
    CAPTURE(name);
    check_transports(Host(), heddle::mesh::read(test_mesh(name)).global_ids(3));
  }
}

TEST_CASE("no buffer is reused early, though one rank lags") {
  const Comm all = world();
  // A ring, with a long message one way. The other way it is short, or from rank 1 empty.
  const auto items = [&](int from, int to) {
    return to == (from + 1) % all.size() ? 700 + from : from == 1 ? 0 : 3;
  };
  std::vector<comm::Neighbour> neighbours;
  for (int rank = 0; rank < all.size(); ++rank) {
    const int apart = std::abs(rank - all.rank());
    if (apart > 0 && (apart == 1 || apart == all.size() - 1))
      neighbours.push_back({rank, items(all.rank(), rank), items(rank, all.rank())});
  }
  for (const Pinned& pinned : each_transport()) {
    CAPTURE(pinned.name, pinned.mode);
    const comm::Exchange exchange(Host(), neighbours, all, pinned.options);
    check_name(exchange, pinned.name);
    const auto& peers = exchange.layout().peers;
    std::int64_t wrong = 0, seen = 0, expected = 0;
    for (int round = 0; round < 2000; ++round) {
      const int width = 1 + round % 3;
      const auto lag =
          [&](int place) {  // before a round, between its halves, or with its data in hand
            if (round % 41 == place && all.rank() == round / 500 % all.size())
              std::this_thread::sleep_for(std::chrono::microseconds(200));
          };
      lag(0);
      exchange.start(4 * width, [&](std::byte* buffer, int first, int end) {
        for (int n = first; n < end; ++n)
          std::fill_n(reinterpret_cast<int*>(buffer) + peers[n].send_at * width,
                      peers[n].send * width, 16 * round + all.rank());
      });
      lag(1);
      exchange.finish([&](const std::byte* buffer, int first, int end) {
        lag(2);
        for (int n = first; n < std::min<int>(end, static_cast<int>(peers.size())); ++n) {
          const std::span message(
              reinterpret_cast<const int*>(buffer) + peers[n].receive_at * width,
              peers[n].receive * width);
          wrong += std::ssize(message) - std::ranges::count(message, 16 * round + peers[n].rank);
          seen += std::ssize(message);
        }
      });
      expected += exchange.layout().receive * width;
    }
    CHECK((wrong == 0 && seen == expected));
  }
}

TEST_CASE("several plans are live at once, with their rounds interleaved") {
  const Comm all = world();
  const std::array ids{random_ids(500, false, 3), random_ids(3000, false, 4)};
  for (const Pinned& pinned : each_transport()) {
    CAPTURE(pinned.name, pinned.mode);
    const GatherScatter<Host, Comm> first(Host(), part_of(ids[0], all), all, pinned.options),
        second(Host(), part_of(ids[1], all), all, pinned.options);
    for (unsigned round = 0; round < 4; ++round) {
      const auto x = random_numbers<int>(500, round), y = random_numbers<int>(3000, round);
      auto u = part_of(x, all), v = part_of(y, all);
      first.start(view_of(u)), second.start(view_of(v), {Op::min});
      (round % 2 == 0 ? first : second).finish();
      (round % 2 == 0 ? second : first).finish();
      CHECK(u == part_of(by_definition(ids[0], x, {}), all));
      CHECK(v == part_of(by_definition(ids[1], y, {Op::min}), all));
    }
  }
}
