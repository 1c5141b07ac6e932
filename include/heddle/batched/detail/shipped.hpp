// The knobs' values for each scalar type. docs/eigen.md says how they were found.
#pragma once

#include <heddle/batched/detail/knobs.hpp>

namespace heddle::batched::detail {

/// For each knob in turn, its value in each bucket.
using KnobTable = std::array<std::array<int, bucket_ends.size() + 1>, sizeof(Knobs) / sizeof(int)>;

constexpr KnobTable::value_type always(int value) { return {value, value, value, value, value}; }

inline constexpr int never = 1 << 30;

inline constexpr KnobTable shipped_f64{{always(64), always(64), always(never), always(1500),
                                        always(32), always(16), always(16), always(1), always(32),
                                        always(32), always(4), always(16)}};
inline constexpr KnobTable shipped_f32 = shipped_f64, shipped_c64 = shipped_f64,
                           shipped_c128 = shipped_f64;

constexpr const KnobTable& shipped_table(int real_bytes, bool complex) {
  if (real_bytes == 4) return complex ? shipped_c64 : shipped_f32;
  return complex ? shipped_c128 : shipped_f64;
}

}  // namespace heddle::batched::detail
