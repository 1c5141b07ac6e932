// The drivers, the CPU's executor and its BLAS in a program that has no Kokkos.
#include <cmath>
#include <cstdio>
#include <numbers>
#include <vector>

#include <heddle/batched/detail/tuning.hpp>
#include <heddle/batched/instances.hpp>

#ifdef KOKKOS_VERSION
#error "these headers must not need Kokkos"
#endif

HEDDLE_BATCHED_EXTERN(double);

int main() {
  namespace detail = heddle::batched::detail;
  using heddle::blas::Index;
  using heddle::detail::Arena;
  using Cpu = detail::cpu::CpuExecutor<double>;
  constexpr int n = 300;
  std::vector<double> a(Index{n} * n), w(n);
  const detail::StridedBatch<double> matrix(a.data(), 0, 1, n);
  for (int i = 0; i < n; ++i) {
    matrix(i, i) = 2;
    if (i > 0) matrix(i, i - 1) = -1;
  }
  heddle::Status status{};
  const detail::EigenTask<double> task{
      1, n, 0, n, false, matrix, {}, {w.data(), 0, 1, 0}, matrix, {&status}};

  const detail::Knobs knobs = detail::Tuning(sizeof(double), false).at(n);
  Index bytes = 0;
  detail::Solvers<Cpu, double>::syev(Cpu({Arena(bytes)}, knobs), task);
  const detail::Workspace<double> memory(bytes / 8), packing(Cpu::packing_size(n));
  detail::Solvers<Cpu, double>::syev(Cpu({{memory.data(), bytes}, packing.data()}, knobs), task);

  double error = 0;
  for (int k = 0; k < n; ++k)
    error += std::abs(w[k] - 2 + 2 * std::cos(std::numbers::pi * (k + 1) / (n + 1)));
  std::printf("the errors of the values add up to %g\n", error);
  return status == heddle::Status::ok && error < 1e-11 ? 0 : 1;
}
