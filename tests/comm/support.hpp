// Random ids, and what gather-scatter must make of them.
#pragma once

#include <cmath>
#include <map>
#include <random>

#include <heddle/comm.hpp>

using heddle::comm::GatherScatter;
using heddle::comm::GatherScatterOptions;
using heddle::comm::Op;
using Ids = std::vector<std::int64_t>;

/// Groups of all sizes, zeros, and ids far beyond 32 bits.
inline Ids random_ids(int count, bool signs, unsigned seed) {
  std::mt19937 engine(seed);
  Ids ids(count);
  for (std::int64_t& id : ids) {
    id = static_cast<std::int64_t>(engine() % (count / 2 + 1));
    if (id % 3 == 0) id <<= 40;
    if (signs && engine() % 4 == 0) id = -id;
  }
  return ids;
}

template <class T>
std::vector<T> random_numbers(std::size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(std::uniform_real_distribution<>(-4, 4)(engine));
  return values;
}

/// The definition, with a map.
template <class T>
std::vector<T> by_definition(const Ids& ids, std::vector<T> u, GatherScatterOptions options) {
  using Limits = std::numeric_limits<T>;
  const T huge = Limits::has_infinity ? Limits::infinity() : Limits::max();
  const T identities[] = {0, 1, huge, Limits::has_infinity ? -huge : Limits::lowest()};
  std::map<std::int64_t, T> totals;
  for (std::size_t p = 0; p < ids.size(); ++p) {
    T& total = totals.try_emplace(std::abs(ids[p]), identities[static_cast<int>(options.op)])
                   .first->second;
    if (ids[p] == 0 || (ids[p] < 0 && !options.transpose)) continue;
    total = options.op == Op::add   ? total + u[p]
            : options.op == Op::mul ? total * u[p]
            : options.op == Op::min ? std::min(total, u[p])
                                    : std::max(total, u[p]);
  }
  for (std::size_t p = 0; p < ids.size(); ++p) {
    if (ids[p] > 0 || (ids[p] < 0 && !options.transpose)) u[p] = totals[std::abs(ids[p])];
  }
  return u;
}

template <class T>
Kokkos::View<T*, Kokkos::HostSpace> view_of(std::vector<T>& values) {
  return Kokkos::View<T*, Kokkos::HostSpace>(values.data(), values.size());
}
