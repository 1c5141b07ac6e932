#pragma once

#include <atomic>
#include <memory>

#include <heddle/core/error.hpp>

namespace heddle::detail {

/// Lets one call at a time into a workspace. Its copies share that, as they share the workspace.
class OneCall {
  using Flag = std::atomic<bool>;
  struct Leave {
    void operator()(Flag* busy) const { busy->store(false, std::memory_order_release); }
  };

 public:
  using Call = std::unique_ptr<Flag, Leave>;

  /// The call lasts as long as the result does. Throws if another is under way.
  [[nodiscard]] Call enter(const char* owner) const {
    if (busy_->exchange(true, std::memory_order_acquire)) {
      fail(owner,
           " or a copy of it is in another call, which uses its workspace; "
           "build one for each thread");
    }
    return Call(busy_.get());
  }

 private:
  std::shared_ptr<Flag> busy_ = std::make_shared<Flag>(false);
};

}  // namespace heddle::detail
