#include <heddle/core.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"

namespace {

/// Stands in for HIP.
struct Apu : Kokkos::DefaultHostExecutionSpace {
  static inline bool shares_memory = true;
};

void check_array_in(const char* memory) {
  const Kokkos::View<double*, Kokkos::HostSpace> array("array", 1);
  heddle::ViewRef<Apu, double> argument(array);
  argument.foreign_memory = memory;
  argument.check_memory("u");
}

}  // namespace

template <>
struct heddle::detail::HostMemory<Apu> {
  static bool shared() { return Apu::shares_memory; }
};

TEST_CASE("host arrays are taken only on request, and by a device that shares their memory") {
  const CapturedLog log;
  const char* host = Kokkos::HostSpace::name();
  CHECK_ERROR(check_array_in(host), "but is in Host");

  {
    const auto scope = heddle::detail::CallSettings({{heddle::settings::hip_zerocopy, 1}}).enter();
    CHECK_NOTHROW(check_array_in(host));
  }

  const Variable request("HEDDLE_HIP_ZEROCOPY", "1");
  CHECK_NOTHROW(check_array_in(host));
  CHECK_ERROR(check_array_in("Cuda"), "but is in Cuda");
  CHECK(log.count("warning") == 0);

  Apu::shares_memory = false;
  CHECK_ERROR(check_array_in(host), "but is in Host");
  CHECK(log.count("does not share the host's memory") == 1);
}
