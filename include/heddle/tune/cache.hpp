#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>

#include <heddle/tune/candidate.hpp>

namespace heddle::tune {
namespace detail {

/// The winners of this run. It holds text and numbers only, so it may outlive Kokkos.
class Cache {
 public:
  static Cache& instance() {
    static Cache cache;
    return cache;
  }

  std::optional<Choice> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto entry = choices_.find(key);
    return entry == choices_.end() ? std::nullopt : std::optional(entry->second);
  }

  /// Returns what is stored: of two searches that race, both get the first one's winner.
  Choice insert(const std::string& key, const Choice& choice) {
    const std::lock_guard lock(mutex_);
    return choices_.try_emplace(key, choice).first->second;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    choices_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Choice> choices_;
};

}  // namespace detail

/// Forgets all winners, so that plans built later search again.
inline void clear_cache() { detail::Cache::instance().clear(); }

}  // namespace heddle::tune
