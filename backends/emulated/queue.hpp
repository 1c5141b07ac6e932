// The work that emulated GPUs were given and have not done. As on a device, nothing is certain to
// happen before a fence; here nothing does, so a program that lacks one reads old values.
#pragma once

#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace heddle::experimental::simt::emulated {

class Queue {
 public:
  static Queue& instance() {
    static Queue all;
    return all;
  }

  /// Work of one stream is done in order.
  void push(const std::string& stream, std::function<void()> work) {
    const std::lock_guard lock(mutex_);
    report();
    waiting_.push_back({stream, std::move(work)});
  }

  /// Does the work of one stream, or of all. A fault drops the rest, and is kept for `report`.
  void drain(const std::optional<std::string>& stream = std::nullopt) {
    const std::lock_guard lock(mutex_);
    if (draining_ || waiting_.empty()) return;  // the work calls Kokkos, which calls this
    draining_ = true;
    for (Item& item : std::exchange(waiting_, {})) {
      if (stream && item.stream != *stream) {
        waiting_.push_back(std::move(item));
      } else if (!fault_) {
        attempt(item.work);
      }
    }
    draining_ = false;
  }

  /// Throws a fault that nobody has been told of, unless another exception is under way.
  void report() {
    const std::lock_guard lock(mutex_);
    if (fault_ && !draining_ && std::uncaught_exceptions() == 0)
      std::rethrow_exception(std::exchange(fault_, nullptr));
  }

 private:
  struct Item {
    std::string stream;
    std::function<void()> work;
  };

  void attempt(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      fault_ = std::current_exception();
    }
  }

  std::recursive_mutex mutex_;
  std::vector<Item> waiting_;
  std::exception_ptr fault_;
  bool draining_ = false;
};

}  // namespace heddle::experimental::simt::emulated
