#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include <heddle/simd/scalar.hpp>

namespace heddle::sem::detail {

/// Spreads software prefetches evenly through a kernel's arithmetic. Each step of a stage requests
/// the next few cache lines of a list that takes the streams in turn.
///
/// Taking them in turn matters. A run of lines from one stream overtakes the hardware prefetcher,
/// and the arithmetic's own loads then queue behind full-latency misses. It also matters that a
/// step's count is fixed at compile time: metering it with branches costs a third of the kernel.
class Lookahead {
 public:
  static constexpr int line = 64;
  static constexpr int max_slots = 48;

  static constexpr int lines(std::size_t bytes) {
    return static_cast<int>((bytes + line - 1) / line);
  }

  /// Fills a list, which must hold max_slots more entries than any one stage requests. One turn
  /// has `slots` entries: the lines that the stages request while they get through one line of
  /// each field. Spare slots repeat a stream. An address outside its array is harmless.
  void aim(std::span<std::uintptr_t> list, std::span<const std::uintptr_t> streams,
           unsigned slots) {
    for (std::size_t n = 0; n < slots; ++n)
      list[n] = streams[n < streams.size() ? n : n % streams.size()];
    for (std::size_t n = slots; n < list.size(); ++n) list[n] = list[n - slots] + line;
    list_ = list.data();
    slots_ = slots;
    inverse_slots_ = (std::uint64_t{1} << 32) / slots + 1;
  }

  /// Goes to the start of a turn, this many bytes into every stream.
  void seek(std::int64_t bytes) {
    slot_ = 0;
    offset_ = bytes;
  }

  bool in_sweeps = false;  ///< whether the sweeps take part

  /// The position, kept in registers while a stage runs. An inactive one does nothing.
  class Cursor {
   public:
    HEDDLE_LAMBDA_INLINE Cursor(Lookahead& owner, bool active)
        : owner_(owner),
          next_(active ? owner.list_ + owner.slot_ : nullptr),
          offset_(owner.offset_) {}
    Cursor(const Cursor&) = delete;
    Cursor& operator=(const Cursor&) = delete;
    HEDDLE_LAMBDA_INLINE ~Cursor() {
      if (!next_) return;
      const auto position = static_cast<std::uint64_t>(next_ - owner_.list_);
      const std::uint64_t turns = position * owner_.inverse_slots_ >> 32;
      owner_.offset_ = offset_ + turns * line;
      owner_.slot_ = position - turns * owner_.slots_;
    }

    template <int Count>
    HEDDLE_LAMBDA_INLINE void step() {
      if (!next_) return;
      HEDDLE_UNROLL
      for (int n = 0; n < Count; ++n) {
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        simd::prefetch(reinterpret_cast<const void*>(next_[n] + offset_));
      }
      next_ += Count;
    }

   private:
    Lookahead& owner_;
    const std::uintptr_t* next_;
    std::uintptr_t offset_;
  };

 private:
  const std::uintptr_t* list_ = nullptr;
  std::uintptr_t offset_ = 0;
  std::uint64_t slot_ = 0;
  std::uint64_t slots_ = 1;
  std::uint64_t inverse_slots_ = 0;  // in fixed point, to save each stage a division
};

}  // namespace heddle::sem::detail
