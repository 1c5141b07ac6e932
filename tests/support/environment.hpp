#pragma once

#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <heddle/core/settings.hpp>

/// Sets an environment variable while it lives.
class Variable {
 public:
  Variable(std::string name, const char* value) : name_(std::move(name)) {
    setenv(name_.c_str(), value, 1);
  }
  Variable(const Variable&) = delete;
  ~Variable() { unsetenv(name_.c_str()); }

 private:
  std::string name_;
};

/// The developer's own settings must not decide a test.
inline void forget_settings() {
  std::vector<std::string> names;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text(*entry);
    if (text.starts_with("HEDDLE_")) names.push_back(text.substr(0, text.find('=')));
  }
  for (const std::string& name : names) {
    if (name != "HEDDLE_TEST_DATA") unsetenv(name.c_str());
  }
}

inline std::string contents(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

/// A file name of this process's own. The file or folder is removed at the end.
struct ScratchFile {
  explicit ScratchFile(const std::string& name)
      : path(std::filesystem::temp_directory_path() /
             ("heddle-" + std::to_string(getpid()) + name)) {}
  ScratchFile(const ScratchFile&) = delete;
  ~ScratchFile() { std::filesystem::remove_all(path); }

  std::filesystem::path path;
};

/// Collects the log while it lives.
class CapturedLog {
 public:
  explicit CapturedLog(int level = 1)
      : scope_{{heddle::settings::log_file, file_.path.string()},
               {heddle::settings::log_level, level}} {}

  std::string text() const { return contents(file_.path); }

  int count(const std::string& part) const {
    const std::string all = text();
    int found = 0;
    for (auto at = all.find(part); at != std::string::npos; at = all.find(part, at + 1)) ++found;
    return found;
  }

 private:
  ScratchFile file_{".log"};
  heddle::SettingsScope scope_;
};
