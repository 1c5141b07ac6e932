// A file that takes the place of another only once it is whole.
#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <system_error>
#include <utility>

#include <heddle/core/error.hpp>

namespace heddle::detail {

/// Returns once the file or the folder is on the disk. Some file systems cannot tell.
inline std::error_code sync_to_disk(const std::filesystem::path& path) {
  const int file = open(path.c_str(), O_RDONLY);
  const int error = file < 0 || fsync(file) != 0 ? errno : 0;
  if (file >= 0) close(file);
  return {error == EINVAL ? 0 : error, std::generic_category()};
}

/// Until `commit`, it has another name beside its own. So a reader, a crash or a full disk finds
/// all of the old file or all of the new. A link is followed, and the old permissions stay. A pipe
/// or a device is written directly.
class Draft : public std::ofstream {
 public:
  /// `name` stands for the file in errors, if its path does not.
  explicit Draft(const std::filesystem::path& path, std::string name = "")
      : name_(name.empty() ? path.string() : std::move(name)) {
    namespace fs = std::filesystem;
    std::error_code error, ignored;
    old_ = fs::status(path, ignored);
    if (!fs::exists(old_) || fs::is_regular_file(old_)) {
      target_ = fs::weakly_canonical(path, error);
      if (fs::is_symlink(target_, ignored))
        target_ = target_.parent_path() / fs::read_symlink(target_, error);
      check(error);
      if (fs::exists(old_) && access(target_.c_str(), W_OK) != 0) check(last_error());
      draft_ = target_.parent_path() / concat(".heddle-", std::random_device()(), ".part");
    }
    open(draft_.empty() ? path : draft_, std::ios::binary);
    if (fail()) check(last_error());
  }

  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  ~Draft() override {
    std::error_code ignored;
    if (!draft_.empty()) std::filesystem::remove(draft_, ignored);
  }

  /// Throws unless all of it is on the disk. Files that belong together finish before any commits.
  void finish() {
    if (!is_open()) return;
    close();
    if (fail()) check(last_error());
    if (!draft_.empty()) check(sync_to_disk(draft_));
  }

  void commit() {
    finish();
    if (draft_.empty()) return;
    std::error_code error;
    if (std::filesystem::exists(old_))
      std::filesystem::permissions(draft_, old_.permissions(), error);
    std::filesystem::rename(draft_, target_, error);
    check(error);
    draft_.clear();
  }

 private:
  static std::error_code last_error() {
    return {errno != 0 ? errno : EIO, std::generic_category()};
  }

  void check(const std::error_code& error) const {
    if (error) detail::fail(name_, " cannot be written: ", error.message());
  }

  std::string name_;
  std::filesystem::file_status old_;
  std::filesystem::path target_, draft_;
};

inline void replace_file(const std::filesystem::path& path, std::string_view text,
                         std::string name = "") {
  Draft draft(path, std::move(name));
  draft << text;
  draft.commit();
}

}  // namespace heddle::detail
