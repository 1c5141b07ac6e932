// Other ways to apply the Poisson operator, on the same arrays.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace bench {

struct PoissonData {
  std::int64_t elements;
  int lx;
  std::span<const double> derivative;
  std::array<const double*, 6> factors;  ///< 11, 22, 33, 12, 13, 23
  const double* u;
  double* out;
};

using NamedCalls = std::vector<std::pair<std::string, std::function<void()>>>;

/// Each of libCEED's optimised CPU back ends that its build has.
NamedCalls libceed_calls(const PoissonData& data);

/// A team for each element, with scratch memory and lx fixed at compile time, on one thread.
NamedCalls plain_kokkos_calls(const PoissonData& data);

}  // namespace bench
