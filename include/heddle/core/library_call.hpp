// A task as the headers hand it to the compiled library. It needs no Kokkos.
#pragma once

#include <cstddef>

#include <heddle/core/thread_team.hpp>
#include <heddle/core/version.hpp>

namespace heddle::detail::library {

enum class Routine { eigen, svd, linear, gemm };

/// A task is plain data, laid out alike for every instruction set but not in every version.
struct Call {
  int version;
  Routine routine;
  int method;  ///< of a linear task
  int real_bytes;
  bool complex;
  const void* task;
  std::size_t task_bytes;
  ThreadTeam threads;
  const char* const* settings;  ///< names and values in turn, up to a null
};

}  // namespace heddle::detail::library

/// Returns null, or a message that says what was wrong.
extern "C" [[gnu::visibility("default")]] const char* heddle_detail_run(
    const heddle::detail::library::Call* call);
