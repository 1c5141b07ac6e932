// Threads that take turns on one CPU thread.
#pragma once

#include <boost/context/fiber.hpp>
#include <boost/context/protected_fixedsize_stack.hpp>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

// The address sanitizer must be told of each change of stack. These are null without it.
extern "C" {
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
[[gnu::weak]] void __sanitizer_start_switch_fiber(void**, const void*, std::size_t);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void*, const void**, std::size_t*);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void*, std::size_t);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
}

namespace heddle::experimental::simt::emulated {

/// A function on a stack of its own, which it keeps from one run to the next.
class Fiber {
 public:
  Fiber() : stack_(spare().take()) {}
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber() {
    // The outermost frames never return, so their red zones would outlive the stack.
    if (__asan_unpoison_memory_region) __asan_unpoison_memory_region(bottom(), stack_.size);
    spare().stacks.push_back(stack_);
  }

  /// The body must not throw, and must have returned before the next start and the destructor.
  void start(std::function<void()> body) {
    body_ = std::move(body);
    self_ = boost::context::fiber(std::allocator_arg, Borrowed{stack_},
                                  [this](boost::context::fiber&& caller) {
                                    caller_ = std::move(caller);
                                    arrive(nullptr, &caller_bottom_, &caller_bytes_);
                                    body_();
                                    leave(nullptr, caller_bottom_, caller_bytes_);
                                    return std::move(caller_);
                                  });
  }

  bool finished() const { return !self_; }

  /// Runs the body until it yields or returns.
  void resume() {
    void* state = nullptr;
    leave(&state, bottom(), stack_.size);
    self_ = std::move(self_).resume();
    arrive(state, nullptr, nullptr);
  }

  /// Called by the body.
  void yield() {
    void* state = nullptr;
    leave(&state, caller_bottom_, caller_bytes_);
    caller_ = std::move(caller_).resume();
    arrive(state, &caller_bottom_, &caller_bytes_);
  }

 private:
  using Stacks = boost::context::protected_fixedsize_stack;
  static constexpr std::size_t stack_bytes = 256 << 10;

  /// Mapping stacks anew would take most of a short launch's time.
  struct Spare {
    std::vector<boost::context::stack_context> stacks;

    ~Spare() {
      for (auto& stack : stacks) Stacks(stack_bytes).deallocate(stack);
    }

    boost::context::stack_context take() {
      if (stacks.empty()) return Stacks(stack_bytes).allocate();
      const boost::context::stack_context stack = stacks.back();
      stacks.pop_back();
      return stack;
    }
  };

  static Spare& spare() {
    thread_local Spare mine;
    return mine;
  }

  struct Borrowed {
    boost::context::stack_context stack;
    boost::context::stack_context allocate() const { return stack; }
    void deallocate(boost::context::stack_context&) const {}
  };

  const void* bottom() const { return static_cast<char*>(stack_.sp) - stack_.size; }

  static void leave(void** state, const void* to_bottom, std::size_t to_bytes) {
    if (__sanitizer_start_switch_fiber) __sanitizer_start_switch_fiber(state, to_bottom, to_bytes);
  }
  static void arrive(void* state, const void** from_bottom, std::size_t* from_bytes) {
    if (__sanitizer_finish_switch_fiber) {
      __sanitizer_finish_switch_fiber(state, from_bottom, from_bytes);
    }
  }

  boost::context::stack_context stack_;
  std::function<void()> body_;
  boost::context::fiber self_, caller_;
  const void* caller_bottom_ = nullptr;
  std::size_t caller_bytes_ = 0;
};

}  // namespace heddle::experimental::simt::emulated
