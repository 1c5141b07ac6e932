// What the parts of the stand-in share.
#pragma once

#include <mutex>
#include <string>

namespace stand_in {

[[noreturn]] void fault(const std::string& cause);

/// Each is a fault inside a Call.
void note_allocation(const char* how);
void note_wait(const char* how);

/// Whether an address is mapped for the host alone.
bool only_host_reaches(const void* address);

/// Where the host finds the bytes at an address, which may be the device's.
void* bytes_at(const void* address, std::size_t count);

/// Held while the stand-in does its own bookkeeping, whose allocations do not count.
class Bookkeeping {
 public:
  Bookkeeping();
  Bookkeeping(const Bookkeeping&) = delete;
  Bookkeeping& operator=(const Bookkeeping&) = delete;
  ~Bookkeeping();

 private:
  std::unique_lock<std::recursive_mutex> lock_;
};

}  // namespace stand_in
