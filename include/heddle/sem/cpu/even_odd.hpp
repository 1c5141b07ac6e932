// A derivative matrix has A(n-1-i, n-1-l) = -A(i, l). With e_l = u_l + u_(n-1-l) and
// o_l = u_l - u_(n-1-l), y = A u therefore takes half the multiplications:
//   y_i = (Q o)_i + (P e)_i,  y_(n-1-i) = (Q o)_i - (P e)_i,  P, Q = (A(i, l) +- A(i, n-1-l)) / 2.
// A second derivative has the other symmetry, A(n-1-i, n-1-l) = A(i, l).
#pragma once

#include <span>
#include <vector>

#include <heddle/simd/detail/registers.hpp>
#include <heddle/simd/pack.hpp>

namespace heddle::sem::detail {

/// Copies of each entry in a folded table. Where a multiply-add cannot broadcast its operand, a
/// full vector in memory saves an instruction.
template <Real T, simd::InstructionSet Isa>
inline constexpr int entry_copies = Isa::folds_broadcasts ? 1 : simd::width<T, Isa>;

enum class Parity { odd, even };

/// The entries of P and Q in the order in which apply_folded reads them.
template <Real T, simd::InstructionSet Isa>
std::vector<T> fold(std::span<const double> a, int n, Parity parity = Parity::odd) {
  std::vector<T> table;
  const auto put = [&](double entry) {
    table.insert(table.end(), entry_copies<T, Isa>, static_cast<T>(entry));
  };
  const int half = n / 2;
  for (int l = 0; l < half; ++l) {
    for (int i = 0; i < half; ++i) {
      if (parity == Parity::odd || l > 0) put((a[i + n * l] + a[i + n * (n - 1 - l)]) / 2);
      put((a[i + n * l] - a[i + n * (n - 1 - l)]) / 2);
    }
    if (n % 2 == 1 && (parity == Parity::odd || l > 0)) put(a[half + n * l]);
  }
  for (int i = 0; i < half + (parity == Parity::even ? 1 : 0) && n % 2 == 1; ++i)
    put(a[i + n * half]);
  return table;
}

/// y = A u in every lane, where u(l) returns the l-th pack. The rows of an even A must sum to zero.
/// It is applied to u less the mean of its two ends, so that a constant gives exactly nothing.
template <Parity Symmetry = Parity::odd, int N, Real T, int M, simd::InstructionSet Isa,
          std::invocable<int> Input>
HEDDLE_LAMBDA_INLINE inline void apply_folded(const T* table, const Input& u,
                                              simd::Pack<T, M, Isa> (&y)[N]) {
  using V = simd::Pack<T, M, Isa>;
  constexpr int half = N / 2;
  constexpr bool is_even = Symmetry == Parity::even;
  constexpr int first_even = is_even ? 1 : 0;
  const auto accumulate = [&](V& sum, const V& x, bool first) HEDDLE_LAMBDA_INLINE {
    const V entry = entry_copies<T, Isa> == 1 ? V(*table) : V::load(table);
    table += entry_copies<T, Isa>;
    sum = first ? entry * x : mul_add(entry, x, sum);
    simd::detail::keep(sum);
  };

  V p[half], q[half];
  V ends(0);
  if constexpr (is_even && N == 2) p[0] = V(0);
  HEDDLE_UNROLL
  for (int l = 0; l < half; ++l) {
    V low = u(l);
    V high = u(N - 1 - l);
    simd::detail::keep(low);
    simd::detail::keep(high);
    const V even = is_even && l > 0 ? low + high - ends : low + high;
    const V odd = low - high;
    if (l == 0) ends = even;
    HEDDLE_UNROLL
    for (int i = 0; i < half; ++i) {
      if (l >= first_even) accumulate(p[i], even, l == first_even);
      accumulate(q[i], odd, l == 0);
    }
    if (N % 2 == 1 && l >= first_even) accumulate(y[half], is_even ? even : odd, l == first_even);
  }
  if constexpr (N % 2 == 1) {
    const V middle = is_even ? mul_add(V(T(-0.5)), ends, u(half)) : u(half);
    HEDDLE_UNROLL
    for (int i = 0; i < half; ++i) accumulate(p[i], middle, half == first_even);
    if constexpr (is_even) accumulate(y[half], middle, half == first_even);
  }
  HEDDLE_UNROLL
  for (int i = 0; i < half; ++i) {
    y[i] = q[i] + p[i];
    y[N - 1 - i] = is_even ? p[i] - q[i] : q[i] - p[i];
  }
}

}  // namespace heddle::sem::detail
