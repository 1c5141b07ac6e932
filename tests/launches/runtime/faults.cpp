// How a fault ends the program, and the rules inside a plan's call.
#include "faults.hpp"

#include <execinfo.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "stand_in.hpp"

namespace stand_in {
namespace {

thread_local const char* call = nullptr;
thread_local Waits waits_in_call = Waits::forbidden;
thread_local int bookkeepers = 0;

std::recursive_mutex& books() {
  static std::recursive_mutex mutex;
  return mutex;
}

void refuse(const char* what, const char* how) {
  if (!call || bookkeepers > 0) return;
  const Bookkeeping mine;
  fault(std::string(what) + " inside the call of " + call + ", by " + how);
}

void* allocate(std::size_t bytes, std::size_t alignment) {
  note_allocation("operator new");
  void* memory = nullptr;
  if (posix_memalign(&memory, std::max(alignment, sizeof(void*)), bytes) != 0)
    throw std::bad_alloc();
  return memory;
}

}  // namespace

Bookkeeping::Bookkeeping() : lock_(books()) { ++bookkeepers; }
Bookkeeping::~Bookkeeping() { --bookkeepers; }

Call::Call(const char* name, Waits waits) {
  call = name;
  waits_in_call = waits;
}

Call::~Call() { call = nullptr; }

void fault(const std::string& cause) {
  std::fflush(stdout);
  std::array<void*, 24> frames{};
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
  std::fprintf(stderr, "stand-in: %s\n", cause.c_str());
  std::_Exit(86);
}

void note_allocation(const char* how) { refuse("an allocation", how); }

void note_wait(const char* how) {
  if (waits_in_call == Waits::forbidden) refuse("a wait", how);
}

}  // namespace stand_in

// The library's other forms of new and delete call these.
void* operator new(std::size_t bytes) {
  return stand_in::allocate(bytes, __STDCPP_DEFAULT_NEW_ALIGNMENT__);
}
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return stand_in::allocate(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
