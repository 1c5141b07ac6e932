// Prints each kernel's mangled name, threads and shared memory, which machine code does not hold.
// It is built for the host, on a back end that only takes notes.
#include <iostream>
#include <typeinfo>

#include "machine_code/catalogue.hpp"

namespace simt = heddle::experimental::simt;

struct Recorder : Kokkos::DefaultHostExecutionSpace {
  static constexpr bool acts_as_device = true;
};

template <>
struct simt::Backend<Recorder> {
  struct Entry {
    const char* name;
    int max_threads;
  };

  static constexpr Features features{true, true, true};

  static Device device(const Recorder&) { return {"any", 32, 1024, 1 << 20, features}; }

  template <Kernel K>
  static Entry entry() {
    return {typeid(K).name(), K::max_threads};
  }

  static Code load(const Recorder&, Entry kernel) { return {kernel.max_threads, features}; }

  static void launch(const Recorder&, Entry kernel, int, const Shape& shape, const void*) {
    std::cout << kernel.name << ' ' << shape.threads << ' ' << shape.shared_bytes << '\n';
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  catalogue::launch_all(Recorder{});
}
