// A derivative matrix has A(n-1-i, n-1-l) = -A(i, l). With e_l = u_l + u_(n-1-l) and
// o_l = u_l - u_(n-1-l), y = A u therefore takes half the multiplications:
//   y_i = (Q o)_i + (P e)_i,  y_(n-1-i) = (Q o)_i - (P e)_i,  P, Q = (A(i, l) +- A(i, n-1-l)) / 2.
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

/// The entries of P and Q in the order in which apply_folded reads them.
template <Real T, simd::InstructionSet Isa>
std::vector<T> fold(std::span<const double> a, int n) {
  std::vector<T> table;
  const auto put = [&](double entry) {
    table.insert(table.end(), entry_copies<T, Isa>, static_cast<T>(entry));
  };
  const int half = n / 2;
  for (int l = 0; l < half; ++l) {
    for (int i = 0; i < half; ++i) {
      put((a[i + n * l] + a[i + n * (n - 1 - l)]) / 2);
      put((a[i + n * l] - a[i + n * (n - 1 - l)]) / 2);
    }
    if (n % 2 == 1) put(a[half + n * l]);
  }
  for (int i = 0; i < half && n % 2 == 1; ++i) put(a[i + n * half]);
  return table;
}

/// y = A u in every lane, where u(l) returns the l-th pack.
template <int N, Real T, int M, simd::InstructionSet Isa, std::invocable<int> Input>
HEDDLE_LAMBDA_INLINE inline void apply_folded(const T* table, const Input& u,
                                              simd::Pack<T, M, Isa> (&y)[N]) {
  using V = simd::Pack<T, M, Isa>;
  constexpr int half = N / 2;
  const auto accumulate = [&](V& sum, const V& x, bool first) HEDDLE_LAMBDA_INLINE {
    const V entry = entry_copies<T, Isa> == 1 ? V(*table) : V::load(table);
    table += entry_copies<T, Isa>;
    sum = first ? entry * x : mul_add(entry, x, sum);
    simd::detail::keep(sum);
  };

  V p[half], q[half];
  HEDDLE_UNROLL
  for (int l = 0; l < half; ++l) {
    V low = u(l);
    V high = u(N - 1 - l);
    simd::detail::keep(low);
    simd::detail::keep(high);
    const V even = low + high;
    const V odd = low - high;
    HEDDLE_UNROLL
    for (int i = 0; i < half; ++i) {
      accumulate(p[i], even, l == 0);
      accumulate(q[i], odd, l == 0);
    }
    if constexpr (N % 2 == 1) accumulate(y[half], odd, l == 0);
  }
  HEDDLE_UNROLL
  for (int i = 0; i < half; ++i) {
    if constexpr (N % 2 == 1) accumulate(p[i], u(half), false);
    y[i] = q[i] + p[i];
    y[N - 1 - i] = q[i] - p[i];
  }
}

}  // namespace heddle::sem::detail
