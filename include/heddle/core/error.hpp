#pragma once

#include <stdexcept>

#include <heddle/core/text.hpp>

namespace heddle {

/// What Heddle throws on bad input. The message is one sentence that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_error(std::initializer_list<Part> parts) {
  throw Error(print_all(parts));
}

/// Throws an Error whose message is the parts, printed one after another.
template <Printable... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(const Parts&... parts) {
  throw_error({Part(parts)...});
}

}  // namespace detail
}  // namespace heddle
