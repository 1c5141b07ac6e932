// The stacks of all of this process's threads, from gdb.
#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#include <array>
#include <cerrno>
#include <string>
#include <system_error>

namespace heddle::posix::detail {

/// Has `gdb`, a path or a name on the PATH, write them to a file descriptor. Returns why it did
/// not, or nothing.
inline std::string write_stacks(const std::string& gdb, int descriptor) {
#ifdef __linux__
  prctl(PR_SET_PTRACER, getpid());  // or Yama lets no child attach to its parent
#endif
  const std::string process = std::to_string(getpid());
  // gdb's status is its last command's, and `detach` fails unless it could attach.
  const std::array<const char*, 10> arguments{gdb.c_str(),
                                              "-batch",
                                              "-nx",
                                              "-p",
                                              process.c_str(),
                                              "-ex",
                                              "thread apply all -ascending backtrace 256",
                                              "-ex",
                                              "detach",
                                              nullptr};
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, descriptor, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, descriptor, STDERR_FILENO);
  pid_t child = 0;
  const int refused = posix_spawnp(&child, gdb.c_str(), &files, nullptr,
                                   const_cast<char* const*>(arguments.data()), environ);
  posix_spawn_file_actions_destroy(&files);
  int status = -1;
  while (refused == 0 && waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (refused != 0) return "could not be run: " + std::generic_category().message(refused);
  return status == 0 ? "" : "could not attach";
}

}  // namespace heddle::posix::detail
