// The threads that work on one matrix. It needs no Kokkos; teams.hpp has those that do.
#pragma once

#include <concepts>

#include <heddle/simd/scalar.hpp>

namespace heddle::blas {

/// All of its threads call `barrier` and `sum` together. `sum` gives each the same total, and need
/// not order their other accesses to memory.
template <class T>
concept Team = requires(const T& team) {
  { team.rank() } -> std::same_as<int>;
  { team.size() } -> std::same_as<int>;
  team.barrier();
  { team.sum(1.0F) } -> std::same_as<float>;
  { team.sum(1.0) } -> std::same_as<double>;
};

struct OneThread {
  HEDDLE_INLINE static constexpr int rank() { return 0; }
  HEDDLE_INLINE static constexpr int size() { return 1; }
  HEDDLE_INLINE static void barrier() {}
  template <Real T>
  HEDDLE_INLINE static T sum(T value) {
    return value;
  }
};

}  // namespace heddle::blas
