#pragma once

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iomanip>
#include <string>

#include <heddle/core/error.hpp>

namespace examples {

/// Or what a container or a batch system allows, by the control groups of version 2.
inline double machine_bytes() {
  auto bytes = static_cast<double>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  std::string group;
  std::getline(std::ifstream("/proc/self/cgroup"), group);
  for (group = group.starts_with("0::/") ? group.substr(3) + '/' : ""; !group.empty();) {
    group.resize(group.rfind('/'));
    if (double limit = 0; std::ifstream("/sys/fs/cgroup" + group + "/memory.max") >> limit)
      bytes = std::min(bytes, limit);
  }
  return bytes;
}

/// What `ulimit -v` allows this process.
inline double process_bytes() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return static_cast<double>(limit.rlim_cur);
}

inline double peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * static_cast<double>(usage.ru_maxrss);
}

/// Refuses what cannot fit, before the system has to end the program for it.
inline void check_fit(double bytes, const std::string& things, double present = machine_bytes(),
                      const char* holder = "this machine has") {
  if (bytes > present) {
    heddle::detail::fail(std::fixed, std::setprecision(present < 1e10), things, " need about ",
                         bytes / 1e9, " GB of memory, but ", holder, ' ', present / 1e9, " GB");
  }
}

}  // namespace examples
