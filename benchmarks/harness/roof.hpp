// The memory roof: the fastest loop over some arrays that does next to no arithmetic.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <heddle/core.hpp>
#include <heddle/simd.hpp>

#include "harness/contest.hpp"

namespace bench {

/// Every output gets the sum of the inputs. Outputs are aligned to cache lines.
template <heddle::Real T, std::size_t Inputs, std::size_t Outputs>
struct Streams {
  std::array<const T*, Inputs> in;
  std::array<T*, Outputs> out;
  std::int64_t size;

  static constexpr int line = 64 / sizeof(T);

  T expected(std::int64_t p) const {
    T sum = in[0][p];
    for (std::size_t n = 1; n < Inputs; ++n) sum += in[n][p];
    return sum;
  }

  template <bool NonTemporal, int LinesAhead>
  void run(std::int64_t first, std::int64_t end) const {
    using V = heddle::simd::Pack<T>;
    const auto [from, to, count] = *this;
    std::int64_t p = first;
    for (; p + line <= end; p += line) {
      if constexpr (LinesAhead > 0) {
        const std::int64_t ahead = std::min(p + LinesAhead * line, count);
        HEDDLE_UNROLL
        for (std::size_t n = 0; n < Inputs; ++n) heddle::simd::prefetch(from[n] + ahead);
      }
      HEDDLE_UNROLL
      for (int at = 0; at < line; at += V::size) {
        V sum = V::load(from[0] + p + at);
        HEDDLE_UNROLL
        for (std::size_t n = 1; n < Inputs; ++n) sum += V::load(from[n] + p + at);
        HEDDLE_UNROLL
        for (std::size_t n = 0; n < Outputs; ++n) {
          NonTemporal ? sum.stream(to[n] + p + at) : sum.store(to[n] + p + at);
        }
      }
    }
    for (; p < end; ++p) {
      for (T* array : to) array[p] = expected(p);
    }
    heddle::simd::stream_fence();
  }
};

/// The same on a GPU: a thread takes 16 bytes of each array, or one value, at `Steps` places.
template <heddle::Real T, std::size_t Inputs, std::size_t Outputs, int Width, int Steps>
struct GpuStreams {
  struct alignas(Width * sizeof(T)) Values {
    T at[Width];
  };

  const T* in[Inputs];
  T* out[Outputs];
  std::int64_t count;  // of Values
  std::int64_t threads = (count + Steps - 1) / Steps;

  explicit GpuStreams(const Streams<T, Inputs, Outputs>& streams) : count(streams.size / Width) {
    std::ranges::copy(streams.in, in);
    std::ranges::copy(streams.out, out);
  }

  KOKKOS_FUNCTION void operator()(std::int64_t thread) const {
    Values sum[Steps] = {};
    HEDDLE_DEVICE_UNROLL
    for (std::size_t m = 0; m < Steps * Inputs; ++m) {
      const std::int64_t p = thread + static_cast<int>(m / Inputs) * threads;
      const Values values = reinterpret_cast<const Values*>(in[m % Inputs])[p < count ? p : thread];
      for (int n = 0; n < Width; ++n) sum[m / Inputs].at[n] += values.at[n];
    }
    HEDDLE_DEVICE_UNROLL
    for (std::size_t m = 0; m < Steps * Outputs; ++m) {
      const std::int64_t p = thread + static_cast<int>(m / Outputs) * threads;
      if (p < count) reinterpret_cast<Values*>(out[m % Outputs])[p] = sum[m / Outputs];
    }
  }
};

/// `owner` keeps the arrays alive.
template <heddle::ExecutionSpace Space, heddle::Real T, std::size_t Inputs, std::size_t Outputs>
Runner roof_runner(const std::string& name, const Streams<T, Inputs, Outputs>& streams,
                   const std::shared_ptr<const void>& owner, const std::function<void()>& launch) {
  const auto run = [launch, owner] {
    launch();
    Space().fence();
  };
  const auto check = [streams, run] {
    const auto view = [&](const T* array) {
      return heddle::detail::Array<Space, T>(const_cast<T*>(array), streams.size);
    };
    std::vector<T> expected(streams.size);
    for (const T* array : streams.in) {
      const auto values = heddle::detail::download(Space(), view(array));
      for (std::int64_t p = 0; p < streams.size; ++p) expected[p] += values(p);
    }
    for (T* array : streams.out) Kokkos::deep_copy(view(array), T(-7));
    run();
    const auto found = heddle::detail::download(Space(), view(streams.out.back()));
    for (std::int64_t p = 0; p < streams.size; ++p) {
      if (found(p) != expected[p]) heddle::detail::fail("at point ", p);
    }
  };
  return {name, run, check};
}

/// Vectorised, with plain and with non-temporal stores, with and without software prefetch.
template <bool NonTemporal, int LinesAhead, heddle::ExecutionSpace Space, heddle::Real T,
          std::size_t Inputs, std::size_t Outputs>
Runner cpu_roof(const Streams<T, Inputs, Outputs>& streams,
                const std::shared_ptr<const void>& owner) {
  const auto name = heddle::detail::concat(NonTemporal ? "non-temporal" : "plain", " stores",
                                           LinesAhead > 0 ? ", prefetch" : "");
  return roof_runner<Space>(name, streams, owner, [streams] {
    const Space space;
    const std::int64_t threads = space.concurrency();
    const std::int64_t share = (streams.size / threads / streams.line + 1) * streams.line;
    heddle::detail::launch("roof", space, threads, [=](std::int64_t t) {
      streams.template run<NonTemporal, LinesAhead>(t * share,
                                                    std::min(streams.size, (t + 1) * share));
    });
  });
}

template <int Width, int Steps, heddle::ExecutionSpace Space, heddle::Real T, std::size_t Inputs,
          std::size_t Outputs>
Runner gpu_roof(const Streams<T, Inputs, Outputs>& streams,
                const std::shared_ptr<const void>& owner) {
  const GpuStreams<T, Inputs, Outputs, Width, Steps> body(streams);
  return roof_runner<Space>(
      heddle::detail::concat(Steps, " x ", Width * sizeof(T), " bytes"), streams, owner,
      [body] { heddle::detail::launch("roof", Space(), body.threads, body); });
}

template <heddle::ExecutionSpace Space, heddle::Real T, std::size_t Inputs, std::size_t Outputs>
Peer roof(const Streams<T, Inputs, Outputs>& streams, const std::shared_ptr<const void>& owner) {
  if constexpr (heddle::detail::on_host<Space>) {
    return {"roof",
            {cpu_roof<false, 0, Space>(streams, owner), cpu_roof<false, 8, Space>(streams, owner),
             cpu_roof<true, 0, Space>(streams, owner), cpu_roof<true, 8, Space>(streams, owner)}};
  } else {
    constexpr int wide = 16 / sizeof(T);
    return {"roof",
            {gpu_roof<1, 1, Space>(streams, owner), gpu_roof<wide, 1, Space>(streams, owner),
             gpu_roof<wide, 2, Space>(streams, owner), gpu_roof<wide, 4, Space>(streams, owner)}};
  }
}

}  // namespace bench
