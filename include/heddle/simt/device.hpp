#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace heddle::experimental::simt {

/// Instructions that only some GPUs have.
struct Features {
  bool tensor_cores = false;  ///< NVIDIA's, in double
  bool bulk_copies = false;
  bool matrix_cores = false;  ///< AMD's, in float and double

  /// The name of something that is wanted and is not here, or null.
  constexpr const char* lack(const Features& wanted) const {
    if (wanted.tensor_cores && !tensor_cores) return "tensor cores in double";
    if (wanted.bulk_copies && !bulk_copies) return "bulk asynchronous copies";
    if (wanted.matrix_cores && !matrix_cores) return "matrix cores in double";
    return nullptr;
  }
};

/// What a GPU says that it can do.
struct Device {
  std::string architecture;  ///< as in "sm_90" or "gfx942"
  int warp_size = 0;
  int max_threads = 0;   ///< in a block
  int shared_bytes = 0;  ///< for a block that opts in to the most
  Features features = {};
  std::int64_t max_launch_threads = std::numeric_limits<std::int64_t>::max();
};

/// The size of a launch's blocks.
struct Shape {
  int threads = 0;
  int shared_bytes = 0;
};

}  // namespace heddle::experimental::simt
