#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>

#include <heddle/core/error.hpp>
#include <heddle/simt/target.hpp>

namespace heddle::experimental::simt {
namespace detail {

inline std::optional<std::string> unsupported_reason(const Device& device, const Code& code,
                                                     const Features& needed, const Shape& shape) {
  using heddle::detail::concat;
  if (const char* lack = device.features.lack(needed)) {
    return concat("it needs ", lack, ", which ", device.architecture, " lacks");
  }
  if (const char* lack = code.features.lack(needed)) {
    return concat("it was compiled for an architecture without ", lack);
  }
  if (shape.threads < 1 || shape.threads > code.max_threads) {
    return concat("it needs ", shape.threads, " threads in a block, and can have from 1 to ",
                  code.max_threads);
  }
  if (shape.shared_bytes > device.shared_bytes) {
    return concat("it needs ", shape.shared_bytes, " bytes of shared memory, and ",
                  device.architecture, " has ", device.shared_bytes);
  }
  return std::nullopt;
}

inline std::optional<std::string> unsupported_reason(std::int64_t max_launch_threads,
                                                     std::int64_t blocks, const Shape& shape) {
  const std::int64_t most = std::min<std::int64_t>(std::numeric_limits<int>::max(),
                                                   max_launch_threads / std::max(1, shape.threads));
  if (blocks <= most) return std::nullopt;
  return heddle::detail::concat("it needs ", blocks, " blocks, and can have ", most);
}

/// Launcher, without the kernel's type: a plan has hundreds of kernels, and compiles this once.
template <GpuSpace Space>
class AnyLauncher {
 public:
  using Entry = typename Backend<Space>::Entry;

  AnyLauncher(const Space& space, const Entry& entry, const Features& needed, const Shape& shape)
      : space_(space), entry_(entry), shape_(shape) {
    const Device device = device_of(space);
    unsupported_reason_ =
        detail::unsupported_reason(device, Backend<Space>::load(space, entry), needed, shape);
    max_launch_threads_ = device.max_launch_threads;
  }

  /// Why it cannot run in this many blocks, if it cannot.
  std::optional<std::string> unsupported_reason(std::int64_t blocks) const {
    return unsupported_reason_ ? unsupported_reason_
                               : detail::unsupported_reason(max_launch_threads_, blocks, shape_);
  }

  [[gnu::noinline]] void launch(std::int64_t blocks, const void* kernel) const {
    if (const auto why = unsupported_reason(blocks))
      heddle::detail::fail("a kernel cannot be launched: ", *why);
    if (blocks > 0)
      Backend<Space>::launch(space_, entry_, static_cast<int>(blocks), shape_, kernel);
  }

 private:
  Space space_;
  Entry entry_;
  Shape shape_;
  std::optional<std::string> unsupported_reason_;
  std::int64_t max_launch_threads_;
};

}  // namespace detail

/// Kernel K in blocks of one shape. Building it asks the device, so that a launch need not.
template <GpuSpace Space, Kernel K>
class Launcher : detail::AnyLauncher<Space> {
 public:
  Launcher(const Space& space, const Shape& shape)
      : detail::AnyLauncher<Space>(space, Backend<Space>::template entry<K>(), needs<K>, shape) {}

  using detail::AnyLauncher<Space>::unsupported_reason;

  /// Queues the kernel on the space. Throws if the launch fails.
  void operator()(std::int64_t blocks, const K& kernel) const { this->launch(blocks, &kernel); }
};

}  // namespace heddle::experimental::simt
