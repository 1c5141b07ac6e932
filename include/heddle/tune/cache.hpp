#pragma once

#include <concepts>
#include <map>
#include <mutex>
#include <optional>
#include <string>

namespace heddle::tune::detail {

/// What this run has found or read. It holds text and numbers only, so it may outlive Kokkos.
template <std::copyable Value>
class Cache {
 public:
  static Cache& instance() {
    static Cache cache;
    return cache;
  }

  std::optional<Value> find(const std::string& key) {
    const std::lock_guard lock(mutex_);
    const auto entry = values_.find(key);
    return entry == values_.end() ? std::nullopt : std::optional(entry->second);
  }

  /// Returns what is stored: of two threads that race, both get the first one's value.
  Value insert(const std::string& key, const Value& value) {
    const std::lock_guard lock(mutex_);
    return values_.try_emplace(key, value).first->second;
  }

  void clear() {
    const std::lock_guard lock(mutex_);
    values_.clear();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, Value> values_;
};

}  // namespace heddle::tune::detail
