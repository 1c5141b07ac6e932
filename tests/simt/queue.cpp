// The emulator does its work only when something waits for it, so a missing fence shows.
#include <functional>

#include "support/errors.hpp"
#include "support/gpu.hpp"

namespace {

struct Double {
  static constexpr int max_threads = 1;
  int* value;

  void operator()(simt::emulated::Block&) const {
    if (*value < 0) heddle::detail::fail("meets a negative value");
    *value *= 2;
  }
};

void double_on(const Gpu& gpu, int* value) { simt::Launcher<Gpu, Double>(gpu, {1})(1, {value}); }

/// Stands for Kokkos 3's Cuda, which has streams and no ==.
struct Streamed : Kokkos::DefaultHostExecutionSpace {
  static constexpr bool acts_as_device = true;
  int* stream = nullptr;

  int* cuda_stream() const { return stream; }
  friend bool operator==(const Streamed&, const Streamed&) = delete;
};

}  // namespace

TEST_CASE("kernels, loops and copies wait for a fence, and keep their order") {
  const Gpu gpu;
  const GpuArray<int> x("x", 1);
  heddle::detail::copy_on(gpu, x, 3);
  double_on(gpu, x.data());
  heddle::detail::launch("add", gpu, 1, [at = x.data()](std::int64_t) { *at += 1; });
  double_on(gpu, x.data());
  CHECK(x(0) == 0);
  another_instance().fence();
  CHECK(x(0) == 0);
  gpu.fence();
  CHECK(x(0) == 14);
}

TEST_CASE("what waits for a device in Kokkos waits for the emulator") {
  const GpuArray<int> x("x", 1), y("y", 1);
  GpuArray<int> passing;
  const auto one = heddle::detail::range(Gpu{}, 1);
  int sum = 0;
  const std::function<void()> waits[] = {
      [] { Kokkos::fence(); }, [&] { Kokkos::deep_copy(y, x); },
      [&] { Kokkos::parallel_for(one, [](std::int64_t) {}); },
      [&] { Kokkos::parallel_reduce(one, [](std::int64_t, int&) {}, sum); }, [&] { passing = {}; }};
  for (const auto& wait : waits) {
    passing = GpuArray<int>("passing", 1);
    x(0) = 1;
    double_on(another_instance(), x.data());
    CHECK(x(0) == 1);
    wait();
    CHECK(x(0) == 2);
  }
}

TEST_CASE("a kernel's fault is thrown once, by the next call that can") {
  const Gpu gpu;
  const GpuArray<int> x("x", 1), y("y", 1);
  const std::function<void()> calls[] = {[&] { gpu.fence(); }, [] { Kokkos::fence(); },
                                         [&] { Kokkos::deep_copy(y, x); },
                                         [&] { double_on(gpu, y.data()); }};
  x(0) = -1;
  for (const auto& call : calls) {
    {
      const GpuArray<int> passing("passing", 1);  // its end runs the kernel, and cannot throw
      double_on(gpu, x.data());
    }
    CHECK_ERROR(call(), "thread 0 meets a negative value");
    CHECK_NOTHROW(gpu.fence());
  }
}

TEST_CASE("instances that cannot be compared are told apart by their streams") {
  int other = 0;
  CHECK_NOTHROW(heddle::detail::check_same_queue(Streamed{}, Streamed{}, "gs"));
  CHECK_ERROR(heddle::detail::check_same_queue(Streamed{}, Streamed{{}, &other}, "gs"),
              "gs must have been built on the same instance");
}
