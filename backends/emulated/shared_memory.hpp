// A block's shared memory, with a record of who touched each word. Two threads that touch one
// word, at least one writing, with no barrier between them are a fault in every order of threads.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstring>
#include <limits>
#include <span>
#include <vector>

#include <heddle/backends/emulated/watch.hpp>
#include <heddle/core/error.hpp>

namespace heddle::experimental::simt::emulated {

class SharedMemory {
 public:
  SharedMemory(int bytes, int threads, int warp_size)
      : bytes_(bytes), words_((bytes + word_bytes - 1) / word_bytes), threads_(threads) {
    const int levels = std::countr_zero(static_cast<unsigned>(warp_size)) + 1;
    narrowest_ = warp_size >> (levels - 1);
    for (int level = 0; level < levels; ++level)
      met_.emplace_back(group_of(threads - 1, level) + 1);
  }

  int size() const { return static_cast<int>(bytes_.size()); }
  std::byte* data() { return bytes_.data(); }

  /// For a new block. Every float and double starts as NaN.
  void reset() {
    const Unwatched mine;
    std::ranges::fill(bytes_, std::byte{0xFF});
    std::ranges::fill(words_, Word{});
    transfers_.clear();
    sync();
  }

  void sync() { block_since_ = ++clock_; }

  /// The aligned group of this width that holds the thread has met, and so have all within it.
  void sync_group(int thread, int width) {
    ++clock_;
    const int first = thread / width * width;
    for (int level = 0; narrowest_ << level <= width; ++level) {
      std::fill_n(&met_[level][group_of(first, level)], width / narrowest_ >> level, clock_);
    }
  }

  void read(int thread, int offset, std::span<std::byte> to) {
    note_read(thread, offset, to.size());
    std::memcpy(to.data(), &bytes_[offset], to.size());
  }

  void write(int thread, int offset, std::span<const std::byte> from) {
    note_write(thread, offset, from.size());
    std::memcpy(&bytes_[offset], from.data(), from.size());
  }

  // These two check and record an access that the thread makes itself.

  void note_read(int thread, int offset, std::size_t bytes) {
    for (Word& word : words(offset, bytes)) {
      check(thread, "reads", offset, word);
      if (precedes(word.read, thread)) word.read = {clock_, thread, thread};
      word.read = {clock_, std::min(word.read.first, thread), std::max(word.read.last, thread)};
    }
  }

  void note_write(int thread, int offset, std::size_t bytes) { claim(thread, offset, bytes, none); }

  /// Opens a set of asynchronous copies that land together, and returns its number.
  int open_transfer() {
    transfers_.push_back({.awaited = std::vector<bool>(threads_)});
    return static_cast<int>(transfers_.size()) - 1;
  }

  /// Nothing is read or written before the transfer is awaited.
  void copy(int thread, int offset, std::span<const std::byte> from, int transfer) {
    claim(thread, offset, from.size(), transfer);
    transfers_[transfer].copies.push_back({offset, from});
  }

  /// Others may read the copies only after a wait of their own, or a barrier.
  void await(int thread, int number) {
    const Unwatched mine;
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
  static constexpr int word_bytes = 4, none = -1;
  using Time = long long;

  /// By one thread, or by several with no barrier between them.
  struct Access {
    Time time = 0;  // of the latest
    int first = 0, last = 0;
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
    return {words_.data() + offset / word_bytes,
            (offset % word_bytes + bytes + word_bytes - 1) / word_bytes};
  }

  int group_of(int thread, int level) const { return thread / narrowest_ >> level; }

  /// Groups are nested, so only the narrowest that holds all of the threads need be asked.
  bool precedes(const Access& access, int thread) const {
    if (access.time < block_since_) return true;
    const int first = std::min(access.first, thread), last = std::max(access.last, thread);
    if (first == last) return true;
    const auto apart = static_cast<unsigned>(group_of(first, 0) ^ group_of(last, 0));
    const int level = static_cast<int>(std::bit_width(apart));
    return level < std::ssize(met_) && access.time < met_[level][group_of(first, level)];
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
                         word.write.first, " wrote, with no barrier between");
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
      word.write = {clock_, thread, thread};
      word.transfer = transfer;
    }
  }

  std::vector<std::byte> bytes_;
  std::vector<Word> words_;
  std::vector<Transfer> transfers_;
  int threads_;
  int narrowest_;                       // a group's width is this times 2^level
  std::vector<std::vector<Time>> met_;  // when each group of each level last met
  Time clock_ = 0, block_since_ = 0;
};

}  // namespace heddle::experimental::simt::emulated
