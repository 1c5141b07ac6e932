// Text files whose failures are errors.
#pragma once

#include <cerrno>
#include <charconv>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

#include <heddle/backends/posix/draft.hpp>

namespace heddle::detail {

/// The shortest text that reads back as the same number.
inline std::string exact(double value) {
  char text[32];
  return {text, std::to_chars(text, text + sizeof text, value).ptr};
}

/// Puts the text before the `tail` that a file ends with. If that fails, the file is as it was.
inline void append_text(const std::filesystem::path& path, const std::string& text,
                        const std::string& tail = "") {
  std::error_code error;
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  const auto write = [&](const std::string& end) {
    std::ofstream file(path, std::ios::binary | std::ios::in);
    file.seekp(static_cast<std::streamoff>(size - tail.size())) << end;
    file.close();
    return !file.fail();
  };
  if (!error && write(text + tail)) return;
  const std::string cause =
      (error ? error : std::error_code(errno, std::generic_category())).message();
  if (!error) std::filesystem::resize_file(path, size, error), write(tail);
  fail(path.string(), " cannot be written: ", cause);
}

}  // namespace heddle::detail
