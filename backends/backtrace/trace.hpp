// The calling thread's stack in words, by Boost.Stacktrace. Link heddle::backtrace.
#pragma once

#include <boost/stacktrace.hpp>
#include <string>

namespace heddle::backtrace::detail {

inline std::string here() { return boost::stacktrace::to_string(boost::stacktrace::stacktrace()); }

}  // namespace heddle::backtrace::detail
