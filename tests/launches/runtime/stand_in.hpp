// A CUDA runtime without a device, which a program links in place of NVIDIA's. Kernels do not run,
// so it says nothing about numbers. At the first of these faults it prints "stand-in: " and the
// cause, and ends the program with the status 86:
//
//   the host touches device memory, or a copy leaves its allocation;
//   a kernel's arguments hold an address that only the host can reach;
//   a launch is beyond the limits of an H100, or of the kernel as it was compiled;
//   a kernel is missing from the device code;
//   something allocates, or waits for the device, inside a Call.
#pragma once

#include <string>
#include <vector>

namespace stand_in {

enum class Waits { forbidden, allowed };

/// While it lives, this thread is inside a plan's call.
class Call {
 public:
  explicit Call(const char* name, Waits waits = Waits::forbidden);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();
};

/// The kernels that were launched since this was last asked, by their demangled names.
std::vector<std::string> take_launches();

}  // namespace stand_in
