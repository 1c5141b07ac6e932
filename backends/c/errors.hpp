// From exceptions to error codes, and the thread's last message.
#pragma once

#include <heddle.h>

#include <concepts>
#include <string_view>
#include <type_traits>

namespace heddle::c {

/// Keeps the message, and returns the error.
heddle_error report(heddle_error error, std::string_view message) noexcept;

heddle_error report(const heddle_failure& failure, std::string_view message) noexcept;

/// For a handler of any exception.
heddle_error report_exception() noexcept;

/// `work` returns nothing, or an error that it has reported.
template <std::invocable Work>
heddle_error guarded(const Work& work) noexcept {
  try {
    if constexpr (std::is_void_v<std::invoke_result_t<Work>>) {
      work();
      return HEDDLE_OK;
    } else {
      return work();
    }
  } catch (...) {
    return report_exception();
  }
}

}  // namespace heddle::c
