// The stand-in's device, streams and events, and the calls that it need only accept.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <cstring>

#include "faults.hpp"
#include "h100.hpp"

using namespace stand_in;

cudaError_t cudaGetDeviceCount(int* count) {
  *count = 1;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* is, int) {
  *is = {};
  std::strcpy(is->name, "stand-in for an H100");
  is->major = h100::capability / 10;
  is->warpSize = h100::warp_size;
  is->multiProcessorCount = h100::multiprocessors;
  is->maxThreadsPerBlock = h100::max_threads;
  is->maxThreadsPerMultiProcessor = 2 * h100::max_threads;
  is->maxBlocksPerMultiProcessor = 32;
  std::ranges::copy(h100::max_block, is->maxThreadsDim);
  std::ranges::copy(h100::max_grid, is->maxGridSize);
  is->regsPerBlock = is->regsPerMultiprocessor = h100::registers;
  is->sharedMemPerBlock = h100::usual_shared_bytes;
  is->sharedMemPerBlockOptin = h100::most_shared_bytes;
  is->sharedMemPerMultiprocessor = h100::most_shared_bytes + 1024;
  is->totalGlobalMem = h100::memory_bytes;
  is->unifiedAddressing = 1;
  return cudaSuccess;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned) {
  note_allocation(__func__);
  *stream = reinterpret_cast<cudaStream_t>(new char);
  return cudaSuccess;
}

cudaError_t cudaStreamCreate(cudaStream_t* stream) { return cudaStreamCreateWithFlags(stream, 0); }

cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  delete reinterpret_cast<char*>(stream);
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() {
  note_wait(__func__);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t) {
  note_wait(__func__);
  return cudaSuccess;
}

cudaError_t cudaEventSynchronize(cudaEvent_t) {
  note_wait(__func__);
  return cudaSuccess;
}

const char* cudaGetErrorName(cudaError_t) { return "cudaErrorMemoryAllocation"; }
const char* cudaGetErrorString(cudaError_t) { return "out of memory"; }  // the only one it gives

cudaChannelFormatDesc cudaCreateChannelDesc(int, int, int, int, cudaChannelFormatKind) {
  return {};
}

#define ACCEPT(name, ...) \
  cudaError_t name(__VA_ARGS__) { return cudaSuccess; }

ACCEPT(cudaGetLastError)
ACCEPT(cudaSetDevice, int)
ACCEPT(cudaEventCreate, cudaEvent_t*)
ACCEPT(cudaEventDestroy, cudaEvent_t)
ACCEPT(cudaEventRecord, cudaEvent_t, cudaStream_t)
ACCEPT(cudaFuncSetCacheConfig, const void*, cudaFuncCache)
ACCEPT(cudaPointerGetAttributes, cudaPointerAttributes*, const void*)
ACCEPT(cudaCreateTextureObject, cudaTextureObject_t*, const cudaResourceDesc*,
       const cudaTextureDesc*, const cudaResourceViewDesc*)
#if CUDART_VERSION >= 13000
ACCEPT(cudaMemPrefetchAsync, const void*, std::size_t, cudaMemLocation, unsigned, cudaStream_t)
#else
ACCEPT(cudaMemPrefetchAsync, const void*, std::size_t, int, cudaStream_t)
#endif
// Kokkos makes this one at the first launch of each source file, so it is not counted as a wait.
ACCEPT(cudaMemcpyToSymbol, const void*, const void*, std::size_t, std::size_t, cudaMemcpyKind)
