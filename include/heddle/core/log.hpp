#pragma once

#include <cerrno>
#include <cstdio>
#include <mutex>
#include <set>
#include <string>
#include <system_error>

#include <heddle/core/settings.hpp>

namespace heddle::logging {

enum class Level { quiet = 0, information = 1, verbose = 2, debug = 10 };

inline bool enabled(Level level) {
  return static_cast<int>(level) <= read(settings::log_level).integer;
}

namespace detail {

/// While it lives, this thread's lines are indented by one more level.
class Indent {
 public:
  Indent() { ++depth(); }
  Indent(const Indent&) = delete;
  Indent& operator=(const Indent&) = delete;
  ~Indent() { --depth(); }

  static std::string spaces() {
    std::string blanks;
    blanks.resize(depth() * read(settings::log_tab_size).integer, ' ');
    return blanks;
  }

 private:
  static int& depth() {
    thread_local int levels = 0;
    return levels;
  }
};

/// Lines are rare, so the file is opened for each: nothing stays open, and a crash loses nothing.
inline void write_line(const std::string& text) {
  const std::string line = "heddle: " + Indent::spaces() + text + '\n';
  const std::string path = read(settings::log_file).text;
  std::FILE* out = path.empty() ? stderr : std::fopen(path.c_str(), "a");
  if (!out) {
    heddle::detail::fail(settings::log_file.name, " is \"", path,
                         "\", which cannot be written: ", std::generic_category().message(errno));
  }
  std::fputs(line.c_str(), out);
  if (!path.empty()) std::fclose(out);
}

inline bool is_new_warning(const std::string& text) {
  static std::mutex mutex;
  static std::set<std::string> given;
  const std::lock_guard lock(mutex);
  return given.insert(text).second;
}

}  // namespace detail

/// Writes the parts as one line, if the log's level reaches `level`.
template <heddle::detail::Printable... Parts>
void write(Level level, const Parts&... parts) {
  if (enabled(level)) detail::write_line(heddle::detail::concat(parts...));
}

/// Writes a warning, once in a run for each text, unless the log is quiet.
template <heddle::detail::Printable... Parts>
void warn(const Parts&... parts) {
  const std::string text = heddle::detail::concat("warning: ", parts...);
  if (enabled(Level::information) && detail::is_new_warning(text)) detail::write_line(text);
}

}  // namespace heddle::logging
