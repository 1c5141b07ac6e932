#pragma once

#include <array>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::detail {

inline constexpr std::array<std::string_view, 15> transport_names{
    "AUTO",  "MPI", "NEIGHBOUR", "NEIGHBOR", "CRYSTAL",    "MPIRMA", "RMA",    "SHM",
    "SHMEM", "CAF", "PORTALS",   "MPIGPU",   "CRYSTALGPU", "NCCL",   "NVSHMEM"};
inline constexpr std::array<std::string_view, 5> strategies{"AUTO", "1", "2", "3", "4"};
inline constexpr std::array<std::string_view, 4> signalings{"SYNC", "ATOMIC", "EVENT", "AUTO"};
inline constexpr std::array<std::string_view, 3> gpu_awareness{"AUTO", "0", "1"};
inline constexpr std::array<std::string_view, 3> node_memories{"POSIX", "MMAP", "OFF"};

}  // namespace heddle::detail

namespace heddle::settings {

inline constexpr Setting gs_comm = detail::keyword_setting(
    "HEDDLE_GS_COMM", detail::transport_names, "AUTO", "Pins the transport between ranks");

inline constexpr Setting gs_tune = detail::text_setting(
    "HEDDLE_GS_TUNE", "",
    "The transports that are searched, as in MPI,SHM; or changes to them, as in +CAF,-MPIRMA");

inline constexpr Setting gs_strtgy =
    detail::keyword_setting("HEDDLE_GS_STRTGY", detail::strategies, "AUTO",
                            "MPIGPU: 1 packs and unpacks all at once, 2 packs by peer, "
                            "3 unpacks on arrival, 4 does both");

inline constexpr Setting gs_rma_flush_all = detail::integer_setting(
    "HEDDLE_GS_RMA_FLUSH_ALL", 0, 1, "1", "MPIRMA: 1 flushes all peers at once, 0 each on its own");

inline constexpr Setting gs_caf_signaling =
    detail::keyword_setting("HEDDLE_GS_CAF_SIGNALING", detail::signalings, "SYNC",
                            "CAF: how an image learns that its data is in");

inline constexpr Setting mpi_gpu_aware = detail::keyword_setting(
    "HEDDLE_MPI_GPU_AWARE", detail::gpu_awareness, "AUTO",
    "Whether MPI takes device buffers; AUTO asks Open MPI, and assumes that others do not");

inline constexpr Setting shared_heap_size = detail::text_setting(
    "HEDDLE_SHARED_HEAP_SIZE", "256M",
    "Bytes for each rank in a symmetric heap, with a suffix K, M, G or T if you like");

inline constexpr Setting node_local_mem = detail::keyword_setting(
    "HEDDLE_NODE_LOCAL_MEM", detail::node_memories, "POSIX",
    "How a node's ranks share memory: in /dev/shm, in a file under TMPDIR or TMP, or not");

inline constexpr Setting forcetouch = detail::integer_setting(
    "HEDDLE_FORCETOUCH", 0, 1, "1", "1 has each rank touch its own shared pages first");

inline constexpr Setting node_ranks = detail::integer_setting(
    "HEDDLE_NODE_RANKS", 0, 1 << 20, "0",
    "The most ranks that share memory as one node; 0 for all of a real one");

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array comm_table{settings::gs_comm,          settings::gs_tune,
                                       settings::gs_strtgy,        settings::gs_rma_flush_all,
                                       settings::gs_caf_signaling, settings::mpi_gpu_aware,
                                       settings::shared_heap_size, settings::node_local_mem,
                                       settings::forcetouch,       settings::node_ranks};
}  // namespace heddle::detail
