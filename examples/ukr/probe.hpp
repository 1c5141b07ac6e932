// The program that `heddle-ukr check` compiles for one kernel.
#pragma once

#include <chrono>
#include <cstdio>

#include "ukr/contract.hpp"
#include "ukr/sme_stub.hpp"

namespace ukr {

/// The best of many short runs, on panels that fit the first-level cache.
template <heddle::Real T>
double gigaflops(const AnyMicrokernel<T>& kernel) {
  const Index mr = kernel.mr, nr = kernel.nr;
  const Index k = std::max<Index>(1, (24 << 10) / ((mr + nr) * Index{sizeof(T)}) / 16) * 16;
  const Guarded<T> a(mr * k, 1), b(nr * k, 2), c(mr * nr, 3);
  const bool columns = kernel.along == heddle::blas::Along::m;
  const Strided<T> tile{c.data(), columns ? 1 : nr, columns ? mr : 1};
  constexpr int calls = 500;
  double best = 0;
  for (int round = 0; round < 200; ++round) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls; ++call) {
      kernel.gemm(kernel.mr, kernel.nr, k, call % 2 == 0 ? 1 : -1, a.data(), b.data(), 1, tile);
    }
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    best = std::max(best, 2e-9 * calls * static_cast<double>(mr * nr * k) / time.count());
  }
  return best;
}

template <heddle::Real T>
int probe(const AnyMicrokernel<T>& kernel, bool timed) {
  Tally tally;
  check_contract(kernel, tally);
  std::printf("%d x %d: %s", kernel.mr, kernel.nr, tally.text().c_str());
  if (timed && tally.wrong == 0) std::printf("; %.1f GFLOP/s", gigaflops(kernel));
  std::printf("\n");
  return tally.wrong == 0 ? 0 : 1;
}

}  // namespace ukr
