// The family comm: the transport of a gather-scatter, on the ranks that heddle-tune was started
// with.
#include <heddle/comm.hpp>
#include <heddle/mesh/box.hpp>
#include <heddle/mesh/distribute.hpp>

#include "common/partitioner.hpp"
#include "common/ranks.hpp"
#include "tune/verdict.hpp"

namespace tuner {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

// The first is heddle-poisson's default. Twice the side gives the next bucket of shared points.
std::vector<std::int64_t> sides{8, 16, 4, 32};

std::vector<Finding> search(std::int64_t side, const Context& context) {
  const examples::Communicator& ranks = context.ranks->all;
  const auto box = [=] {
    return heddle::mesh::box({.elements = {side, side, side}, .deformation = 0.1});
  };
  const auto ids = heddle::mesh::distribute(ranks, box, examples::partitioner).global_ids(8);
  return retune(context, [&](const heddle::PlanOptions& options) {
    const heddle::comm::GatherScatter<Space, examples::Communicator> gs(
        Space(), ids, ranks, {options.search, options.settings});
    return gs.exchange().choice();
  });
}

std::vector<Job> jobs() {
  std::vector<Job> all;
  all.reserve(sides.size());
  for (const std::int64_t side : sides)
    all.push_back(
        {heddle::detail::concat("comm/exchange/box", side), std::bind_front(search, side)});
  return all;
}

[[maybe_unused]] const Registration family(
    {.name = "comm",
     .options = {{"--box", "Elements along each side of the ranks' common box", 1, 400, &sides}},
     .jobs = jobs,
     .between_ranks = true});

}  // namespace
}  // namespace tuner
