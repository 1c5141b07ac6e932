// Runs a task with the instruction set of this source file.
#pragma once

#include <heddle/backends/c/kernels.hpp>
#include <heddle/batched/detail/host_engine.hpp>

namespace heddle::c {

template <Scalar S>
using Cpu = batched::detail::cpu::CpuExecutor<RealOf<S>>;

template <Scalar S, std::invocable<Tuning> Use>
auto with_tuning(const Resources& resources, const Use& use) {
  Settings settings;
  for (const char* const* word = resources.settings; word && *word; word += 2)
    settings.set({heddle::detail::text_setting(word[0], "", ""), word[1]});
  return with_host_tuning<sizeof(RealOf<S>), ComplexEntry<S>>(settings, use);
}

template <Scalar S, std::invocable<Cpu<S>, Chunk> Routed>
void run_route(const Resources& resources, const Knobs& knobs, const Routed& route) {
  HostEngine<RealOf<S>> engine;
  engine.divide(resources.threads.size, route.load(), engine.measure(knobs, route),
                route.packing());
  Memory own;
  Memory& memory = resources.memory ? *resources.memory : own;
  engine.run(resources.threads, memory.take<RealOf<S>>(engine.bytes()), route.load(), knobs, route);
}

template <bool General, AnyTask Task>
void run_spectral(const Resources& resources, const Task& task) {
  using S = typename Task::Entry;
  using Routed = SpectralRoute<Cpu<S>, General, Task>;
  const Routed route =
      with_tuning<S>(resources, [&](const Tuning& tuning) { return Routed(task, tuning); });
  run_route<S>(resources, route.knobs, route);
}

template <Scalar S>
void run_eigen(const Resources& resources, const EigenTask<S>& task) {
  task.b.data ? run_spectral<true>(resources, task) : run_spectral<false>(resources, task);
}

template <Scalar S>
void run_linear(const Resources& resources, Method method, const LinearTask<S>& task) {
  const Knobs knobs = with_tuning<S>(
      resources, [&](const Tuning& tuning) { return tuning.at(task.job.shorter()); });
  const auto run = [&]<Method... M>() {
    ((method == M ? run_route<S>(resources, knobs, LinearRoute<Cpu<S>, S, M>::of(task)) : void()),
     ...);
  };
  using enum Method;
  run.template operator()<lu, cholesky, triangular, qr, least_squares>();
}

template <Scalar S>
void run_gemm(const Resources& resources, const blas::detail::Batch<S>& batch) {
  using T = RealOf<S>;
  Memory own;
  Memory& memory = resources.memory ? *resources.memory : own;
  blas::detail::run_blocked(
      resources.threads, blas::detail::Blocked<S>::usual(), batch, [&](Index workers, Index size) {
        return size ? memory.take<T>(workers * size * Index{sizeof(T)}) : nullptr;
      });
}

}  // namespace heddle::c
