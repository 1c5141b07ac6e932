#pragma once

#include <cmath>
#include <cstdint>
#include <source_location>
#include <span>

#include <heddle/backends/emulated/machine.hpp>
#include <heddle/simt/matrix.hpp>

namespace heddle::experimental::simt::emulated {

/// The simt vocabulary, for one emulated thread. What a GPU would leave undefined is an Error.
/// Its members stay out of line, which keeps kernels quick to compile.
class Block {
  using Here = std::source_location;

 public:
  static constexpr Features features{
      .tensor_cores = true, .bulk_copies = true, .matrix_cores = true};
  static constexpr int narrowest_warp = 16;

  template <Word T>
  struct Shared {
    Machine* machine;
    int thread, offset, count;

    [[gnu::noinline]] T load(int at) const {
      T value;
      machine->memory().read(thread, locate(at, 1), std::as_writable_bytes(std::span(&value, 1)));
      return value;
    }
    [[gnu::noinline]] void store(int at, T value) const {
      machine->memory().write(thread, locate(at, 1), std::as_bytes(std::span(&value, 1)));
    }
    T* pointer() const { return reinterpret_cast<T*>(machine->watched_memory() + offset); }

    int locate(int at, int values) const {
      if (at < 0 || at + values > count) {
        fail("reaches value ", at < 0 ? at : at + values - 1, " of a shared array of ", count);
      }
      return offset + at * static_cast<int>(sizeof(T));
    }
  };

  struct CopyBarrier {
    int offset;
  };

  /// `allowed` is what the kernel has declared that it needs.
  Block(Machine& machine, int index, int thread, const Features& allowed)
      : machine_(machine), allowed_(allowed), index_(index), thread_(thread) {}

  std::int64_t index() const { return index_; }
  int thread() const { return thread_; }
  int threads() const { return machine_.threads(); }
  int warp_size() const { return machine_.warp_size(); }
  int warp() const { return thread_ / warp_size(); }
  int lane() const { return thread_ % warp_size(); }

  [[gnu::noinline]] void sync(Here here = Here::current()) const {
    machine_.sync(thread_, {"sync", here});
  }

  void sync_warp(Here here = Here::current()) const { sync_group(warp_size(), here); }

  [[gnu::noinline]] void sync_group(int width, Here here = Here::current()) const {
    machine_.in_group(thread_, width, {"sync_warp", here}, nullptr,
                      [&](auto) { machine_.memory().sync_group(thread_, width); });
  }

  template <Word T>
  T shuffle(T value, int from_lane, Here here = Here::current()) const {
    return exchange(value, from_lane, warp_size(), here);
  }

  template <Word T>
  T shuffle_xor(T value, int mask, Here here = Here::current()) const {
    return shuffle(value, lane() ^ mask, here);
  }

  template <Word T>
  T shuffle_xor_in_group(T value, int mask, int width, Here here = Here::current()) const {
    return exchange(value, (lane() & (width - 1)) ^ mask, width, here);
  }

  bool offers(const Features& wanted) {
    if (machine_.features().lack(wanted)) return false;
    allowed_ = {allowed_.tensor_cores || wanted.tensor_cores,
                allowed_.bulk_copies || wanted.bulk_copies,
                allowed_.matrix_cores || wanted.matrix_cores};
    return true;
  }

  template <Word T>
  void settle(T&) const {}

  template <Word T>
  [[gnu::noinline]] Shared<T> shared(int count) {
    const Shared<T> array{&machine_, thread_, taken_, count};
    taken_ += shared_bytes<T>(count);
    if (const int size = machine_.memory().size(); count < 0 || taken_ > size)
      fail("takes ", taken_, " bytes of shared memory, but the launch has ", size);
    return array;
  }

  template <MatrixInstruction I, std::same_as<typename I::Scalar> T>
  [[gnu::noinline]] void mma(I, T a, T b, T (&c)[I::results], Here here = Here::current()) const {
    require(I::features);
    Operands<T> mine{a, b, c};
    machine_.in_group(thread_, warp_size(), {"mma", here}, &mine, multiply<I>);
  }

  CopyBarrier barrier() { return {shared<std::uint64_t>(1).offset}; }

  [[gnu::noinline]] void init(CopyBarrier barrier, int arrivals) const {
    require({.bulk_copies = true});
    machine_.init(thread_, barrier.offset, arrivals);
  }

  [[gnu::noinline]] void expect(CopyBarrier barrier, int bytes) const {
    machine_.expect(thread_, barrier.offset, bytes);
  }

  template <Word T>
  [[gnu::noinline]] void copy_async(Shared<T> array, int at, const T* from, int count,
                                    CopyBarrier barrier) const {
    machine_.copy(thread_, array.locate(at, count), std::as_bytes(std::span(from, count)),
                  barrier.offset);
  }

  [[gnu::noinline]] void wait(CopyBarrier barrier, int phase, Here here = Here::current()) const {
    machine_.wait(thread_, barrier.offset, phase, {"wait", here});
  }

 private:
  template <Word T>
  [[gnu::noinline]] T exchange(T value, int from, int width, Here here) const {
    if (from < 0 || from >= width) fail("shuffles from lane ", from);
    struct Lane {
      T given, taken;
      int from;
    } mine{value, value, from};
    machine_.in_group(thread_, width, {"shuffle", here}, &mine, [](std::span<void* const> lanes) {
      for (void* each : lanes) {
        Lane& lane = *static_cast<Lane*>(each);
        lane.taken = static_cast<Lane*>(lanes[lane.from])->given;
      }
    });
    return mine.taken;
  }

  template <Word T>
  struct Operands {
    T a, b;
    T* c;
  };

  template <MatrixInstruction I>
  static void multiply(std::span<void* const> lanes) {
    using T = typename I::Scalar;
    if (lanes.size() != I::lanes) fail("runs an instruction for warps of ", I::lanes);
    const auto operands = [&](int lane) { return *static_cast<const Operands<T>*>(lanes[lane]); };
    T a[I::products][I::m][I::k]{}, b[I::products][I::k][I::n]{};
    for (int lane = 0; lane < I::lanes; ++lane) {
      const Entry in_a = I::a(lane), in_b = I::b(lane);
      a[in_a.product][in_a.row][in_a.column] = operands(lane).a;
      b[in_b.product][in_b.row][in_b.column] = operands(lane).b;
    }
    for (int lane = 0; lane < I::lanes; ++lane) {
      for (int n = 0; n < I::results; ++n) {
        const auto [row, column, product] = I::c(lane, n);
        T& sum = operands(lane).c[n];
        for (int k = 0; k < I::k; ++k)
          sum = std::fma(a[product][row][k], b[product][k][column], sum);
      }
    }
  }

  void require(const Features& used) const {
    if (const char* lack = allowed_.lack(used))
      fail("uses ", lack, ", which `features` leaves out");
  }

  Machine& machine_;
  Features allowed_;
  int index_, thread_;
  int taken_ = 0;
};

}  // namespace heddle::experimental::simt::emulated
