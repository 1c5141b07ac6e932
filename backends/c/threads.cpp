// The library's threads are OpenMP's. Without OpenMP, a call has only its caller's.
#include <heddle.h>

#include <atomic>
#include <exception>

#include <heddle/backends/c/errors.hpp>
#include <heddle/backends/c/threads.hpp>
#include <heddle/core/error.hpp>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace heddle::c {
namespace {

using heddle::detail::ThreadTeam;

std::atomic<int> limit = 0;

#ifdef _OPENMP

/// In a child process, GNU's OpenMP would wait for the lost pool of the thread that forked. Each
/// thread has a pool of its own, so those that start later are unaffected.
thread_local bool has_forked = false;
[[maybe_unused]] const int watching = pthread_atfork(nullptr, nullptr, [] { has_forked = true; });

void launch(const void*, int count, ThreadTeam::Call call, const void* body) {
  std::exception_ptr thrown;
#pragma omp parallel for num_threads(count) schedule(static, 1)
  for (int worker = 0; worker < count; ++worker) {
    try {
      call(body, worker);
    } catch (...) {
#pragma omp critical(heddle_thrown)
      thrown = std::current_exception();
    }
  }
  if (thrown) std::rethrow_exception(thrown);
}

#endif

}  // namespace

ThreadTeam threads_for([[maybe_unused]] int most) {
#ifdef _OPENMP
  if (most == 0) most = limit.load(std::memory_order_relaxed);
  if (most != 1 && !has_forked && !omp_in_parallel())
    return {.size = most > 0 ? most : omp_get_max_threads(), .launch = launch};
#endif
  return {};
}

int checked_threads(int threads) {
  constexpr int most = 4096;
  if (threads < 0 || threads > most)
    heddle::detail::fail("threads must be from 0 to ", most, ", but is ", threads);
  return threads;
}

}  // namespace heddle::c

heddle_error heddle_set_threads(int threads) {
  return heddle::c::guarded([&] { heddle::c::limit = heddle::c::checked_threads(threads); });
}

int heddle_threads(void) { return heddle::c::threads_for(0).size; }
