// Products through views of any layout, against the definition.
#pragma once

#include <catch2/catch_test_macros.hpp>
#include <random>

#include <heddle/blas.hpp>

#include "blas/checks.hpp"

using heddle::Op;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class S, class Space>
using StridedBatch = Kokkos::View<S***, Kokkos::LayoutStride, heddle::detail::DeviceOf<Space>>;

/// A batch with its own memory. Its numbers are small and whole, so that products are exact.
template <class S, class Space>
struct Stored {
  using N = blas::detail::EntryFor<S>;
  using T = blas::detail::RealOf<N>;
  static constexpr int layouts = 5;

  /// Dense by columns, dense by rows, the batch's index fastest, padded, and with no unit stride.
  Stored(const Space& space, int layout, blas::Index count, blas::Index m, blas::Index n,
         std::mt19937& random, bool nan = false) {
    const blas::Index all[layouts][3] = {{m * n, 1, m},
                                         {m * n, n, 1},
                                         {1, count, count * m},
                                         {(m + 3) * n + 1, 1, m + 3},
                                         {2 * m * n, 2 * n, 2}};
    std::ranges::copy(all[layout], stride);
    values.resize(blas::detail::parts<N> * (count * (2 * m + 3) * n + count));
    for (T& value : values) value = nan ? NAN : static_cast<T>(random() % 7) - 3;
    memory = heddle::detail::upload<T>(space, "stored", values);
    view =
        StridedBatch<S, Space>(reinterpret_cast<S*>(memory.data()),
                               Kokkos::LayoutStride(count, stride[0], m, stride[1], n, stride[2]));
  }

  blas::Strided<N> on_host(blas::Index matrix) {
    return {reinterpret_cast<N*>(values.data()) + matrix * stride[0], stride[1], stride[2]};
  }

  blas::Index stride[3];
  std::vector<T> values;
  heddle::detail::Array<Space, T> memory;
  StridedBatch<S, Space> view;
};

/// Calls multiply(a, b, c, options) with random layouts and options. The first two trials are
/// dense, unless all are `interleaved`. A and B hold In.
template <class S, class In = S, class Space, class Multiply>
void check_gemm_on(const Space& space, const blas::Extents& e, int trials, const Multiply& multiply,
                   bool interleaved = false) {
  using N = blas::detail::EntryFor<S>;
  using T = blas::detail::RealOf<N>;
  std::mt19937 random(static_cast<unsigned>(e.m + 100 * e.n + 10000 * e.k));
  for (int trial = 0; trial < trials; ++trial) {
    const auto pick = [&](int limit, int dense) {
      return trial < 2 ? dense : static_cast<int>(random() % limit);
    };
    const auto scalar = [&](int real) {
      S value(static_cast<T>(real));
      if constexpr (heddle::Complex<S>)
        value.imag() = static_cast<T>(real == 0 ? 0 : pick(3, 1) - 1);
      return value;
    };
    const heddle::GemmOptions<S> options{scalar(pick(4, 2) - 1), scalar(pick(3, trial)),
                                         Op(pick(4, 0)), Op(pick(4, 0))};
    const auto layout = [&] { return interleaved ? 2 : pick(5, trial); };
    const int layouts[] = {layout(), layout(), layout()};
    CAPTURE(e.m, e.n, e.k, e.batch, trial, layouts, options.op_a, options.op_b);
    const bool turn_a = blas::detail::transposes(options.op_a);
    const bool turn_b = blas::detail::transposes(options.op_b), unread = options.alpha == S(0);
    Stored<In, Space> a(space, layouts[0], e.batch, turn_a ? e.k : e.m, turn_a ? e.m : e.k, random,
                        unread);
    Stored<In, Space> b(space, layouts[1], e.batch, turn_b ? e.n : e.k, turn_b ? e.k : e.n, random,
                        unread);
    Stored<S, Space> c(space, layouts[2], e.batch, e.m, e.n, random, options.beta == S(0));
    multiply(a.view, b.view, c.view, options);

    const auto read = [](const std::vector<T>& all, const blas::Index* stride, blas::Index n,
                         bool turn) {
      const blas::Strided<const N> x{reinterpret_cast<const N*>(all.data()) + n * stride[0],
                                     stride[1], stride[2]};
      return turn ? x.transposed() : x;
    };
    const std::vector<T> in_a(a.values.begin(), a.values.end()),
        in_b(b.values.begin(), b.values.end());
    for (blas::Index n = 0; n < e.batch; ++n) {
      multiply_plainly<N>(
          {e.m,
           e.n,
           unread ? 0 : e.k,
           blas::detail::to_entry(options.alpha),
           read(in_a, a.stride, n, turn_a),
           read(in_b, b.stride, n, turn_b),
           blas::detail::to_entry(options.beta),
           c.on_host(n),
           {blas::detail::conjugates(options.op_a), blas::detail::conjugates(options.op_b)}});
    }
    const auto found = heddle::detail::download(space, c.memory);
    ukr::Tally tally;
    tally.compare(std::span(found.data(), found.size()), c.values, "", {});
    REQUIRE(tally.right == 1);
  }
}

template <class Plan, class S, class Space>
void check_plan(const Space& space, const blas::Extents& extents, int trials) {
  check_gemm_on<S>(space, extents, trials, Plan(space, extents, {.search = false}));
}
