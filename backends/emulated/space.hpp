// An execution space that runs GPU kernels on the CPU, to test them. It proves logic, never speed.
// It needs Boost.Context (the CMake target heddle::emulated) and a host compiler.
#pragma once

#include <cstring>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include <heddle/backends/emulated/block.hpp>
#include <heddle/backends/emulated/kokkos_waits.hpp>
#include <heddle/simt/launcher.hpp>

namespace heddle::experimental::simt {
namespace emulated {

inline Device sm_80() { return {"sm_80", 32, 1024, 163 << 10, cuda::features_of(80)}; }
inline Device sm_90() { return {"sm_90", 32, 1024, 227 << 10, cuda::features_of(90)}; }
inline Device cdna(const char* name) {
  return {name, 64, 1024, 64 << 10, hip::features_of(name), hip::max_launch_threads};
}
inline Device gfx90a() { return cdna("gfx90a"); }
inline Device gfx942() { return cdna("gfx942"); }
/// Intel's Ponte Vecchio, with sub-groups of 16.
inline Device pvc() { return {"pvc", 16, 1024, 128 << 10}; }

}  // namespace emulated

/// Heddle treats this space as a GPU throughout, while its memory is the host's. Kokkos's own
/// calls take its base, `execution_space`. Its work is done only when something waits for it.
class Emulated : public Kokkos::DefaultHostExecutionSpace {
 public:
  static constexpr bool acts_as_device = true;
  static constexpr const char* name() { return "Emulated"; }

  explicit Emulated(Device device = emulated::sm_90(),
                    emulated::Order order = emulated::Order::each)
      : device_(std::move(device)), order_(order) {
    if (device_.warp_size < 1) {
      heddle::detail::fail("warp_size must be positive, but is ", device_.warp_size);
    }
  }

  const Device& device() const { return device_; }
  emulated::Order order() const { return order_; }

  void enqueue(std::function<void()> work) const {
    emulated::detail::make_kokkos_wait();
    emulated::Queue::instance().push(device_.architecture, std::move(work));
  }

  /// Does this instance's work, and throws if a kernel has failed.
  void fence(const std::string& = {}) const {
    emulated::Queue::instance().drain(device_.architecture);
    emulated::Queue::instance().report();
  }

  /// Spaces that emulate one architecture count as one instance.
  friend bool operator==(const Emulated& a, const Emulated& b) {
    return a.device_.architecture == b.device_.architecture;
  }
  friend bool operator!=(const Emulated& a, const Emulated& b) { return !(a == b); }

 private:
  Device device_;
  emulated::Order order_;
};

template <>
struct Backend<Emulated> {
  static constexpr Features features = emulated::Block::features;

  struct Entry {
    void (*run)(const void* kernel, emulated::Block& block);
    std::size_t bytes;
    Code code;
  };

  static Device device(const Emulated& space) { return space.device(); }

  template <Kernel K>
  static Entry entry() {
    return {
        [](const void* kernel, emulated::Block& block) { (*static_cast<const K*>(kernel))(block); },
        sizeof(K),
        {K::max_threads, needs<K>}};
  }

  static Code load(const Emulated& space, const Entry& entry) {
    return {std::min(entry.code.max_threads, space.device().max_threads), entry.code.features};
  }

  static void launch(const Emulated& space, const Entry& entry, int blocks, const Shape& shape,
                     const void* kernel) {
    std::vector<Line> arguments(entry.bytes / sizeof(Line) + 1);
    std::memcpy(arguments.data(), kernel, entry.bytes);
    space.enqueue([device = space.device(), order = space.order(), entry, blocks, shape,
                   arguments = std::move(arguments)] {
      emulated::Machine machine(device, shape);
      for (int index = 0; index < blocks; ++index) {
        machine.run(index, order, [&](int thread) {
          emulated::Block block(machine, index, thread, entry.code.features);
          entry.run(arguments.data(), block);
        });
      }
    });
  }

 private:
  struct alignas(64) Line {
    std::byte bytes[64];
  };
};

}  // namespace heddle::experimental::simt
