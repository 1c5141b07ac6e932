// A rank's share of its node's cores and devices. All of it comes before Kokkos's start.
#pragma once

#include <sched.h>

#include <Kokkos_Core.hpp>
#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <string>
#include <vector>

#include <heddle/backends/mpi/communicator.hpp>

#ifdef KOKKOS_ENABLE_OPENMP
#include <omp.h>
#endif

namespace heddle::mpi::detail {

inline bool any_is_set(std::initializer_list<const char*> variables) {
  return std::ranges::any_of(variables,
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

/// Whether Kokkos may use a device or several threads.
inline bool may_be_concurrent() {
  if (!heddle::detail::on_host<Kokkos::DefaultExecutionSpace>) return true;
#if defined(KOKKOS_ENABLE_OPENMP)
  return omp_get_max_threads() > 1 || any_is_set({"KOKKOS_NUM_THREADS"});
#else
  return std::string(Kokkos::DefaultExecutionSpace::name()) != "Serial";
#endif
}

/// Collective. The most ranks that may run on any one of this rank's CPUs.
inline int ranks_on_same_cpus(const Communicator& node) {
#ifdef __linux__
  cpu_set_t own;
  if (sched_getaffinity(0, sizeof own, &own) != 0) CPU_ZERO(&own);
  std::vector<double> users(CPU_SETSIZE);
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) users[cpu] = CPU_ISSET(cpu, &own) ? 1 : 0;
  node.all_reduce(users, comm::Op::add);
  int most = 0;
  for (int cpu = 0; cpu < CPU_SETSIZE; ++cpu) {
    if (CPU_ISSET(cpu, &own)) most = std::max(most, static_cast<int>(users[cpu]));
  }
  if (most > 0) return most;
#endif
  return node.size();
}

/// Collective. OpenMP would give each rank a thread for every CPU that it may use, shared or not.
inline void share_cores(const Communicator& node) {
  [[maybe_unused]] const int sharers = ranks_on_same_cpus(node);
#ifdef KOKKOS_ENABLE_OPENMP
  if (!any_is_set({"OMP_NUM_THREADS"}))
    omp_set_num_threads(std::max(1, omp_get_max_threads() / sharers));
#endif
}

/// A node's ranks take its visible devices in turn, unless Kokkos's own variables choose.
inline void share_devices(const Communicator& node) {
  int devices = 0;
#if defined(KOKKOS_ENABLE_CUDA)
  if (cudaGetDeviceCount(&devices) != cudaSuccess) return;  // Kokkos then says why
#elif defined(KOKKOS_ENABLE_HIP)
  if (hipGetDeviceCount(&devices) != hipSuccess) return;
#elif defined(KOKKOS_ENABLE_SYCL)
  devices = Kokkos::num_devices();
#endif
  if (devices < 2 ||
      any_is_set({"KOKKOS_MAP_DEVICE_ID_BY", "KOKKOS_VISIBLE_DEVICES", "KOKKOS_NUM_DEVICES",
                  "KOKKOS_RAND_DEVICES", "CTEST_KOKKOS_DEVICE_TYPE"})) {
    return;
  }
  setenv("KOKKOS_DEVICE_ID", std::to_string(node.rank() % devices).c_str(), 0);
}

}  // namespace heddle::mpi::detail
