#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/mesh/detail/packing.hpp>
#include <heddle/mesh/partition.hpp>

namespace heddle::mesh {

/// Collective. Rank 0 alone calls make() for the whole mesh and partitions it, and each rank gets
/// its subset, which may be empty. An error in either step is thrown on every rank.
template <comm::Communicator Comm, std::invocable Make, Partitioner Cut = decltype(&bisect)>
  requires std::convertible_to<std::invoke_result_t<Make>, Mesh>
Mesh distribute(const Comm& comm, const Make& make, const Cut& partitioner = &bisect) {
  if (comm.size() == 1) return make();
  comm::Parcels parcels = comm.all_to_all(comm::together(comm, [&] {
    comm::Parcels parts;
    if (comm.rank() > 0) return parts;
    const Mesh whole = make();
    const std::vector<int> owners = partitioner(whole, comm.size());
    if (std::ssize(owners) != whole.elements()) {
      detail::fail("the partitioner must give parts for ", whole.elements(), " elements, not ",
                   owners.size());
    }
    const auto lists = members(owners, comm.size());
    for (int rank = 0; rank < comm.size(); ++rank)
      parts[rank] = detail::pack(whole.subset(lists[rank]));
    return parts;
  }));
  return comm::together(comm, [&] { return detail::unpack<Mesh>(std::move(parcels.at(0))); });
}

}  // namespace heddle::mesh
