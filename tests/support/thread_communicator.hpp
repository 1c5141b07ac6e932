// A communicator whose ranks are threads. Only one of them runs at a time, between collectives,
// so Kokkos never sees two launches at once.
#pragma once

#include <barrier>
#include <exception>
#include <functional>
#include <mutex>
#include <stdexcept>
#include <thread>
#include <vector>

#include <heddle/comm/communicator.hpp>

class ThreadCommunicator {
 public:
  /// Runs the body on every rank, and rethrows the first exception, if any.
  static void run(int size, const std::function<void(const ThreadCommunicator&)>& body) {
    World world(size);
    {
      std::vector<std::jthread> threads;
      threads.reserve(size);
      for (int rank = 0; rank < size; ++rank) {
        threads.emplace_back([&, rank] {
          const std::lock_guard turn(world.turn);
          try {
            body(ThreadCommunicator(world, rank));
          } catch (...) {
            if (!world.error) world.error = std::current_exception();
          }
          world.posted[rank] = nullptr;
          world.barrier.arrive_and_drop();
        });
      }
    }
    if (world.error) std::rethrow_exception(world.error);
  }

  int rank() const { return rank_; }
  int size() const { return static_cast<int>(world_->posted.size()); }

  void all_reduce(std::span<double> values, heddle::comm::Op op) const {
    const std::vector<double> own(values.begin(), values.end());
    meet(own, [&](int from, const std::vector<double>& theirs) {
      for (std::size_t n = 0; n < values.size(); ++n) {
        values[n] = from == 0                     ? theirs[n]
                    : op == heddle::comm::Op::add ? values[n] + theirs[n]
                    : op == heddle::comm::Op::mul ? values[n] * theirs[n]
                    : op == heddle::comm::Op::min ? std::min(values[n], theirs[n])
                                                  : std::max(values[n], theirs[n]);
      }
    });
  }

  heddle::comm::Parcels all_to_all(const heddle::comm::Parcels& parcels) const {
    heddle::comm::Parcels received;
    meet(parcels, [&](int from, const auto& theirs) {
      if (theirs.contains(rank_)) received[from] = theirs.at(rank_);
    });
    return received;
  }

  void exchange(std::span<const heddle::comm::Message> messages) const {
    meet(messages, [&](int from, const auto& theirs) {
      for (const auto& incoming : theirs) {
        for (const auto& own : messages) {
          if (incoming.peer == rank_ && own.peer == from)
            std::ranges::copy(incoming.send, own.receive.begin());
        }
      }
    });
  }

 private:
  struct World {
    explicit World(int size) : barrier(size), posted(size) {}
    std::barrier<> barrier;
    std::mutex turn;
    std::vector<const void*> posted;
    std::exception_ptr error;
  };

  ThreadCommunicator(World& world, int rank) : world_(&world), rank_(rank) {}

  /// Shows `own` to all ranks, and calls read(rank, theirs) for each in turn.
  template <class T, class Read>
  void meet(const T& own, const Read& read) const {
    world_->posted[rank_] = &own;
    wait();
    for (int from = 0; from < size(); ++from) {
      if (!world_->posted[from]) throw std::logic_error("a rank has left before a collective");
      read(from, *static_cast<const T*>(world_->posted[from]));
    }
    wait();
  }

  void wait() const {
    world_->turn.unlock();
    world_->barrier.arrive_and_wait();
    world_->turn.lock();
  }

  World* world_;
  int rank_;
};

static_assert(heddle::comm::Communicator<ThreadCommunicator>);
