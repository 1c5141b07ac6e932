// The one way that work is split among a CPU's threads. It needs no Kokkos; `threads_of` in
// kokkos.hpp makes the team of an execution space.
#pragma once

#include <algorithm>
#include <concepts>

#include <heddle/core/integers.hpp>

namespace heddle::detail {

/// By default it is the calling thread alone.
struct ThreadTeam {
  using Call = void (*)(const void* body, int worker);

  int size = 1;
  const void* pool = nullptr;
  /// Runs call(body, worker) for each worker below `count`, and waits for them.
  void (*launch)(const void* pool, int count, Call call, const void* body) = nullptr;

  /// Calls f(worker, first, end) on up to `most` threads, with even shares of the items that start
  /// at multiples of `grain`. It returns when they are done.
  template <std::invocable<int, std::int64_t, std::int64_t> F>
  void share(std::int64_t most, std::int64_t items, const F& f, std::int64_t grain = 1) const {
    if (items <= 0) return;
    const std::int64_t grains = ceil_div(items, grain);
    const int count = static_cast<int>(std::clamp<std::int64_t>(std::min(most, grains), 1, size));
    const auto body = [&](int worker) {
      const std::int64_t first = worker == 0 ? 0 : grains * worker / count * grain;
      f(worker, first, worker + 1 == count ? items : grains * (worker + 1) / count * grain);
    };
    const Call call = [](const void* given, int worker) {
      (*static_cast<decltype(&body)>(given))(worker);
    };
    run(count, call, &body);
  }

 private:
  /// Out of line, so that each body is compiled once.
  [[gnu::noinline]] void run(int count, Call call, const void* body) const {
    count == 1 ? call(body, 0) : launch(pool, count, call, body);
  }
};

}  // namespace heddle::detail
