// The largest eigenvalue of S A, by Lanczos's method in the inner product of A.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include <heddle/core/integers.hpp>
#include <heddle/sem/detail/passes.hpp>
#include <heddle/sem/detail/roles.hpp>

namespace heddle::sem::detail {

/// Noise at the owners, with the same energy wherever the coefficients are small or large.
struct StartVector {
  const float* role;
  const float* diagonal;
  std::uint64_t seed;
  float* v;

  KOKKOS_FUNCTION void operator()(std::int64_t p) const {
    const float noise = heddle::detail::random_fraction(seed, p) - 0.5F;
    v[p] = role[p] > 0 && diagonal[p] > 0 ? noise / simd::sqrt(diagonal[p]) : 0;
  }
};

/// before = a z + b v + c before.
struct NextLanczosVector {
  static constexpr int sums = 0;
  const float* z;
  const float* v;
  float* before;
  float a, b, c;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V*) const {
    at.set(before, mul_add(V(a), at(z), mul_add(V(b), at(v), V(c) * at(before))));
  }
};

struct OwnedDot {
  static constexpr int sums = 1;
  const float* role;
  const float* a;
  const float* b;

  template <Item I, Lanes V = typename I::Value>
  HEDDLE_INLINE void operator()(const I& at, V* sum) const {
    sum[0] = mul_add(if_owned(at(role), at(a)), at(b), sum[0]);
  }
};

/// By bisection on the pivots of x - T. beside[i] joins the rows i - 1 and i.
inline double largest_of_tridiagonal(const std::vector<double>& diagonal,
                                     const std::vector<double>& beside) {
  double low = 0;
  double high = std::ranges::max(diagonal) + 2 * std::ranges::max(beside);
  for (int step = 0; step < 30; ++step) {
    const double x = (low + high) / 2;
    double pivot = 1;
    for (std::size_t i = 0; i < diagonal.size() && pivot > 0; ++i)
      pivot = x - diagonal[i] - beside[i] * beside[i] / pivot;
    (pivot > 0 ? high : low) = x;
  }
  return high;
}

/// Collective. `v` is continuous and masked, and the other vectors are zero. apply(v, w) is the
/// elements' A, and smooth(w, z) assembles w and gives z = S w. A mode that lives in a few elements
/// takes longer to show, so it goes on while the estimate rises.
template <ExecutionSpace Space, simd::InstructionSet Isa, comm::Communicator Comm,
          std::invocable<float*, float*> Apply, std::invocable<float*, float*> Smooth>
double largest_eigenvalue(const VectorPass<Space, float, Isa>& pass, const Comm& comm,
                          const float* role, const Apply& apply, const Smooth& smooth, float* v,
                          float* before, float* w, float* z) {
  constexpr int fewest = 10, most = 30;
  std::vector<double> diagonal, beside;
  double largest = 1;
  double last_norm = 1;
  for (int step = 0; step < most; ++step) {
    apply(v, w);
    const double norm = std::sqrt(pass.sum(comm, Dot<float>{v, w})[0]);
    if (!(norm > (step == 0 ? 0 : 1e-3 * largest))) break;
    smooth(w, z);
    beside.push_back(step == 0 ? 0 : norm);
    diagonal.push_back(pass.sum(comm, OwnedDot{role, z, w})[0] / (norm * norm));
    const double earlier = std::exchange(largest, largest_of_tridiagonal(diagonal, beside));
    if (step + 1 >= fewest && largest < 1.005 * earlier) break;
    pass(NextLanczosVector{z, v, before, static_cast<float>(1 / norm),
                           static_cast<float>(-diagonal.back() / norm),
                           static_cast<float>(-beside.back() / last_norm)});
    std::swap(v, before);
    last_norm = norm;
  }
  return largest;
}

}  // namespace heddle::sem::detail
