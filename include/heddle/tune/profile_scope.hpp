// The profile in force, and its table for a family on this hardware.
#pragma once

#include <algorithm>
#include <atomic>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/core/log.hpp>
#include <heddle/tune/cache.hpp>
#include <heddle/tune/profile.hpp>
#include <heddle/tune/settings.hpp>

namespace heddle::tune {

namespace detail {
/// That of the innermost ProfileScope on this thread, or null.
inline thread_local const std::shared_ptr<const Profile>* scoped_profile = nullptr;
}  // namespace detail

/// While it lives, plans that this thread builds use the profile, in place of the environment's.
class ProfileScope {
 public:
  explicit ProfileScope(Profile profile)
      : profile_(std::make_shared<const Profile>(std::move(profile))),
        outer_(std::exchange(detail::scoped_profile, &profile_)) {}
  ProfileScope(const ProfileScope&) = delete;
  ProfileScope& operator=(const ProfileScope&) = delete;
  ~ProfileScope() { detail::scoped_profile = outer_; }

 private:
  std::shared_ptr<const Profile> profile_;
  const std::shared_ptr<const Profile>* outer_;
};

namespace detail {

/// heddle::json sets this when the program starts.
inline std::atomic<Profile (*)(const std::string&)> profile_reader = nullptr;

/// How often the files have been forgotten.
inline std::atomic<unsigned> clearings = 0;

/// A profile or one of its tables, with the words that name it in messages. It may be null.
template <std::destructible Part>
struct Named {
  std::shared_ptr<const Part> part = {};
  std::string name = {};
};

inline Named<Profile> profile_in_force() {
  const SettingValue file = read(settings::profile);
  if (scoped_profile && file.origin != "code") return {*scoped_profile, "the profile from code"};
  if (file.text.empty()) return {};
  auto& files = Cache<std::shared_ptr<const Profile>>::instance();
  auto profile = files.find(file.text);
  if (!profile) {
    const auto reader = profile_reader.load();
    if (!reader) {
      heddle::detail::fail(settings::profile.name, " is \"", file.text,
                           "\", but only a program that links heddle::json can read profiles");
    }
    profile = files.insert(file.text, std::make_shared<const Profile>(reader(file.text)));
  }
  return {*profile, "the profile \"" + file.text + '"'};
}

/// Whether kernels that run `here` would meet what those measured `there` did.
inline bool alike(const Hardware& there, const Hardware& here) {
  if (!there.gpu.empty() && !here.gpu.empty()) return there.gpu == here.gpu;
  return there.cpu == here.cpu && there.isa == here.isa;
}

/// The text is the same for every plan, so the log gives it once.
inline void warn_of_hardware(const Named<Profile>& profile) {
  std::vector<std::string> kinds;
  for (const Profile::Table& table : profile.part->tables) {
    const std::string kind = table.hardware.describe();
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  logging::warn(profile.name, " was made on other hardware (", heddle::detail::join(kinds, "; "),
                "), so run heddle-tune here");
}

/// The family's table for this hardware, or else another CPU's of the same instruction set.
inline Named<Profile::Table> table_in_force(std::string_view family, std::string_view isa,
                                            std::string_view gpu) {
  const Named<Profile> profile = profile_in_force();
  if (!profile.part || profile.part->tables.empty()) return {};
  const Hardware here{this_cpu(), std::string(isa), std::string(gpu)};
  const Profile::Table* best = nullptr;
  bool has_family = false, knows_hardware = false;
  for (const Profile::Table& table : profile.part->tables) {
    knows_hardware |= alike(table.hardware, here);
    if (table.family != family || table.hardware.gpu.empty() != gpu.empty()) continue;
    has_family = true;
    if (table.hardware.architecture() != here.architecture()) continue;
    if (!best || table.hardware == here) best = &table;
  }
  if (!(has_family ? best && alike(best->hardware, here) : knows_hardware)) {
    warn_of_hardware(profile);
  }
  return {{profile.part, best}, profile.name};
}

}  // namespace detail

/// Forgets all winners and the files that were read, so that plans built later start afresh.
inline void clear_cache() {
  ++detail::clearings;
  detail::Cache<Choice>::instance().clear();
  detail::Cache<std::shared_ptr<const Profile>>::instance().clear();
}

}  // namespace heddle::tune
