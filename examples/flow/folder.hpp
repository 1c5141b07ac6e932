// A run's claim on its files in the output folder, which keeps it from those of other runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <list>
#include <optional>
#include <vector>

#include "flow/case.hpp"

namespace solver {

/// One rank's work.
class Folder {
 public:
  Folder(const std::filesystem::path& folder, const Output& output);

  /// Makes the folders. Throws if another run that is under way has either name.
  void lock();

  /// Throws if there are files of an earlier run.
  void check_empty() const;
  void remove_earlier() const;

  /// Moves the output after a step, or else all of it, into NAME-superseded.
  void set_aside(std::optional<std::int64_t> after) const;

 private:
  /// It lasts as long as its process, however that ends.
  class Lock {
   public:
    explicit Lock(std::filesystem::path path);
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;
    ~Lock();

   private:
    std::filesystem::path path_;
    int file_ = -1;
  };

  struct File {
    std::filesystem::path path;
    std::optional<std::int64_t> step;
    bool may_be_foreign = false;  ///< a restart file of another name, which is never removed
  };

  std::vector<File> files() const;

  std::filesystem::path base_, restart_base_;
  std::list<Lock> locks_;
};

}  // namespace solver
