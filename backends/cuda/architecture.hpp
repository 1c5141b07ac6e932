// What NVIDIA's architectures have, as plain C++.
#pragma once

#include <heddle/simt/matrix.hpp>

namespace heddle::experimental::simt::cuda {

/// Of a compute capability, written as 90 for 9.0.
constexpr Features features_of(int capability) {
  return {.tensor_cores = capability >= 80, .bulk_copies = capability >= 90};
}

/// mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64
struct Dmma8x8x4 {
  using Scalar = double;
  static constexpr Features features{.tensor_cores = true};
  static constexpr int lanes = 32, products = 1, m = 8, n = 8, k = 4, results = 2;

  HEDDLE_SIMT static constexpr Entry a(int lane) { return {lane / 4, lane % 4}; }
  HEDDLE_SIMT static constexpr Entry b(int lane) { return {lane % 4, lane / 4}; }
  HEDDLE_SIMT static constexpr Entry c(int lane, int result) {
    return {lane / 4, 2 * (lane % 4) + result};
  }
};

}  // namespace heddle::experimental::simt::cuda
