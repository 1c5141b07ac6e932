// What the blocked routines work with: memory, knobs, threads and gemm. It needs no Kokkos.
#pragma once

#include <algorithm>
#include <complex>
#include <cstddef>
#include <stdexcept>

#include <heddle/batched/detail/knobs.hpp>
#include <heddle/batched/small/entry.hpp>
#include <heddle/blas/detail/blocked.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

using blas::detail::ceil_div;
using blas::detail::Conjugates;
using blas::detail::round_up;

/// Columns are padded to a multiple of this, which is whole packs and at least 4 entries.
template <Scalar S>
inline constexpr int granule = std::max(4, simd::width<RealOf<S>> / parts<S>);

template <Scalar S>
constexpr Index granule_below(Index i) {
  return i / granule<S> * granule<S>;
}

/// Threads that work on one matrix. launch(self, count, call, body) runs call(body, worker) for
/// each worker below count, and waits for them.
struct Crew {
  using Call = void (*)(const void* body, int worker);
  int size = 1;
  const void* self = nullptr;
  void (*launch)(const void* self, int count, Call call, const void* body) = nullptr;
};

/// A routine takes it by value, so that what it allocates is free again when it returns.
template <Real T>
class Work {
 public:
  /// The numbers that each thread of the crew needs for products with no side over `side`.
  static Index packing_size(Index side) {
    return blas::detail::Blocked<T>::usual().workspace(
        {2 * side, 2 * side, 2 * side, {}, {}, {}, {}, {}}, {});
  }

  /// `memory` and `packing` are aligned to cache lines.
  Work(T* memory, Index size, T* packing, Index packing_each, const Knobs& given, Crew threads = {})
      : knobs(given),
        next_(memory),
        end_(memory + size),
        packing_(packing),
        packing_each_(packing_each),
        crew_(threads) {}

  Knobs knobs;

  template <std::destructible U>
  U* take(Index count) {
    T* const first = next_;
    next_ += round_up(count * Index{sizeof(U)}, 64) / Index{sizeof(T)};
    if (next_ > end_) overrun();
    return reinterpret_cast<U*>(first);
  }

  /// Padded to granules of rows, and uninitialised. Its columns do not collide in the cache.
  template <Scalar S>
  Strided<S> matrix(Index m, Index n) {
    Index ld = round_up(m, granule<S>);
    if (ld * sizeof(S) % 512 == 0) ld += 64 / sizeof(S);
    return {take<S>(ld * n), 1, ld};
  }

  template <Scalar S>
  Strided<S> zeros(Index m, Index n) {
    const Strided<S> x = matrix<S>(m, n);
    std::fill_n(reinterpret_cast<T*>(x.data), parts<S> * x.column_stride * n, T(0));
    return x;
  }

  /// Calls f(worker, first, end) with shares of the items, which take about `cycles` in all.
  /// Results must not depend on the shares.
  template <std::invocable<int, Index, Index> F>
  void share(Index items, Index cycles, const F& f) const {
    const int count =
        static_cast<int>(std::clamp<Index>(std::min(items, cycles >> 14), 1, crew_.size));
    const auto body = [&](int worker) {
      f(worker, items * worker / count, items * (worker + 1) / count);
    };
    const Crew::Call call = [](const void* given, int worker) {
      (*static_cast<decltype(&body)>(given))(worker);
    };
    run(count, call, &body);
  }

  /// C = alpha A B + beta C
  template <Scalar S>
  [[gnu::noinline]] void gemm(Index m, Index n, Index k, T alpha, Strided<S> a, Strided<S> b,
                              T beta, Strided<S> c, Conjugates conjugates = {}) const {
    using N = std::conditional_t<ComplexEntry<S>, std::complex<T>, T>;
    const auto as = []<class U>(U, Strided<S> x) {
      return Strided<std::remove_pointer_t<U>>{reinterpret_cast<U>(x.data), x.row_stride,
                                               x.column_stride};
    };
    const auto& blocked = blas::detail::Blocked<N>::usual();
    const N* const input = nullptr;
    const blas::detail::Product<N> whole{
        m,         n, k, alpha, as(input, a), as(input, b), beta, as(static_cast<N*>(nullptr), c),
        conjugates};
    const bool across = 2 * n >= m;
    const Index unit = across ? blocked.tile_columns() : blocked.tile_rows(), side = across ? n : m;
    share(ceil_div(side, unit), m * n * k * parts<S> * parts<S> / 8,
          [&](int worker, Index first, Index end) {
            const Index from = first * unit, size = std::min(side, end * unit) - from;
            const auto p =
                (across ? whole.part(0, from, m, size) : whole.part(from, 0, size, n)).tidied();
            blocked(p, blocked.route_for(p), packing_ + worker * packing_each_);
          });
  }

 private:
  [[gnu::noinline]] void run(int count, Crew::Call call, const void* body) const {
    count == 1 ? call(body, 0) : crew_.launch(crew_.self, count, call, body);
  }

  [[noreturn, gnu::cold]] static void overrun() {
    throw std::logic_error("Heddle has misjudged its workspace; please report the sizes");
  }

  T *next_, *end_, *packing_;
  Index packing_each_;
  Crew crew_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
