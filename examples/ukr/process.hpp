// Other programs, started without a shell, and the files that they work on.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <concepts>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <future>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

#include <heddle/backends/posix/draft.hpp>
#include <heddle/core/error.hpp>

namespace ukr {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

inline Command words_of(std::string_view text) {
  std::istringstream in{std::string(text)};
  return {std::istream_iterator<std::string>(in), {}};
}

inline Command operator+(Command first, const Command& more) {
  first.insert(first.end(), more.begin(), more.end());
  return first;
}

inline std::string read_file(const fs::path& file) {
  std::ifstream in(file, std::ios::binary);
  if (!in || fs::is_directory(file)) heddle::detail::fail(file.string(), " cannot be read");
  return {std::istreambuf_iterator<char>(in), {}};
}

inline void write_file(const fs::path& file, const std::string& text) {
  fs::create_directories(file.parent_path());
  heddle::detail::replace_file(file, text);
}

/// A new folder, which is removed at the end.
struct Scratch {
  Scratch() {
    std::string name = (fs::temp_directory_path() / "heddle-ukr-XXXXXX").string();
    if (mkdtemp(name.data()) == nullptr) heddle::detail::fail(name, " cannot be made");
    path = name;
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() {
    std::error_code ignored;
    fs::remove_all(path, ignored);
  }

  fs::path path;
};

/// Returns all that it printed. Throws unless it succeeds.
inline std::string run(Command command) {
  const Scratch scratch;
  const fs::path log = scratch.path / "output";
  std::vector<char*> arguments;
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) heddle::detail::fail(command[0], " cannot be started: ", std::strerror(error));

  int status = 0;
  waitpid(child, &status, 0);
  std::string output = read_file(log);
  if (status == 0) return output;
  heddle::detail::fail(command[0],
                       " failed: ", WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "", '\n',
                       output.substr(0, 8000));
}

/// Calls work(n) for each n below `count`, on up to `jobs` threads.
template <std::invocable<std::size_t> Work>
void in_parallel(std::size_t count, int jobs, const Work& work) {
  std::atomic<std::size_t> next = 0;
  std::vector<std::future<void>> workers(std::min<std::size_t>(count, jobs));
  for (auto& worker : workers) {
    worker = std::async(std::launch::async, [&] {
      for (std::size_t n = next++; n < count; n = next++) work(n);
    });
  }
  for (auto& worker : workers) worker.get();
}

}  // namespace ukr
