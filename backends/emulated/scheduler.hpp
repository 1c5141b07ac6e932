// Runs a block's threads in turns, and lets them meet.
#pragma once

#include <algorithm>
#include <exception>
#include <functional>
#include <numeric>
#include <random>
#include <source_location>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/backends/emulated/fiber.hpp>
#include <heddle/core/error.hpp>

namespace heddle::experimental::simt::emulated {

using heddle::detail::concat;
using heddle::detail::fail;

/// The order in which a block's threads take their turns.
enum class Order {
  forward,
  backward,
  shuffled,  ///< anew after each round
  each       ///< those three, from one block to the next
};

/// A place in a kernel where a thread may have to wait.
struct Site {
  const char* what = "";
  std::source_location where = {};

  bool operator==(const Site& other) const {
    return where.line() == other.where.line() && where.column() == other.where.column() &&
           (where.file_name() == other.where.file_name() ||
            std::string_view(where.file_name()) == other.where.file_name());
  }
  std::string describe() const {
    return concat(what, " at ", where.file_name(), ':', where.line());
  }
};

/// A range of threads that meet, and how many of them are waiting for the rest.
struct Party {
  int first = 0;
  int size = 0;
  int waiting = 0;
  int host = 0;  ///< the first to arrive
};

class Scheduler {
 public:
  explicit Scheduler(int threads) : threads_(threads), turns_(threads) {}

  /// Runs body(thread) for every thread. If one throws or none can go on, it unwinds the others
  /// and throws an Error that names the block and the thread.
  void run(int block, Order order, const std::function<void(int)>& body) {
    for (int t = 0; t < std::ssize(threads_); ++t) {
      threads_[t].blocked = false;
      threads_[t].fiber.start([this, t, &body] { guard(t, body); });
    }
    if (order == Order::each) order = static_cast<Order>(block % 3);
    std::iota(turns_.begin(), turns_.end(), 0);
    if (order == Order::backward) std::ranges::reverse(turns_);
    std::minstd_rand engine(block + 1);
    do {
      if (order == Order::shuffled) std::ranges::shuffle(turns_, engine);
    } while (round());

    if (fault_.empty()) fault_ = deadlock();
    if (fault_.empty()) return;
    for (Thread& thread : threads_) {
      if (!thread.fiber.finished()) thread.fiber.resume();
    }
    fail("in emulated block ", block, ", ", fault_);
  }

  /// The thread whose turn it is.
  int running() const { return running_; }

  /// Ends the block when the thread next waits or returns. The first fault counts.
  void blame(int thread, const std::exception& error) {
    if (fault_.empty()) fault_ = concat("thread ", thread, ' ', error.what());
  }

  /// Waits until `wake` names this thread.
  void block(int thread, const Site& site) {
    threads_[thread].site = site;
    threads_[thread].blocked = true;
    yield(thread);
  }

  void wake(int thread) { threads_[thread].blocked = false; }

  /// Waits for the whole party to reach this same site. The last to arrive runs `together`.
  template <std::invocable Together>
  void meet(Party& party, int thread, const Site& site, const Together& together) {
    if (party.waiting == 0) {
      party.host = thread;
    } else if (const Site& other = threads_[party.host].site; other != site) {
      fail("reaches ", site.describe(), " while thread ", party.host, " waits in ",
           other.describe());
    }
    if (++party.waiting < party.size) return block(thread, site);
    together();
    party.waiting = 0;
    for (int t = party.first; t < party.first + party.size; ++t) wake(t);
    yield(thread);  // so that it keeps its place in the order
  }

 private:
  struct Thread {
    Fiber fiber;
    bool blocked = false;
    Site site;
  };

  struct Abandoned {};

  void guard(int thread, const std::function<void(int)>& body) {
    try {
      if (fault_.empty()) body(thread);
    } catch (const std::exception& error) {
      blame(thread, error);
    } catch (const Abandoned&) {
      return;
    }
  }

  void yield(int thread) {
    threads_[thread].fiber.yield();
    if (!fault_.empty()) throw Abandoned{};
  }

  /// Gives a turn to each thread that can use one. Returns whether another round is of use.
  bool round() {
    bool moved = false;
    for (const int t : turns_) {
      if (threads_[t].blocked || threads_[t].fiber.finished()) continue;
      running_ = t;
      threads_[t].fiber.resume();
      if (!fault_.empty()) return false;
      moved = true;
    }
    return moved;
  }

  std::string deadlock() const {
    const auto finished = [](const Thread& thread) { return thread.fiber.finished(); };
    const auto stuck = std::ranges::find_if_not(threads_, finished);
    if (stuck == threads_.end()) return {};
    return concat("thread ", stuck - threads_.begin(), " waits for ever in ",
                  stuck->site.describe(), "; ", std::ranges::count_if(threads_, finished), " of ",
                  threads_.size(), " threads have returned");
  }

  std::vector<Thread> threads_;
  std::vector<int> turns_;
  std::string fault_;
  int running_ = 0;
};

}  // namespace heddle::experimental::simt::emulated
