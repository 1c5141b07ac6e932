// Sums over all ranks that do not depend on how the terms are shared or ordered.
#pragma once

#include <cmath>
#include <vector>

#include <heddle/comm/collectives.hpp>

namespace heddle::flow::detail {

/// Each term is split into two whole numbers of 28 bits, in a unit that the largest term of its sum
/// sets. So up to 2^25 of them add up without rounding (Demmel and Nguyen 2013).
class ExactSums {
 public:
  explicit ExactSums(int count) : count_(count) {}

  void add(int sum, double term) {
    if (term != 0) terms_.emplace_back(sum, term);
  }

  /// Collective.
  template <comm::Communicator Comm>
  std::vector<double> total(const Comm& comm) const {
    constexpr double half = 1 << 28;
    std::vector<double> units(count_), parts(2 * units.size());
    for (const auto& [sum, term] : terms_) units[sum] = std::max(units[sum], std::abs(term));
    comm.all_reduce(units, comm::Op::max);
    for (double& unit : units)
      unit = unit > 0 ? std::ldexp(1.0, std::max(std::ilogb(unit), -990) - 27) : 1;
    for (const auto& [sum, term] : terms_) {
      const double high = std::rint(term / units[sum]);
      parts[sum] += high;
      parts[count_ + sum] += std::rint((term / units[sum] - high) * half);
    }
    comm.all_reduce(parts, comm::Op::add);
    for (int sum = 0; sum < count_; ++sum) units[sum] *= parts[sum] + parts[count_ + sum] / half;
    return units;
  }

 private:
  int count_;
  std::vector<std::pair<int, double>> terms_;
};

}  // namespace heddle::flow::detail
