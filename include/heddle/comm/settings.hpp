#pragma once

#include <array>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::detail {

inline constexpr std::array<std::string_view, 14> transport_names{
    "AUTO", "MPI",   "NEIGHBOUR", "NEIGHBOR", "CRYSTAL",    "MPIRMA", "RMA",
    "SHM",  "SHMEM", "CAF",       "MPIGPU",   "CRYSTALGPU", "NCCL",   "NVSHMEM"};
inline constexpr std::array<std::string_view, 5> strategies{"AUTO", "1", "2", "3", "4"};
inline constexpr std::array<std::string_view, 4> signalings{"SYNC", "ATOMIC", "EVENT", "AUTO"};
inline constexpr std::array<std::string_view, 3> gpu_awareness{"AUTO", "0", "1"};
inline constexpr std::array<std::string_view, 3> node_memories{"POSIX", "MMAP", "OFF"};

}  // namespace heddle::detail

namespace heddle::settings {

inline constexpr Setting gs_comm{.name = "HEDDLE_GS_COMM",
                                 .type = Setting::Type::keyword,
                                 .keywords = detail::transport_names,
                                 .fallback = "AUTO",
                                 .help = "Pins the transport between ranks"};

inline constexpr Setting gs_tune{
    .name = "HEDDLE_GS_TUNE",
    .type = Setting::Type::text,
    .fallback = "",
    .help =
        "The transports that are searched, as in MPI,SHM; or changes to them, as in +CAF,-MPIRMA"};

inline constexpr Setting gs_strtgy{.name = "HEDDLE_GS_STRTGY",
                                   .type = Setting::Type::keyword,
                                   .keywords = detail::strategies,
                                   .fallback = "AUTO",
                                   .help =
                                       "MPIGPU: 1 packs and unpacks all at once, 2 packs by peer, "
                                       "3 unpacks on arrival, 4 does both"};

inline constexpr Setting gs_rma_flush_all{
    .name = "HEDDLE_GS_RMA_FLUSH_ALL",
    .type = Setting::Type::integer,
    .max = 1,
    .fallback = "1",
    .help = "MPIRMA: 1 flushes all peers at once, 0 each on its own"};

inline constexpr Setting gs_caf_signaling{.name = "HEDDLE_GS_CAF_SIGNALING",
                                          .type = Setting::Type::keyword,
                                          .keywords = detail::signalings,
                                          .fallback = "SYNC",
                                          .help = "CAF: how an image learns that its data is in"};

inline constexpr Setting mpi_gpu_aware{
    .name = "HEDDLE_MPI_GPU_AWARE",
    .type = Setting::Type::keyword,
    .keywords = detail::gpu_awareness,
    .fallback = "AUTO",
    .help = "Whether MPI takes device buffers; AUTO asks Open MPI, and assumes that others do not"};

inline constexpr Setting shared_heap_size{
    .name = "HEDDLE_SHARED_HEAP_SIZE",
    .type = Setting::Type::text,
    .fallback = "256M",
    .help = "Bytes for each rank in a symmetric heap, with a suffix K, M, G or T if you like"};

inline constexpr Setting node_local_mem{
    .name = "HEDDLE_NODE_LOCAL_MEM",
    .type = Setting::Type::keyword,
    .keywords = detail::node_memories,
    .fallback = "POSIX",
    .help = "How a node's ranks share memory: in /dev/shm, in a file under TMPDIR or TMP, or not"};

inline constexpr Setting forcetouch{.name = "HEDDLE_FORCETOUCH",
                                    .type = Setting::Type::integer,
                                    .max = 1,
                                    .fallback = "1",
                                    .help = "1 has each rank touch its own shared pages first"};

inline constexpr Setting node_ranks{
    .name = "HEDDLE_NODE_RANKS",
    .type = Setting::Type::integer,
    .max = 1 << 20,
    .fallback = "0",
    .help = "The most ranks that share memory as one node; 0 for all of a real one"};

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array comm_table{settings::gs_comm,          settings::gs_tune,
                                       settings::gs_strtgy,        settings::gs_rma_flush_all,
                                       settings::gs_caf_signaling, settings::mpi_gpu_aware,
                                       settings::shared_heap_size, settings::node_local_mem,
                                       settings::forcetouch,       settings::node_ranks};
}  // namespace heddle::detail
