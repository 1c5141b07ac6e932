// One thread's product: the loops over cache blocks and tiles, around a microkernel (Goto and van
// de Geijn, 2008).
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>

#include <heddle/blas/cpu/blocking.hpp>
#include <heddle/blas/cpu/in_place.hpp>
#include <heddle/blas/cpu/merge.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/blas/microkernel.hpp>

namespace heddle::blas::detail {

/// Which operands are packed. Every route gives the same bits.
struct Route {
  bool pack_a = true;
  bool pack_b = true;
};

/// Uninitialised numbers from the start of a cache line. Copies share them.
template <Real T>
class Workspace {
 public:
  explicit Workspace(Index size)
      : owner_(size > 0 ? std::make_shared_for_overwrite<T[]>(size + 64 / sizeof(T)) : nullptr) {}

  T* data() const {
    const auto past_line = reinterpret_cast<std::uintptr_t>(owner_.get()) % 64;
    const std::size_t skipped = (64 - past_line) % 64 / sizeof(T);
    return owner_.get() + skipped;
  }

 private:
  std::shared_ptr<T[]> owner_;
};

template <Scalar S>
void scale(Index m, Index n, S beta, Strided<S> c) {
  for (Index j = 0; j < n && beta != S(1); ++j) {
    for (Index i = 0; i < m; ++i) {
      auto* const at = reinterpret_cast<RealOf<S>*>(&c(i, j));
      if constexpr (Real<S>) {
        *at = beta == 0 ? 0 : beta * *at;
      } else {
        const S value = beta == S(0) ? S(0) : beta * S(at[0], at[1]);
        at[0] = value.re;
        at[1] = value.im;
      }
    }
  }
}

/// A complex product is a real one of twice the rows and twice the columns; see `merge`. Its
/// microkernel needs an even count of scalars.
template <Scalar S, Available Isa = isa::Native>
class Blocked {
 public:
  using T = RealOf<S>;

  Blocked(const AnyMicrokernel<T>& kernel, const Blocking& blocking)
      : tile_(kernel.tile), packm_(kernel.packm), blocking_(blocking), outer_(tile_.outer) {}

  /// Blocked for this machine; see `blocking_for`.
  explicit Blocked(const AnyMicrokernel<T>& kernel, int depth = 100, int height = 100)
      : Blocked(kernel, blocking_for(machine_caches(), kernel.tile.length, kernel.tile.count,
                                     sizeof(T), depth, height)) {}

  static const Blocked& usual() {
    static const Blocked blocked(Microkernel<Isa, T>::any());
    return blocked;
  }

  bool always_packs = false;

  const Blocking& blocking() const { return blocking_; }
  int tile_rows() const { return tile_.length / parts<S>; }
  int tile_columns() const { return tile_.count / parts<S>; }

  /// Packing pays only for an operand that is used often, and is not in the caches anyway.
  Route route_for(const Product<S>& p) const {
    const Index kc = std::min(p.k, blocking_.kc);
    const bool small = p.m * kc * Index{sizeof(S)} <= 64 << 10;
    if (always_packs || (outer_ && !small)) return {};
    // A strip of A and the whole of B may share the first cache.
    const bool narrow = Real<S> && kc <= 128 && p.n <= 6 * tile_columns();
    // An A without gaps may be larger, while it is used too seldom to repay its packing.
    const bool compact = Real<S> && p.n <= 256 &&
                         std::max(p.m, p.a.column_stride) * kc * Index{sizeof(S)} <= 128 << 10;
    const bool stays = small || narrow || compact || p.n <= 2 * tile_columns();
    return {.pack_a = p.a.row_stride != 1 || !stays,
            .pack_b = !narrow && p.m > (p.b.row_stride == 1 ? 10 : 2) * tile_rows()};
  }

  /// The numbers of workspace that a product needs, and any part of it.
  template <Scalar In>
  Index workspace(const Product<S, In>& p, Route route) const {
    return (route.pack_a ? a_size(p) : 0) + (route.pack_b ? b_size(p) : 0);
  }

  /// `p` is oriented, and `work` is aligned to a cache line. Narrower operands must both be packed.
  template <Scalar In>
  void operator()(const Product<S, In>& p, Route route, T* work) const {
    if (p.m == 0 || p.n == 0) return;
    if (p.only_scales()) return scale(p.m, p.n, p.beta, p.c);
    if (!route.pack_a && !route.pack_b && p.k <= blocking_.kc) {
      return multiply(p, nullptr, nullptr, false);
    }
    // A shallow block of A may be as much taller, and C is then written in longer runs.
    const Index tiles = blocking_.mc / tile_.length * std::max<Index>(1, blocking_.kc / p.k);
    const Index mc = even_block(p.m, tiles * tile_rows(), tile_rows());
    const Index nc = even_block(p.n, blocking_.nc / tile_.count * tile_columns(), tile_columns());
    const Index kc = even_block(p.k, blocking_.kc);
    T* const b_work = work + (route.pack_a ? a_size(p) : 0);
    for (Index j = 0; j < p.n; j += nc) {
      for (Index l = 0; l < p.k; l += kc) {
        for (Index i = 0; i < p.m; i += mc) {
          const Product<S, In> block = p.part(i, j, std::min(mc, p.m - i), std::min(nc, p.n - j))
                                           .layer(l, std::min(kc, p.k - l));
          if (route.pack_a) pack(block.m, block.a, {work, tile_.length, block.k});
          multiply(block, route.pack_a ? work : nullptr, route.pack_b ? b_work : nullptr, i == 0);
        }
      }
    }
  }

  /// Matrices `first` to `end`. Small ones share a pass over the tiles, as many as the cache holds.
  void operator()(const Batch<S>& batch, Index first, Index end, Route route, T* work) const {
    const Product<S>& p = batch.first;
    const Index together = (12 << 10) / ((p.m * p.n + (p.m + p.n) * p.k) * Index{sizeof(S)});
    if (Real<S> && together > 1 && !route.pack_a && !route.pack_b && p.c.row_stride == 1 &&
        p.k <= blocking_.kc && !p.only_scales()) {
      for (; first < end; first += together) {
        multiply(batch.at(first), nullptr, nullptr, false,
                 {std::min(together, end - first), batch.a_step, batch.b_step, batch.c_step});
      }
    }
    for (; first < end; ++first) (*this)(batch.at(first), route, work);
  }

 private:
  template <class U>
    requires std::same_as<const U, const S>
  static auto* reals(U* data) {
    return reinterpret_cast<std::conditional_t<std::is_const_v<U>, const T, T>*>(data);
  }

  /// Narrower operands are never read in place.
  static const T* reals(const float*)
    requires std::same_as<S, double>
  {
    return nullptr;
  }

  template <Scalar In>
  Index a_size(const Product<S, In>& p) const {
    const Index rows = ceil_div(p.m, tile_rows()) * tile_.length;
    return round_up(std::min(blocking_.mc * blocking_.kc, rows * std::min(blocking_.kc, p.k)), 16);
  }

  template <Scalar In>
  Index b_size(const Product<S, In>& p) const {
    const Index columns = std::min(blocking_.nc, ceil_div(p.n, tile_columns()) * tile_.count);
    return round_up(std::min(blocking_.kc, p.k) * columns, 16);
  }

  void pack(Index m, Strided<const S> a, Panels<T> to) const {
    if constexpr (!Real<S>) {
      if (a.row_stride != 1 || to.width % 2 != 0) return pack_pairs(m, a, to);
    }
    const Strided<const T> numbers{reals(a.data), a.row_stride, parts<S> * a.column_stride};
    packm_(parts<S> * m, to.length, 1, numbers, to);
  }

  void pack(Index m, Strided<const float> a, Panels<T> to) const
    requires std::same_as<S, double>
  {
    packm_widening(packm_, m, to.length, 1, a, to);
  }

  /// Complex numbers whose parts do not form a real matrix, or would straddle two panels.
  static void pack_pairs(Index m, Strided<const S> a, Panels<T> to) {
    for (Index first = 0; first < m; first += to.width / 2) {
      const Index rows = std::min<Index>(to.width / 2, m - first);
      if (2 * rows < to.width) std::fill_n(to.data, to.width * to.length, T(0));
      for (Index p = 0; p < to.length; ++p, to.data += to.width) {
        for (Index i = 0; i < rows; ++i) std::copy_n(reals(&a(first + i, p)), 2, to.data + 2 * i);
      }
    }
  }

  /// One block. A panel of B is packed just before its first use, which finds it in the cache.
  template <Scalar In>
  void multiply(const Product<S, In>& p, const T* a_panels, T* b_panels, bool pack_b,
                const Repeats& repeats = {}) const {
    const Columns<const T> a{reals(p.a.data), parts<S> * p.a.column_stride};
    const Scalars<T> b{reals(p.b.data), parts<S> * p.b.row_stride, 2 * p.b.column_stride,
                       Real<S> ? p.b.column_stride : 1};
    // Without panels of A, a tile may be as tall as the buffer allows.
    const Index tall = a_panels ? 1 : buffer_size / (tile_.length * tile_.count);
    const Index rows = tall * tile_rows(), columns = tile_columns();
    if constexpr (Real<S>) {
      if (!a_panels && !b_panels && p.c.row_stride == 1) {
        return InPlace<Isa, T>::run(
            p.m, p.n, {p.k, p.alpha, a, b, p.beta, {p.c.data, p.c.column_stride}, repeats});
      }
    }
    InPlaceProduct<T> tile{p.k, 1, a, b, 0, {}};
    for (Index j = 0; j < p.n; j += columns) {
      const int n = static_cast<int>(std::min(columns, p.n - j));
      if (b_panels) {
        if (pack_b) pack(n, p.b.from(0, j).transposed(), {b_panels, tile_.count, p.k});
        tile.b = {b_panels, tile_.count, 2, 1};
        b_panels += p.k * tile_.count;
      } else {
        tile.b.data = reals(&p.b(0, j));
      }
      for (Index i = 0; i < p.m; i += rows) {
        const int m = static_cast<int>(std::min(rows, p.m - i));
        tile.a = a_panels ? Columns<const T>{a_panels + parts<S> * i * p.k, tile_.length}
                          : Columns<const T>{a.data + parts<S> * i, a.ld};
        update(p, tile, a_panels && b_panels, m, n, p.c.from(i, j));
      }
    }
  }

  template <Scalar In>
  HEDDLE_CPU_INLINE void update(const Product<S, In>& p, InPlaceProduct<T>& tile, bool packed,
                                int m, int n, Strided<S> c) const {
    const bool whole = m == tile_rows() && n == tile_columns();
    const auto compute = [&](bool padded) {
      if (packed && (whole || (outer_ && padded))) {
        tile_.whole(p.k, tile.alpha, tile.a.data, tile.b.data, tile.beta, tile.c.data, tile.c.ld);
      } else {
        InPlace<Isa, T>::run(parts<S> * m, parts<S> * n, tile);
      }
    };
    if constexpr (Real<S>) {
      if (c.row_stride == 1 && (whole || !outer_)) {
        tile.alpha = p.alpha;
        tile.beta = p.beta;
        tile.c = {c.data, c.column_stride};
        return compute(false);
      }
    }
    alignas(64) T sums[buffer_size];
    const int ld = std::max(tile_.length, parts<S> * m);
    tile.alpha = 1;
    tile.beta = 0;
    tile.c = {sums, ld};
    compute(true);
    if constexpr (Real<S>) {
      merge<simd::Native>(m, n, p.alpha, sums, ld, p.beta, c);
    } else {
      merge<simd::Native>(m, n, p.alpha, sums, ld, p.conjugates, p.beta, c);
    }
  }

  static constexpr int buffer_size = [] {
    int most = 4096 / sizeof(T);
    for_each_isa([&]<MicrokernelIsa I>(I) {
      if (Available<I>) most = std::max(most, most_entries<I, T>);
    });
    return most;
  }();

  TileFunctions<T> tile_;
  decltype(AnyMicrokernel<T>::packm) packm_;
  Blocking blocking_;
  bool outer_;
};

}  // namespace heddle::blas::detail
