// The core of every GPU product: a lane's share of a tile of sums, over any matrix instruction.
#pragma once

#include <heddle/blas/detail/product.hpp>
#include <heddle/blas/gpu/teams.hpp>
#include <heddle/simt/matrix.hpp>

namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu {

/// Plain multiply-adds in the form of a matrix instruction: M x N lanes each have an entry of C.
template <Real T, int M = 1, int N = 1>
struct MultiplyAdd {
  using Scalar = T;
  static constexpr int lanes = M * N, products = 1, m = M, n = N, k = 1, results = 1;
  static constexpr simt::Features features{};

  HEDDLE_SIMT static constexpr simt::Entry a(int lane) { return {lane % m, 0}; }
  HEDDLE_SIMT static constexpr simt::Entry b(int lane) { return {0, lane / m % n}; }
  HEDDLE_SIMT static constexpr simt::Entry c(int lane, int) { return {lane % m, lane / m % n}; }
};

template <class I>
concept Instruction = simt::MatrixInstruction<I> || I::k == 1;

/// Down x Across fragments, each of the size of the instruction's C.
template <Scalar S, Instruction I, int Down, int Across>
class Fragments {
  using T = RealOf<S>;

 public:
  /// Adds to fragment (f, g) the product whose entries in this lane are x and y.
  template <simt::Block B>
  HEDDLE_SIMT void add(B& block, int f, int g, const S& x, const S& y) {
    mma(block, real(x), real(y), sums_[f][g][0]);
    if constexpr (ComplexEntry<S>) {
      mma(block, -x.im, y.im, sums_[f][g][0]);
      mma(block, x.re, y.im, sums_[f][g][1]);
      mma(block, x.im, y.re, sums_[f][g][1]);
    }
  }

  /// Calls visit(f, g, place, sum) for each entry that this lane holds. It may change the sum.
  template <std::invocable<int, int, simt::Entry, S&> Visit>
  HEDDLE_SIMT void each(int lane, const Visit& visit) {
    simt::unrolled<Down * Across * I::results>([&](int at) HEDDLE_LAMBDA_INLINE {
      const int f = at % Down, r = at / Down % I::results, g = at / Down / I::results;
      S sum(sums_[f][g][0][r]);
      if constexpr (ComplexEntry<S>) sum.im = sums_[f][g][1][r];
      visit(f, g, I::c(lane, r), sum);
      sums_[f][g][0][r] = real(sum);
      if constexpr (ComplexEntry<S>) sums_[f][g][1][r] = sum.im;
    });
  }

 private:
  template <simt::Block B>
  HEDDLE_SIMT static void mma([[maybe_unused]] B& block, T x, T y, T (&sums)[I::results]) {
    if constexpr (I::k == 1) {
      sums[0] = mul_add(x, y, sums[0]);
    } else {
      block.mma(I{}, x, y, sums);
    }
  }

  T sums_[Down][Across][parts<S>][I::results] = {};
};

}  // namespace heddle::blas::detail::inline HEDDLE_BUILD::gpu
