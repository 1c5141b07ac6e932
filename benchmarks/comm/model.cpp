// bench-comm-model: counts the messages of real plans for many ranks in one process, and prints
// what a model of latency and bandwidth makes of them.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include <heddle/comm/detail/shared_groups.hpp>
#include <heddle/mesh.hpp>

#include "common/partitioner.hpp"

namespace {

namespace comm = heddle::comm;
using heddle::mesh::Mesh;

/// One rank's share of a round, in double.
struct Load {
  double elements = 0, messages = 0, bytes = 0;
};

/// The steps of a gather-scatter's set-up, with its parcels handed over in memory.
std::vector<Load> loads_of(const Mesh& mesh, int lx, const std::vector<int>& owners, int ranks) {
  const auto lists = heddle::mesh::members(owners, ranks);
  const auto ids_of = [&](int rank) { return mesh.subset(lists[rank]).global_ids(lx); };
  std::vector<comm::Parcels> claims(ranks), news(ranks);
  const auto deliver = [](int from, comm::Parcels parcels, std::vector<comm::Parcels>& boxes) {
    for (auto& [to, words] : parcels) boxes[to][from] = std::move(words);
  };
  for (int rank = 0; rank < ranks; ++rank) {
    const auto ids = ids_of(rank);
    deliver(rank, comm::detail::claims_of(ids, comm::detail::Copies(ids), ranks), claims);
  }
  for (int rank = 0; rank < ranks; ++rank)
    deliver(rank, comm::detail::news_of(std::move(claims[rank])), news);

  std::vector<Load> loads(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    const auto ids = ids_of(rank);
    const comm::detail::SharedGroups shared(rank, ids, comm::detail::Copies(ids), news[rank]);
    loads[rank] = {static_cast<double>(lists[rank].size()),
                   static_cast<double>(shared.neighbours.size())};
    for (const comm::Neighbour& one : shared.neighbours)
      loads[rank].bytes += 8 * static_cast<double>(one.send);
  }
  return loads;
}

struct Machine {
  double rate = 50;      ///< million points a second
  double latency = 2;    ///< microseconds
  double bandwidth = 1;  ///< GB/s
};

/// An iteration of CG is local work, one round and two reductions. The slowest rank sets its time.
void print_row(const std::vector<Load>& loads, int lx, const Machine& machine) {
  const auto ranks = static_cast<double>(loads.size());
  const double per_element = lx * lx * lx / machine.rate;
  Load sum, most;
  double slowest = 0;
  for (const Load& load : loads) {
    for (const auto part : {&Load::elements, &Load::messages, &Load::bytes}) {
      sum.*part += load.*part, most.*part = std::max(most.*part, load.*part);
    }
    slowest = std::max(slowest, load.elements * per_element + load.messages * machine.latency +
                                    load.bytes / (1e3 * machine.bandwidth));
  }
  const double time = slowest + 2 * std::ceil(std::log2(ranks)) * machine.latency;
  std::printf("| %.0f | %.0f | %.1f | %.0f | %.1f | %.1f | %.0f | %.2f |\n", ranks, most.elements,
              sum.messages / ranks, most.messages, sum.bytes / ranks / 1e3, most.bytes / 1e3, time,
              sum.elements * per_element / ranks / time);
}

}  // namespace

int main(int argc, char** argv) try {
  CLI::App app("Counts each rank's messages in a gather-scatter, and models an iteration of CG.");
  std::string file;
  std::int64_t side = 40;
  int lx = 8;
  bool bisect = false;
  std::vector<int> counts{64, 256, 1024, 4096};
  Machine machine;
  app.option_defaults()->always_capture_default();
  app.add_option("--mesh", file, "A mesh file, in place of heddle-poisson's box");
  app.add_option("--box", side, "Elements along each side of the box");
  app.add_option("--lx", lx, "Points along each edge of an element");
  app.add_option("--ranks", counts, "The numbers of ranks")->check(CLI::Range(1, 1 << 20));
  app.add_flag("--bisect", bisect, "Use recursive bisection, even if METIS is there");
  app.add_option("--rate", machine.rate, "Million points a second in one rank's iteration")
      ->check(CLI::PositiveNumber);
  app.add_option("--latency", machine.latency, "Microseconds for each message")
      ->check(CLI::NonNegativeNumber);
  app.add_option("--bandwidth", machine.bandwidth, "GB/s for each rank")
      ->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  const Mesh mesh = file.empty()
                        ? heddle::mesh::box({.elements = {side, side, side}, .deformation = 0.1})
                        : heddle::mesh::read(file);
  std::puts(
      "| ranks | most elements | mean messages | most | mean kB | most | modelled microseconds | "
      "modelled efficiency |\n"
      "|---|---|---|---|---|---|---|---|");
  for (const int ranks : counts) {
    const auto owners =
        bisect ? heddle::mesh::bisect(mesh, ranks) : examples::partitioner(mesh, ranks);
    print_row(loads_of(mesh, lx, owners, ranks), lx, machine);
  }
} catch (const std::exception& error) {
  std::cerr << "bench-comm-model: " << error.what() << '\n';
  return 1;
}
