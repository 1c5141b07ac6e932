// A block's shared memory, with a record of who touched each word. Two threads that touch one
// word, at least one writing, with no barrier between them are a fault in every order of threads.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include <heddle/core/error.hpp>

namespace heddle::experimental::simt::emulated {

class SharedMemory {
 public:
  SharedMemory(int bytes, int threads, int warp_size)
      : bytes_(bytes),
        words_((bytes + word_bytes - 1) / word_bytes),
        warp_since_((threads + warp_size - 1) / warp_size),
        warp_of_(threads) {
    for (int thread = 0; thread < threads; ++thread) warp_of_[thread] = thread / warp_size;
  }

  int size() const { return static_cast<int>(bytes_.size()); }
  std::byte* data() { return bytes_.data(); }

  /// For a new block. Every float and double starts as NaN.
  void reset() {
    std::ranges::fill(bytes_, std::byte{0xFF});
    std::ranges::fill(words_, Word{});
    transfers_.clear();
    sync();
  }

  void sync() { block_since_ = ++clock_; }
  void sync_warp(int warp) { warp_since_[warp] = ++clock_; }

  void read(int thread, int offset, std::span<std::byte> to) {
    for (Word& word : words(offset, to.size())) {
      check(thread, "reads", offset, word);
      const int warp = warp_of_[thread];
      if (precedes(word.read, thread)) {
        word.read = {clock_, thread, warp};
      } else {
        word.read = {clock_, several, word.read.warp == warp ? warp : several};
      }
    }
    std::memcpy(to.data(), &bytes_[offset], to.size());
  }

  void write(int thread, int offset, std::span<const std::byte> from) {
    claim(thread, offset, from.size(), none);
    std::memcpy(&bytes_[offset], from.data(), from.size());
  }

  /// Opens a set of asynchronous copies that land together, and returns its number.
  int open_transfer() {
    transfers_.push_back({.awaited = std::vector<bool>(warp_of_.size())});
    return static_cast<int>(transfers_.size()) - 1;
  }

  /// Nothing is read or written before the transfer is awaited.
  void copy(int thread, int offset, std::span<const std::byte> from, int transfer) {
    claim(thread, offset, from.size(), transfer);
    transfers_[transfer].copies.push_back({offset, from});
  }

  /// Others may read the copies only after a wait of their own, or a barrier.
  void await(int thread, int number) {
    Transfer& transfer = transfers_[number];
    for (const auto& [offset, from] : transfer.copies) {
      std::memcpy(&bytes_[offset], from.data(), from.size());
    }
    transfer.copies.clear();
    transfer.landed = std::min(transfer.landed, clock_);
    transfer.awaited[thread] = true;
  }

  bool has_copies_in_flight() const {
    return std::ranges::any_of(transfers_, [](const Transfer& t) { return !t.copies.empty(); });
  }

 private:
  static constexpr int word_bytes = 4, several = -1, none = -1;
  using Time = long long;

  struct Access {
    Time time = 0;
    int thread = several;
    int warp = several;
  };
  struct Word {
    Access write, read;
    int transfer = none;  // that wrote it last
  };
  struct Copy {
    int offset;
    std::span<const std::byte> from;
  };
  struct Transfer {
    std::vector<bool> awaited;
    std::vector<Copy> copies = {};
    Time landed = std::numeric_limits<Time>::max();
  };

  std::span<Word> words(int offset, std::size_t bytes) {
    return std::span(words_).subspan(offset / word_bytes, bytes / word_bytes);
  }

  bool precedes(const Access& access, int thread) const {
    return access.time < block_since_ || access.thread == thread ||
           (access.warp == warp_of_[thread] && access.time < warp_since_[access.warp]);
  }

  /// Throws unless the word's last write is visible to the thread.
  void check(int thread, const char* verb, int offset, const Word& word) const {
    if (word.transfer != none) {
      const Transfer& transfer = transfers_[word.transfer];
      if (transfer.landed < block_since_ || transfer.awaited[thread]) return;
      heddle::detail::fail(verb, " byte ", offset,
                           " of shared memory before the wait for its copy");
    }
    if (precedes(word.write, thread)) return;
    heddle::detail::fail(verb, " byte ", offset, " of shared memory, which thread ",
                         word.write.thread, " wrote, with no barrier between");
  }

  void claim(int thread, int offset, std::size_t bytes, int transfer) {
    for (Word& word : words(offset, bytes)) {
      check(thread, "writes", offset, word);
      if (!precedes(word.read, thread)) {
        heddle::detail::fail("writes byte ", offset,
                             " of shared memory, which another read, with no barrier between");
      }
      if (transfer != none && word.transfer == none && word.write.time > 0) {
        heddle::detail::fail("copies over byte ", offset,
                             " of shared memory, whose store no barrier orders before a copy");
      }
      word.write = {clock_, thread, warp_of_[thread]};
      word.transfer = transfer;
    }
  }

  std::vector<std::byte> bytes_;
  std::vector<Word> words_;
  std::vector<Transfer> transfers_;
  std::vector<Time> warp_since_;  // when each warp last met
  std::vector<int> warp_of_;
  Time clock_ = 0, block_since_ = 0;
};

}  // namespace heddle::experimental::simt::emulated
