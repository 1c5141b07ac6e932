// The emulator must find each planted fault, in every order of threads, and must not hang.
#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "support/errors.hpp"
#include "support/gpu.hpp"

namespace {

using Block = simt::emulated::Block;
using Order = simt::emulated::Order;

struct Planted {
  static constexpr int max_threads = 128;
  static constexpr simt::Features features{.tensor_cores = true, .bulk_copies = true};
  const std::function<void(Block&)>* body;

  void operator()(Block& block) const { (*body)(block); }
};

/// Runs bodies in blocks of 128 threads with 2 kB of shared memory.
struct Bench {
  Gpu gpu;

  void operator()(const std::function<void(Block&)>& body, int threads = 128) const {
    simt::Launcher<Gpu, Planted>(gpu, {threads, 2048})(2, {&body});
    gpu.fence();
  }
};

Bench each_bench() {
  simt::Device device = simt::emulated::sm_90();
  device.warp_size = GENERATE(32, 64);
  return {Gpu(device, GENERATE(Order::forward, Order::backward, Order::shuffled))};
}

alignas(16) constexpr double source[130] = {1, 2};

/// A barrier and an array, into which thread 0 has started a copy.
struct Copying {
  Block::CopyBarrier barrier;
  Block::Shared<double> array;

  explicit Copying(Block& block, int announced = 128, const double* from = source)
      : barrier(block.barrier()), array(block.shared<double>(128)) {
    if (block.thread() == 0) block.init(barrier, 1);
    block.sync();
    if (block.thread() != 0) return;
    block.expect(barrier, 8 * announced);
    block.copy_async(array, 0, from, 128, barrier);
  }
};

}  // namespace

TEST_CASE("a missing barrier is found") {
  const Bench run = each_bench();
  // Barrier `missing` is left out, or is only a warp's, as its readers are `apart` threads away.
  const auto rotate = [](int missing, int apart, bool warp_instead) {
    return [=](Block& block) {
      const auto array = block.shared<double>(128);
      const auto sync = [&](int n) {
        if (n != missing) block.sync();
        if (n == missing && warp_instead) block.sync_warp();
      };
      array.store(block.thread(), 1);
      sync(0);
      array.load(block.thread() ^ apart);
      sync(1);
      array.store(block.thread(), 2);
    };
  };
  CHECK_NOTHROW(run(rotate(-1, 64, false)));
  for (const int missing : {0, 1}) {
    CHECK_ERROR(run(rotate(missing, 1, false)), "with no barrier between");
    CHECK_NOTHROW(run(rotate(missing, 1, true)));
    CHECK_ERROR(run(rotate(missing, 64, true)), "with no barrier between");
  }
  CHECK_ERROR(run([](Block& block) { block.shared<float>(1).store(0, 1); }), "no barrier between");

  // The last reader is the writer itself, and a shuffle orders no memory.
  CHECK_ERROR(run([](Block& block) {
                const auto array = block.shared<int>(128);
                array.load(block.warp());
                block.shuffle(1, 0);
                if (block.lane() == 0) array.store(block.warp(), array.load(block.warp()));
              }),
              "which another read");
}

TEST_CASE("a group's barrier orders its own lanes, and no others") {
  const Bench run = each_bench();
  const auto pass = [](int width, int apart) {
    return [=](Block& block) {
      const auto array = block.shared<int>(128);
      array.store(block.thread(), 1);
      block.sync_group(width);
      array.load(block.thread() ^ apart);
      array.load(block.thread() ^ 1);
      block.sync_group(width);
      array.store(block.thread(), 2);
    };
  };
  for (const int width : {2, 8, 32}) {
    CHECK_NOTHROW(run(pass(width, width / 2)));
    CHECK_ERROR(run(pass(width, width)), "with no barrier between");
  }
}

TEST_CASE("a race through a pointer is found") {
#ifndef HEDDLE_TEST_RACECHECK
  SKIP("heddle::racecheck cannot be had beside a sanitizer");
#endif
  const Bench run = each_bench();
  // Thread 70 writes a pair, of which thread 3 reads a half and then writes the other.
  struct Pair {
    float first, second;
  };
  const auto share = [](int missing) {
    return [=](Block& block) {
      const auto array = block.shared<float>(8);
      auto* const pairs = reinterpret_cast<Pair*>(array.pointer());
      if (block.thread() == 70) pairs[1] = {1, static_cast<float>(block.lane())};
      if (missing != 0) block.sync();
      if (block.thread() == 3) pairs[0].first = pairs[1].second;
      if (missing != 1) block.sync();
      if (block.thread() == 70) pairs[1].second += 1;
      if (missing != 2) block.sync();
      if (block.thread() == 4) array.store(3, 0);
    };
  };
  CHECK_NOTHROW(run(share(-1)));
  for (const int missing : {0, 1, 2}) CHECK_ERROR(run(share(missing)), "of shared memory, which");
  CHECK_ERROR(run([](Block& block) { *block.shared<double>(1).pointer() = 1; }),
              "with no barrier between");
  CHECK_ERROR(run([](Block& block) {
                const Copying copy(block);
                block.sync();
                if (copy.array.pointer()[1] == 2) block.sync_warp();
                block.wait(copy.barrier, 0);
              }),
              "before the wait for its copy");
}

TEST_CASE("a read before the copy's wait is found") {
  const Bench run = each_bench();
  CHECK_NOTHROW(run([](Block& block) {
    const Copying copy(block);
    if (block.thread() == 77) block.wait(copy.barrier, 0);
    block.sync();
    if (copy.array.load(1) != 2) heddle::detail::fail("has read the wrong value");
  }));
  CHECK_ERROR(run([](Block& block) {
                const Copying copy(block);
                block.sync();
                copy.array.load(block.thread());
                block.wait(copy.barrier, 0);
              }),
              "before the wait for its copy");
  CHECK_ERROR(run([](Block& block) {
                const Copying copy(block);
                block.sync();
                if (block.thread() != 77) block.wait(copy.barrier, 0);
                copy.array.load(0);
              }),
              "thread 77 reads byte 16 of shared memory before the wait");
}

TEST_CASE("a copy that breaks the hardware's rules is found") {
  const Bench run = each_bench();
  const auto copy_and_wait = [](int announced, const double* from, int phase) {
    return [=](Block& block) { block.wait(Copying(block, announced, from).barrier, phase); };
  };
  CHECK_ERROR(run(copy_and_wait(128, source + 1, 0)), "not multiples of 16 bytes");
  CHECK_ERROR(run(copy_and_wait(126, source, 0)), "more bytes than its barrier expects");
  CHECK_ERROR(run(copy_and_wait(130, source, 0)), "waits for ever in wait at");
  CHECK_ERROR(run(copy_and_wait(128, source, 1)), "waits for phase 1");
  CHECK_ERROR(run([](Block& block) { const Copying copy(block); }), "no thread has waited for");
  CHECK_ERROR(run([](Block& block) { block.expect(Copying(block).barrier, 0); }), "too many");
  CHECK_ERROR(run([](Block& block) { block.wait(block.barrier(), 0); }), "before its init");

  // Thread 0 completes a second phase before the others have seen the first.
  const auto lapped = [](Block& block) {
    const Copying copy(block);
    if (block.thread() == 0) {
      block.wait(copy.barrier, 0);
      block.expect(copy.barrier, 0);
    }
    block.sync();
    if (block.thread() != 0) block.wait(copy.barrier, 0);
  };
  CHECK_ERROR(run(lapped), "after the next one is complete");

  const auto over_a_store = [](Block& block) {
    Block again = block;
    if (block.thread() == 9) again.shared<double>(130).store(5, 1);
    const Copying copy(block);
  };
  CHECK_ERROR(run(over_a_store), "copies over byte");
}

TEST_CASE("a shared-memory overrun is found, even into the next array") {
  const Bench run = each_bench();
  const auto shifted = [](int by) {
    return [=](Block& block) {
      const auto array = block.shared<float>(128);
      block.shared<float>(128);
      array.store(block.thread() + by, 1);
    };
  };
  CHECK_ERROR(run(shifted(1)), "thread 127 reaches value 128 of a shared array of 128");
  CHECK_ERROR(run(shifted(-1)), "thread 0 reaches value -1");
  CHECK_ERROR(run([](Block& block) { block.shared<double>(257); }), "but the launch has 2048");
}

TEST_CASE("a barrier that only some threads reach is found") {
  const Bench run = each_bench();
  CHECK_ERROR(run([](Block& block) {
                if (block.thread() < 100) block.sync();
              }),
              "28 of 128 threads have returned");
  const auto two_barriers = [](Block& block) {
    if (block.warp() == 0) block.sync();
    if (block.warp() != 0) block.sync();
  };
  CHECK_ERROR(run(two_barriers), "waits in sync at");
  CHECK_ERROR(run([](Block& block) {
                if (block.lane() > 0) block.shuffle(1, 0);
                block.sync();
              }),
              "waits for ever");
  CHECK_ERROR(run([](Block& block) { block.shuffle(1, 0); }, 100), "in a partial warp");
  CHECK_ERROR(run([](Block& block) {
                if (block.lane() != 5) block.sync_group(4);
              }),
              "waits for ever");
  CHECK_ERROR(run([](Block& block) { block.sync_group(12); }), "in a group of 12 lanes");
}

TEST_CASE("an instruction that a kernel has not declared, or for another width, is found") {
  const auto multiply = []<class I>(I instruction) {
    return [=](Block& block) {
      double sum[I::results] = {};
      block.mma(instruction, 1.0, 1.0, sum);
    };
  };
  simt::Device wide = simt::emulated::sm_90();
  wide.warp_size = 64;
  CHECK_ERROR(Bench{Gpu(wide)}(multiply(simt::cuda::Dmma8x8x4{})), "for warps of 32");
  CHECK_ERROR(Bench{Gpu(wide)}(multiply(simt::hip::Mfma4x4x4{})), "uses matrix cores");
}

TEST_CASE("shared memory starts as NaN in every block") {
  int numbers = 0;
  each_bench()([&](Block& block) {
    const auto narrow = block.shared<float>(128);
    const auto wide = block.shared<double>(128);
    numbers += !std::isnan(narrow.load(block.thread())) + !std::isnan(wide.load(block.thread()));
    wide.store(block.thread(), 1);
  });
  CHECK(numbers == 0);
}

TEST_CASE("by default the order of threads changes from block to block") {
  std::vector<std::vector<int>> turns(3);
  const std::function body = [&](Block& block) { turns[block.index()].push_back(block.thread()); };
  simt::Launcher<Gpu, Planted>(Gpu{}, {128})(3, {&body});
  Gpu{}.fence();
  CHECK(std::ranges::is_sorted(turns[0]));
  CHECK(std::ranges::is_sorted(turns[1], std::greater{}));
  CHECK((turns[2] != turns[0] && turns[2] != turns[1]));
  CHECK(std::ranges::is_permutation(turns[2], turns[0]));
}
