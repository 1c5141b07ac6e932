#pragma once

#include <catch2/catch_test_macros.hpp>
#include <string>
#include <vector>

#include <heddle/backends/mpi.hpp>

#include "comm/support.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/gpu.hpp"

namespace comm = heddle::comm;
namespace settings = heddle::settings;
using Comm = heddle::mpi::Communicator;
using Options = comm::ExchangeOptions<Comm>;
using Host = Kokkos::DefaultHostExecutionSpace;

inline Comm world() { return {MPI_COMM_WORLD}; }

/// A transport that is pinned, in one of its modes.
struct Pinned {
  std::string name, mode;
  Options options;
};

inline std::vector<Pinned> each_transport([[maybe_unused]] bool on_device = false) {
  std::vector<Pinned> all;
  const auto add = [&](const std::string& name, const heddle::Setting& mode = settings::gs_tune,
                       const std::string& value = "") {
    all.push_back({name, value, {.settings = {{settings::gs_comm, name}, {mode, value}}}});
#ifdef HEDDLE_TEST_EMULATED
    all.back().options.settings.set({settings::mpi_gpu_aware, 1});
#endif
  };
  add("MPI"), add("NEIGHBOUR"), add("CRYSTAL"), add("MPIRMA"), add("SHM");
  add("MPIRMA", settings::gs_rma_flush_all, "0");
  add("SHM", settings::node_ranks, "2"), add("SHM", settings::node_local_mem, "mmap");
  const heddle::SettingsScope scope(all[0].options.settings);
  if (!on_device || heddle::mpi::detail::takes_device_buffers()) {
    for (const char* strategy : {"1", "2", "3", "4"}) add("MPIGPU", settings::gs_strtgy, strategy);
    add("CRYSTALGPU");
  }
#ifdef HEDDLE_WITH_SHMEM
  add("SHMEM");
#endif
#ifdef HEDDLE_WITH_COARRAY
  for (const char* how : {"sync", "atomic", "event"}) add("CAF", settings::gs_caf_signaling, how);
#endif
#ifdef HEDDLE_WITH_PORTALS
  add("PORTALS");
#endif
#ifdef HEDDLE_WITH_NCCL
  if (on_device) add("NCCL");
#endif
#ifdef HEDDLE_WITH_NVSHMEM
  if (on_device) add("NVSHMEM");
#endif
  return all;
}

/// This rank's part of a list, in uneven pieces. Of three or more ranks, the second gets nothing.
template <class T>
std::vector<T> part_of(const std::vector<T>& whole, const Comm& comm) {
  const auto border = [&](std::size_t rank) {
    const std::size_t ranks = comm.size(), at = ranks > 2 && rank == 2 ? 1 : rank;
    return whole.begin() +
           static_cast<std::ptrdiff_t>(whole.size() * at * (at + 3) / (ranks * (ranks + 3)));
  };
  return {border(comm.rank()), border(comm.rank() + 1)};
}

template <class Plan>
void check_name(const Plan& exchange, const std::string& name) {
  CHECK(exchange.transport() == (exchange.communicator().size() == 1 ? "none" : name));
}
