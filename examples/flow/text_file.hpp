// Text files whose failures are errors.
#pragma once

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include <heddle/core/error.hpp>

namespace solver {

/// The shortest text that reads back as the same number.
inline std::string exact(double value) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

/// Writes the text over the file's last `replaced` bytes, or else as a new file.
inline void write_text(const std::filesystem::path& path, const std::string& text,
                       std::ptrdiff_t replaced = -1) {
  std::ofstream file(path, replaced < 0 ? std::ios::binary : std::ios::binary | std::ios::in);
  if (replaced >= 0) file.seekp(-replaced, std::ios::end);
  file << text;
  file.close();
  if (!file)
    heddle::detail::fail(path.string(),
                         " cannot be written: ", std::generic_category().message(errno));
}

inline void append_text(const std::filesystem::path& path, const std::string& text) {
  write_text(path, text, 0);
}

}  // namespace solver
