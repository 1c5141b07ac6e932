// Prescribed values that were written face by face miss the elements that touch those faces only
// along an edge or at a vertex.
#pragma once

#include <cstdint>
#include <limits>

#include <heddle/sem/function_space.hpp>

namespace heddle::sem::detail {

template <Real T>
struct OfferListed {
  const std::int64_t* points;
  const float* sources;
  const T* x;
  T* sums;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (sources[n] == 0) sums[points[n]] = x[points[n]];
  }
};

/// A value that is the mean already, but for its rounding, keeps its bits.
template <Real T>
struct TakeMean {
  static constexpr T rounding = 4 * std::numeric_limits<T>::epsilon();
  const std::int64_t* points;
  const float* sources;
  const T* sums;
  T* x;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    if (sources[n] == 0) return;
    const T mean = sums[points[n]] / sources[n];
    if (!(simd::abs(x[points[n]] - mean) <= rounding * simd::abs(mean))) x[points[n]] = mean;
  }
};

/// Collective. Gives each masked copy that was not listed the mean of those that were.
template <ExecutionSpace Space, Real T, comm::Communicator Comm, simd::InstructionSet Isa>
void spread_prescribed(const FunctionSpace<Space, T, Comm, Isa>& functions, T* x, T* work) {
  const Mask<Space>& mask = functions.mask();
  if (!mask.implies_copies()) return;
  const auto& connectivity = Inside::connectivity_of(functions);
  const auto count = static_cast<std::int64_t>(mask.points().size());
  const std::int64_t* const points = mask.points().data();
  const float* const sources = mask.sources().data();
  for (int c = 0; c < functions.components(); ++c)
    connectivity.pass(Fill<T>{work + c * functions.points(), 0});
  launch("heddle::offer", functions.space(), count, OfferListed<T>{points, sources, x, work});
  connectivity.assemble(work, functions.components());
  launch("heddle::take", functions.space(), count, TakeMean<T>{points, sources, work, x});
}

}  // namespace heddle::sem::detail
