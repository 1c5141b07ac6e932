#include "flow/folder.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <regex>
#include <span>
#include <system_error>
#include <tuple>

#include <heddle/core/log.hpp>

namespace solver {

namespace fs = std::filesystem;
using heddle::detail::fail;

// A run removes its lock file at the end, so one that was opened just before may be gone.
Folder::Lock::Lock(fs::path path) : path_(std::move(path)) {
  for (;; close(file_)) {
    file_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (file_ < 0)
      fail(path_.string(), " cannot be written: ", std::generic_category().message(errno));
    if (flock(file_, LOCK_EX | LOCK_NB) != 0) {
      if (errno != EWOULDBLOCK) {
        heddle::logging::warn(
            path_.string(),
            " cannot be locked on this file system, so a second run would go unnoticed");
        return;
      }
      close(file_);
      fail("another run is under way, and holds ", path_.string(),
           "; give this one another --output-dir");
    }
    struct stat held{}, named{};
    if (fstat(file_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino)
      return;
  }
}

Folder::Lock::~Lock() {
  unlink(path_.c_str());
  close(file_);
}

Folder::Folder(const fs::path& folder, const Output& output)
    : base_(folder / output.name), restart_base_(folder / output.restart_name) {}

void Folder::lock() {
  for (const fs::path& file : {base_, restart_base_}) {
    std::error_code error;
    const fs::path folder = fs::absolute(file).parent_path();
    fs::create_directories(folder, error);
    if (error) fail("the folder ", folder.string(), " cannot be made: ", error.message());
  }
  locks_.emplace_back(base_.string() + ".lock");
  locks_.emplace_back(restart_base_.string() + ".h5.lock");
}

std::vector<Folder::File> Folder::files() const {
  std::vector<File> all;
  const auto add = [&](const fs::path& base, const char* endings) {
    const std::regex ending(heddle::detail::concat("(?:", endings, R"()(?:\.part)?)"));
    const std::string stem = base.filename();
    std::error_code absent;
    for (const auto& entry : fs::directory_iterator(fs::absolute(base).parent_path(), absent)) {
      const std::string name = entry.path().filename(),
                        rest = name.substr(std::min(stem.size(), name.size()));
      std::smatch found;
      if (!name.starts_with(stem) || !std::regex_match(rest, found, ending)) continue;
      all.push_back({base.parent_path() / name, {}});
      if (found[1].matched) all.back().step = std::stoll(found[1]);
    }
  };
  add(base_,
      R"((?:-slice\d+|-mesh)?-(\d{9,18})\.(?:h5|csv)|(?:-failed)?\.xdmf|-failed(?:-mesh)?-\d{9,}\.h5|-(?:residuals|orders|memory|loads|probes)\.csv)");
  const fs::path usual = base_.string() + "-restart";
  add(usual, R"((?:-before-failure)?\.h5)");
  const std::size_t own = all.size();
  if (restart_base_ != usual) add(restart_base_, R"((?:-before-failure)?\.h5)");
  for (File& file : std::span(all).subspan(own)) file.may_be_foreign = true;
  std::ranges::sort(all, {},
                    [](const File& file) { return std::tie(file.path, file.may_be_foreign); });
  all.erase(std::ranges::unique(all, {}, &File::path).begin(), all.end());
  return all;
}

void Folder::check_empty() const {
  if (const std::vector<File> all = files(); !all.empty()) {
    fail(all.back().path.string(),
         " is from an earlier run; go on from that with --resume, replace it with --overwrite, or "
         "give another --output-dir");
  }
}

void Folder::remove_earlier() const {
  for (const File& file : files()) {
    if (!file.may_be_foreign) fs::remove(file.path);
  }
}

void Folder::set_aside(std::optional<std::int64_t> after) const {
  fs::path aside;
  for (const File& file : files()) {
    if (after && file.step.value_or(0) <= *after) continue;
    // Each time has its own, so that nothing is replaced there either.
    for (int n = 1; aside.empty(); ++n) {
      const fs::path next = fs::path(base_.string() + "-superseded") / std::to_string(n);
      if (!fs::exists(next)) fs::create_directories(aside = next);
    }
    fs::rename(file.path, aside / file.path.filename());
  }
  if (!aside.empty())
    heddle::logging::warn("files of an earlier run have moved to ", aside.string());
}

}  // namespace solver
