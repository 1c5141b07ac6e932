// What AMD's architectures have, as plain C++.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>

#include <heddle/simt/matrix.hpp>

namespace heddle::experimental::simt::hip {

/// Only the architectures whose lane layouts are those below count as having matrix cores.
constexpr Features features_of(std::string_view architecture) {
  return {.matrix_cores = architecture == "gfx90a" || architecture == "gfx942"};
}

inline constexpr std::int64_t max_launch_threads = (std::int64_t{1} << 32) - 1;

/// v_mfma_f32_16x16x4_f32 and v_mfma_f64_16x16x4_f64, whose results lie differently.
template <std::floating_point T>
struct Mfma16x16x4 {
  using Scalar = T;
  static constexpr Features features{.matrix_cores = true};
  static constexpr int lanes = 64, products = 1, m = 16, n = 16, k = 4, results = 4;

  HEDDLE_SIMT static constexpr Entry a(int lane) { return {lane % 16, lane / 16}; }
  HEDDLE_SIMT static constexpr Entry b(int lane) { return {lane / 16, lane % 16}; }
  HEDDLE_SIMT static constexpr Entry c(int lane, int result) {
    return {sizeof(T) == 8 ? lane / 16 + 4 * result : lane / 16 * 4 + result, lane % 16};
  }
};

/// v_mfma_f64_4x4x4_4b_f64
struct Mfma4x4x4 {
  using Scalar = double;
  static constexpr Features features{.matrix_cores = true};
  static constexpr int lanes = 64, products = 4, m = 4, n = 4, k = 4, results = 1;

  HEDDLE_SIMT static constexpr Entry a(int lane) { return {lane % 4, lane / 16, lane / 4 % 4}; }
  HEDDLE_SIMT static constexpr Entry b(int lane) { return {lane / 16, lane % 4, lane / 4 % 4}; }
  HEDDLE_SIMT static constexpr Entry c(int lane, int) { return b(lane); }
};

}  // namespace heddle::experimental::simt::hip
