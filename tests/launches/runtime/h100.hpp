// The limits of compute capability 9.0, from the table in CUDA's programming guide, and an H100's
// size.
#pragma once

#include <cstddef>

namespace stand_in::h100 {

inline constexpr int capability = 90, multiprocessors = 132, warp_size = 32;
inline constexpr int max_threads = 1024, max_block[] = {1024, 1024, 64};
inline constexpr int max_grid[] = {2147483647, 65535, 65535};
inline constexpr int registers = 64 << 10;
inline constexpr int usual_shared_bytes = 48 << 10, most_shared_bytes = 227 << 10;
inline constexpr std::size_t memory_bytes = std::size_t{79} << 30;

}  // namespace stand_in::h100
