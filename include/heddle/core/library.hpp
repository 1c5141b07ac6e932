// Selection header: whether the one-line calls on a host go to the compiled library.
#pragma once

#include <concepts>
#include <vector>

#include <heddle/core/kokkos.hpp>
#include <heddle/core/library_call.hpp>
#include <heddle/core/setting.hpp>

namespace heddle::detail::library {

template <ExecutionSpace Space>
#ifdef HEDDLE_WITH_LIBRARY
constexpr bool serves = on_host<Space>;
#else
constexpr bool serves = false;
#endif

/// Runs a task with entries of type S on the space's threads.
template <std::copyable S, ExecutionSpace Space, std::copyable Task>
void run(const Space& space, Routine routine, const Task& task, const Settings& given = {},
         int method = 0) {
  constexpr bool complex = !std::floating_point<S>;
  const Settings all = SettingsScope::under(given);
  std::vector<const char*> words;
  for (const auto& [name, value] : all.values())
    words.insert(words.end(), {name.c_str(), value.c_str()});
  if (!words.empty()) words.push_back(nullptr);
  const Call call{HEDDLE_VERSION,
                  routine,
                  method,
                  sizeof(S) / (1 + complex),
                  complex,
                  &task,
                  sizeof(task),
                  threads_of(space),
                  words.empty() ? nullptr : words.data()};
  if (const char* const message = heddle_detail_run(&call)) fail(message);
}

}  // namespace heddle::detail::library
