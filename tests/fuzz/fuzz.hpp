// A fuzzer defines `parse`, which may refuse its input only with a heddle::Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include <heddle/core/error.hpp>

void parse(std::string_view input);

// NOLINTNEXTLINE(readability-identifier-naming, misc-definitions-in-headers)
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  parse({reinterpret_cast<const char*>(data), size});
  return 0;
} catch (const heddle::Error&) {
  return 0;
}
