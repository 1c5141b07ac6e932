// Makes the fault that its argument names, which the stand-in must find. "none" makes none.
#include <cuda_runtime_api.h>

#include <functional>
#include <map>
#include <string>
#include <vector>

#include <heddle/simt.hpp>

#include "launches/runtime/stand_in.hpp"

namespace simt = heddle::experimental::simt;

/// `Padding` decides how Kokkos passes it.
template <int Padding = 1>
struct Clear {
  static constexpr int max_threads = 64;
  double* data;
  double padding[Padding] = {};

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    data[block.thread()] = 0;
  }
  KOKKOS_FUNCTION void operator()(std::int64_t i) const { data[i] = padding[0]; }
};

namespace {

using Gpu = Kokkos::DefaultExecutionSpace;

/// Past the launcher, which would refuse some of these itself.
template <class K>
void launch(const K& kernel, int blocks = 1, const simt::Shape& shape = {64, 0}) {
  simt::Backend<Gpu>::launch(Gpu(), simt::Backend<Gpu>::entry<K>(), blocks, shape, &kernel);
}

void in_call(const std::function<void()>& work) {
  const stand_in::Call call("a planted plan");
  work();
}

void make(const std::string& name) {
  const heddle::detail::Array<Gpu, double> device("device", 64);
  std::vector<double> host(64);
  const Kokkos::RangePolicy<Gpu> all(0, 64);
  const Clear<> fine{device.data()}, stray{&host[1]};
  const std::map<std::string, std::function<void()>> faults{
      {"none",
       [&] {
         in_call([&] {
           launch(fine);
           heddle::detail::launch("clear", Gpu(), 64, Clear<100>{device.data()});
         });
       }},
      {"host-read", [&] { host[0] = *static_cast<volatile double*>(device.data()); }},
      {"long-copy", [&] { cudaMemcpy(host.data(), device.data() + 1, 512, cudaMemcpyDefault); }},
      {"host-pointer", [&] { launch(stray); }},
      {"host-pointer-in-loop", [&] { heddle::detail::launch("clear", Gpu(), 64, stray); }},
      {"host-pointer-in-large-loop", [&] { Kokkos::parallel_for(all, Clear<100>{stray.data}); }},
      {"threads", [&] { launch(fine, 1, {65, 0}); }},
      {"blocks", [&] { launch(fine, 0); }},
      {"shared-memory", [&] { launch(fine, 1, {64, 49 << 10}); }},
      {"missing-kernel",
       [&] {
#ifndef __CUDA_ARCH__
         launch(Clear<2>{device.data()});
#endif
       }},
      {"device-allocation",
       [] {
         void* memory = nullptr;
         in_call([&] { cudaMalloc(&memory, 8); });
       }},
      {"host-allocation", [&] { in_call([&] { host.resize(1000); }); }},
      {"fence", [] { in_call([] { Gpu().fence(); }); }},
      {"large-loop",
       [&] { in_call([&] { Kokkos::parallel_for(all, Clear<100>{device.data()}); }); }},
      {"pageable-copy", [&] {
         in_call([&] { cudaMemcpyAsync(host.data(), device.data(), 8, cudaMemcpyDefault); });
       }}};
  faults.at(name)();
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  make(argv[1]);
}
