// The stand-in's launches. What was compiled comes from PROGRAM.kernels, which kernels.py writes.
#include <cuda_runtime_api.h>
#include <cxxabi.h>

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <utility>

#include "faults.hpp"
#include "h100.hpp"
#include "stand_in.hpp"

namespace stand_in {
namespace {

struct Code {
  int argument_bytes = 0;  ///< of the first
  int registers = 0, static_shared_bytes = 0, launch_bound = 0;

  /// Each of a multiprocessor's four parts has a quarter of the registers, and deals them to whole
  /// warps, in steps of 8 for a thread.
  int max_threads() const {
    const int for_warp = (std::max(registers, 1) + 7) / 8 * 8 * h100::warp_size;
    return std::min({h100::max_threads, launch_bound > 0 ? launch_bound : h100::max_threads,
                     h100::registers / 4 / for_warp * 4 * h100::warp_size});
  }
};

struct Kernel {
  std::string symbol;
  std::string name = {};  ///< known, with `code`, once it has been used
  Code code = {};
  int dynamic_shared_bytes = 0;
};

struct Configuration {
  dim3 grid, block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

struct State {
  std::map<const void*, Kernel> kernels;
  std::map<std::string, Code> compiled;
  std::vector<char> constant_memory;
  std::vector<const Kernel*> launched;
};

/// Kernels register before `main`.
State& state() {
  static State& all = *new State;
  return all;
}

thread_local Configuration configuration;

std::string demangled(const std::string& symbol) {
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

void read_compiled() {
  const std::string file = std::filesystem::read_symlink("/proc/self/exe").string() + ".kernels";
  std::ifstream table(file);
  if (!table) fault(file + " cannot be read");
  Code code;
  for (std::string symbol; table >> symbol >> code.argument_bytes >> code.registers >>
                           code.static_shared_bytes >> code.launch_bound;)
    state().compiled[symbol] = code;
}

Kernel& kernel_at(const void* entry) {
  const auto found = state().kernels.find(entry);
  if (found == state().kernels.end()) fault("a kernel is missing from the device code");
  Kernel& kernel = found->second;
  if (!kernel.name.empty()) return kernel;
  kernel.name = demangled(kernel.symbol);
  if (state().compiled.empty()) read_compiled();
  if (!state().compiled.contains(kernel.symbol))
    fault("a kernel is missing from the device code for sm_90: " + kernel.name);
  kernel.code = state().compiled.at(kernel.symbol);
  kernel.dynamic_shared_bytes = h100::usual_shared_bytes - kernel.code.static_shared_bytes;
  return kernel;
}

void check_limit(const Kernel& kernel, const char* what, std::int64_t asked, std::int64_t least,
                 std::int64_t most) {
  if (asked >= least && asked <= most) return;
  fault("a launch is beyond the device's limits, with " + std::to_string(asked) + ' ' + what +
        " where " + std::to_string(least) + " to " + std::to_string(most) +
        " may be: " + kernel.name);
}

void check_shape(const Kernel& kernel, const Configuration& launch) {
  const unsigned grid[] = {launch.grid.x, launch.grid.y, launch.grid.z},
                 block[] = {launch.block.x, launch.block.y, launch.block.z};
  for (int axis = 0; axis < 3; ++axis) {
    check_limit(kernel, "blocks along an axis", grid[axis], 1, h100::max_grid[axis]);
    check_limit(kernel, "threads along an axis", block[axis], 1, h100::max_block[axis]);
  }
  check_limit(kernel, "threads", std::int64_t{block[0]} * block[1] * block[2], 1,
              kernel.code.max_threads());
  check_limit(kernel, "bytes of shared memory", static_cast<std::int64_t>(launch.shared_bytes), 0,
              kernel.dynamic_shared_bytes);
}

/// Not every word that holds an address is a pointer. A view has that of its record, with the
/// lowest bit set. The padding after a flag or a small enum may have the rest of an old one.
bool may_be_pointer(const void* word) {
  const auto lowest = reinterpret_cast<std::uintptr_t>(word) % 256;
  return lowest % 2 == 0 && lowest >= 8;
}

/// A range's policy, which comes last, holds the address of its space. No kernel follows that.
void check_arguments(const Kernel& kernel, void** arguments) {
  constexpr std::size_t policy_bytes = 48;
  const auto has = [&](const char* part) { return kernel.name.find(part) != std::string::npos; };
  const bool by_kokkos = has("cuda_parallel_launch");
  if (by_kokkos && (!has("ParallelFor<") || has("ParallelFor<Kokkos::") || has("TeamPolicy<")))
    return;
  std::span<const char> bytes = state().constant_memory;
  if (!has("launch_constant_memory")) {
    if (kernel.code.argument_bytes == 0) return;
    bytes = std::span(static_cast<const char*>(arguments[0]), kernel.code.argument_bytes);
  }
  for (std::size_t at = 0; at + 8 + by_kokkos * policy_bytes <= bytes.size(); at += 8) {
    const void* word = nullptr;
    std::memcpy(static_cast<void*>(&word), &bytes[at], 8);
    if (may_be_pointer(word) && only_host_reaches(word))
      fault("a host pointer is at byte " + std::to_string(at) + " of the arguments of " +
            kernel.name);
  }
}

cudaError_t launch(const void* entry, const Configuration& shape, void** arguments) {
  const Bookkeeping mine;
  const Kernel& kernel = kernel_at(entry);
  check_shape(kernel, shape);
  check_arguments(kernel, arguments);
  state().launched.push_back(&kernel);
  // Kokkos would not start without this one kernel's result.
  if (kernel.name.find("query_cuda_kernel_arch") != std::string::npos)
    *static_cast<int*>(bytes_at(*static_cast<int**>(arguments[0]), 4)) = 10 * h100::capability;
  return cudaSuccess;
}

}  // namespace

std::vector<std::string> take_launches() {
  const Bookkeeping mine;
  std::vector<std::string> names;
  for (const Kernel* kernel : std::exchange(state().launched, {})) names.push_back(kernel->name);
  return names;
}

}  // namespace stand_in

using namespace stand_in;

cudaError_t cudaLaunchKernel(const void* entry, dim3 grid, dim3 block, void** arguments,
                             std::size_t shared_bytes, cudaStream_t stream) {
  return launch(entry, {grid, block, shared_bytes, stream}, arguments);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* is, const void* entry) {
  const Bookkeeping mine;
  const Kernel& kernel = kernel_at(entry);
  *is = {};
  is->maxThreadsPerBlock = kernel.code.max_threads();
  is->numRegs = kernel.code.registers;
  is->sharedSizeBytes = kernel.code.static_shared_bytes;
  is->maxDynamicSharedSizeBytes = kernel.dynamic_shared_bytes;
  is->ptxVersion = is->binaryVersion = h100::capability;
  return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void* entry, cudaFuncAttribute attribute, int value) {
  const Bookkeeping mine;
  Kernel& kernel = kernel_at(entry);
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
  check_limit(kernel, "bytes of shared memory allowed", value, 0,
              h100::most_shared_bytes - kernel.code.static_shared_bytes);
  kernel.dynamic_shared_bytes = value;
  return cudaSuccess;
}

/// Kokkos passes a large functor so.
cudaError_t cudaMemcpyToSymbolAsync(const void*, const void* from, std::size_t count, std::size_t,
                                    cudaMemcpyKind, cudaStream_t) {
  const Bookkeeping mine;
  const char* const bytes = static_cast<const char*>(bytes_at(from, count));
  state().constant_memory.assign(bytes, bytes + count);
  return cudaSuccess;
}

// What the code that nvcc generates calls, as crt/host_runtime.h and crt/device_functions.h say.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

void** __cudaRegisterFatBinary(void*) {
  static void* handle;
  return &handle;
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}
char __cudaInitModule(void**) { return 1; }
void __cudaRegisterVar(void**, char*, char*, const char*, int, std::size_t, int, int) {}

void __cudaRegisterFunction(void**, const char* entry, char*, const char* symbol, int, uint3*,
                            uint3*, dim3*, dim3*, int*) {
  state().kernels[entry] = {symbol};
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes,
                                     cudaStream_t stream) {
  configuration = {grid, block, shared_bytes, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes,
                                       void* stream) {
  *grid = configuration.grid;
  *block = configuration.block;
  *shared_bytes = configuration.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = configuration.stream;
  return cudaSuccess;
}

cudaError_t __cudaGetKernel(const void** kernel, const void* entry) {
  *kernel = entry;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                               std::size_t shared_bytes, cudaStream_t stream) {
  return cudaLaunchKernel(kernel, grid, block, arguments, shared_bytes, stream);
}
}
// NOLINTEND(readability-identifier-naming)
