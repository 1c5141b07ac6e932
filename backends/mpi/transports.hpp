// Selection header: the transports of an MPI communicator. A component that is linked defines its
// macro.
#pragma once

#include <Kokkos_Macros.hpp>
#include <memory>
#include <string>
#include <vector>

#include <heddle/backends/mpi/crystal.hpp>
#include <heddle/backends/mpi/shared.hpp>
#include <heddle/backends/mpi/window.hpp>

#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#ifdef HEDDLE_WITH_COARRAY
#include <heddle/backends/coarray/transport.hpp>
#endif
#ifdef HEDDLE_WITH_NCCL
#include <heddle/backends/nccl/transport.hpp>
#endif
#ifdef HEDDLE_WITH_NVSHMEM
#include <heddle/backends/nvshmem/transport.hpp>
#endif
#ifdef HEDDLE_WITH_PORTALS
#include <heddle/backends/portals/transport.hpp>
#endif
#ifdef HEDDLE_WITH_SHMEM
#include <heddle/backends/shmem/transport.hpp>
#endif

namespace heddle::mpi {
namespace detail {

inline bool takes_device_buffers() {
  const std::string said = read(settings::mpi_gpu_aware).text;
  if (said != "AUTO") return said == "1";
#if defined(KOKKOS_ENABLE_IMPL_CUDA_MALLOC_ASYNC)
  return false;  // CUDA's IPC fails on memory from its pools, and older UCX crashes
#elif defined(KOKKOS_ENABLE_CUDA) && defined(MPIX_CUDA_AWARE_SUPPORT) && MPIX_CUDA_AWARE_SUPPORT
  return MPIX_Query_cuda_support() == 1;
#elif defined(KOKKOS_ENABLE_HIP) && defined(MPIX_ROCM_AWARE_SUPPORT) && MPIX_ROCM_AWARE_SUPPORT
  return MPIX_Query_rocm_support() == 1;
#else
  return false;
#endif
}

/// On a host space they are MPI and CRYSTAL again, so only their names bring them in.
inline void add_device_offers(const Memory& memory,
                              std::vector<comm::TransportFactory<Communicator>>& offers) {
  const std::size_t first = offers.size();
  const std::string wanted = read(settings::gs_strtgy).text;
  for (int strategy = 1; strategy <= 4; ++strategy) {
    if (wanted != "AUTO" && wanted != std::to_string(strategy)) continue;
    offers.push_back(
        comm::offer<PointToPoint, Communicator>("MPIGPU", comm::Buffers::device, strategy));
    offers.back().candidate.knobs = {{"strategy", std::to_string(strategy)}};
    offers.back().candidate.preference = 3;
  }
  offers.push_back(comm::offer<Crystal, Communicator>("CRYSTALGPU", comm::Buffers::device));
  for (auto& one : std::span(offers).subspan(first)) {
    one.usual = memory.on_device;
    if (memory.on_device && !takes_device_buffers()) {
      one.candidate.unsupported_reason =
          heddle::detail::concat("MPI is not known to take device buffers; if it does, set ",
                                 settings::mpi_gpu_aware.name, " to 1");
    }
  }
}

/// Collective. `memory` is this rank's heap.
inline std::unique_ptr<FarHeaps> reach_heaps(const Communicator& comm, std::int64_t bytes,
                                             std::byte* memory) {
#ifdef HEDDLE_WITH_PORTALS
  if (!portals::detail::running.expired())
    return std::make_unique<portals::detail::Heaps>(comm, bytes, memory);
#endif
  return std::make_unique<WindowHeaps>(comm, bytes, memory);
}

}  // namespace detail

inline std::vector<comm::TransportFactory<Communicator>> transports(
    [[maybe_unused]] const Communicator& comm, const comm::Memory& memory) {
  using comm::offer;
  constexpr auto host = comm::Buffers::host;
  const bool flush_all = read(settings::gs_rma_flush_all).integer == 1;
  auto plain = offer<detail::PointToPoint, Communicator>("MPI", host, 1);
  auto shared = offer<detail::SharedBuffers, Communicator>("SHM");
  plain.candidate.preference = 1, shared.candidate.preference = 2;
  comm::detail::shared_heap_bytes();  // a malformed size is an error, and not only a reason to
                                      // leave SHM out
  if (read(settings::node_local_mem).text == "OFF")
    shared.candidate.unsupported_reason =
        heddle::detail::concat(settings::node_local_mem.name, " is OFF");
  std::vector offers{
      plain, offer<detail::Neighbourhood, Communicator>("NEIGHBOUR"),
      offer<detail::Crystal, Communicator>("CRYSTAL"),
      offer<comm::detail::OneSided<detail::RmaMailboxes>, Communicator>("MPIRMA", host, flush_all),
      shared};
  detail::add_device_offers(memory, offers);
#ifdef HEDDLE_WITH_SHMEM
  offers.push_back(shmem::detail::offer(comm));
#endif
#ifdef HEDDLE_WITH_PORTALS
  offers.push_back(portals::detail::offer());
#endif
#ifdef HEDDLE_WITH_COARRAY
  coarray::detail::add_offers(comm, offers);
#endif
#ifdef HEDDLE_WITH_NCCL
  offers.push_back(nccl::detail::offer(memory));
#endif
#ifdef HEDDLE_WITH_NVSHMEM
  offers.push_back(nvshmem::detail::offer(comm, memory));
#endif
  return offers;
}

}  // namespace heddle::mpi
