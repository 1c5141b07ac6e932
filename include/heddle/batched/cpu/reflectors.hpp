// Householder's reflectors, alone and in blocks.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include <heddle/batched/cpu/executor.hpp>
#include <heddle/batched/small/householder.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu {

/// dots = A^H v. Long sums go in parts, which bounds their rounding errors. Columns that would go
/// alone or in pairs take dotc, whose multiply-adds overlap.
template <Scalar S>
void project_on(Index m, Index n, Strided<S> a, const S* v, S* dots) {
  constexpr Index longest = 4096, widest = 8;
  if (n == 1 && m <= longest) {
    dots[0] = dotc(m, a.data, v);
    return;
  }
  if (m < 16 * granule<S>) return gemv_h(m, n, a, v, dots);
  for (Index left = 0; left < n; left += widest) {
    const Index count = std::min(widest, n - left), together = count - count % (4 / parts<S>);
    for (Index top = 0; top < m; top += longest) {
      const Index rows = std::min(longest, m - top);
      S part[widest];
      gemv_h(rows, together, a.from(top, left), v + top, part);
      for (Index j = together; j < count; ++j) part[j] = dotc(rows, &a(top, left + j), v + top);
      for (Index j = 0; j < count; ++j)
        dots[left + j] = top == 0 ? part[j] : dots[left + j] + part[j];
    }
  }
}

/// Turns the m entries of x into the v of their reflector, with its leading 1.
template <Scalar S>
[[gnu::noinline]] Reflector<S> larfg(Index m, S* x) {
  S tail;
  project_on<S>(m - 1, 1, {x + 1, 1, 0}, x + 1, &tail);
  const Reflector<S> h(x[0], real(tail));
  scal(m - 1, h.scale, x + 1);
  x[0] = S(1);
  return h;
}

/// One step of QR on m x n entries of a matrix from `take`. Returns tau. The passes start at the
/// granule above, with zeros in v, so that their packs are aligned.
template <Scalar S>
S reflect_column(Index m, Index n, Strided<S> a, S* dots) {
  const Reflector<S> h = larfg(m, a.data);
  const auto above = static_cast<Index>(
      m < 48 ? 0 : reinterpret_cast<std::uintptr_t>(a.data) / sizeof(S) % granule<S>);
  S* const v = a.data - above;
  S held[granule<S>];
  for (Index i = 0; i < above; ++i) held[i] = std::exchange(v[i], S(0));
  project_on(m + above, n - 1, a.from(-above, 1), v, dots);
  gerc(m + above, n - 1, v, -h.tau, dots, a.from(-above, 1));
  std::copy_n(held, above, v);
  a(0, 0) = S(h.beta);
  return h.tau;
}

/// The product of k reflectors in compact WY form, I - V T V^H. V's first `head` rows are a copy,
/// and its others stay where the factorisation left them.
template <Scalar S>
struct BlockReflector {
  using T = RealOf<S>;
  Strided<S> v, t, gram, work, product, tail = {};
  Index m = 0, k = 0, head = 0;

  /// For up to `rows` x `most` reflectors' entries, and `columns` of C.
  static BlockReflector allocate(CpuExecutor<T>& exec, Index rows, Index most, Index columns) {
    return {exec.template take<S>(rows, most), exec.template take<S>(most, most),
            exec.template take<S>(most, most), exec.template take<S>(most, columns),
            exec.template take<S>(most, columns)};
  }

  /// Starts anew, with reflectors of this length.
  void clear(Index rows) {
    m = head = rows;
    k = 0;
  }

  /// Appends the reflector that has a 1 in row k, then `length` - 1 entries of `column`, and zeros.
  void append(Index length, Strided<S> column, bool conjugate, S tau) {
    S* const to = &v(0, k);
    std::fill_n(to, k, S(0));
    to[k] = S(1);
    lacpy(length - 1, 1, column.from(1, 0), v.from(k + 1, k), conjugate);
    std::fill(to + k + length, to + head, S(0));
    t(k, k) = tau;
    ++k;
  }

  /// Finds T from V^H V, after the last `append`.
  void close(const CpuExecutor<T>& exec) const {
    for (Index j = 0; j < k; j += 8) {
      const Index end = std::min(k, j + 8);
      project(exec, j, end, end - j, v.from(0, j), tail.from(0, j), gram.from(0, j));
    }
    for (Index j = 0; j < k; ++j) {
      const S tau = t(j, j);
      std::fill_n(&t(0, j), round_up(k, granule<S>), S(0));
      for (Index i = 0; i < j; ++i) gram(i, j) = -tau * gram(i, j);
      gemv(round_up(j, granule<S>), j, t, &gram(0, j), &t(0, j));
      t(j, j) = tau;
    }
  }

  /// Of `count` reflectors from number `first` on, without the rows above that.
  void assign(const CpuExecutor<T>& exec, const Reflectors<S>& q, Index first, Index count,
              bool in_place = true) {
    clear(q.m - first);
    const Strided<S> a = q.a[0].from(first, first);
    if (in_place && a.row_stride == 1 && !q.conjugate && m > 16 * count + 256)
      head = round_up(count, granule<S>);
    tail = a.from(head, 0);
    for (Index j = 0; j < count; ++j)
      append(head - j, a.from(j, j), q.conjugate, q.tau(first + j, 0));
    close(exec);
  }

  /// C = Q C, or Q^H C (LAPACK's larfb).
  void apply(const CpuExecutor<T>& exec, bool adjoint, Index n, Strided<S> c) const {
    project(exec, 0, k, n, c, c.from(head, 0), work);
    gemm(exec, k, n, k, adjoint ? t.transposed() : t, work, product, {.conjugate_a = adjoint});
    subtract(exec, n, c, 1);
  }

  /// C = Q times the k x n matrix `top` with zeros below it.
  void expand(const CpuExecutor<T>& exec, Index n, Strided<S> top, Strided<S> c) const {
    gemm(exec, k, n, k, v.transposed(), top, work, {.conjugate_a = true});
    gemm(exec, k, n, k, t, work, product);
    subtract(exec, n, c, 0);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < k; ++i) c(i, j) = c(i, j) + top(i, j);
    }
  }

 private:
  /// to = V^H X for V's first `count` columns, from row `first` on. X is split as V is.
  void project(const CpuExecutor<T>& exec, Index first, Index count, Index n, Strided<S> x,
               Strided<S> x_tail, Strided<S> to) const {
    gemm(exec, count, n, head - first, v.from(first, 0).transposed(), x.from(first, 0), to,
         {.conjugate_a = true});
    if (head < m)
      gemm(exec, count, n, m - head, tail.transposed(), x_tail, to,
           {.beta = 1, .conjugate_a = true});
  }

  void subtract(const CpuExecutor<T>& exec, Index n, Strided<S> c, float beta) const {
    gemm(exec, head, n, k, v, product, c, {.alpha = -1, .beta = beta});
    gemm(exec, m - head, n, k, tail, product, c.from(head, 0), {.alpha = -1, .beta = beta});
  }
};

/// The V and Y = V T of all of q's reflectors as one block, in matrices from `take`.
template <Scalar S>
void larft(CpuExecutor<RealOf<S>> exec, const Reflectors<S>& q, Strided<S> v, Strided<S> y) {
  auto block = BlockReflector<S>::allocate(exec, 0, q.k, 0);
  if (exec.is_dry()) return;
  block.v = v;
  block.assign(exec, q, 0, q.k, false);
  gemm(exec, q.m, q.k, q.k, v, block.t, y);
}

/// The same as ormqr, one reflector at a time. Their columns are contiguous, as C's are.
template <Scalar S>
void orm2r(const Reflectors<S>& q, bool adjoint, Index n, Strided<S> c, S* dots) {
  for (Index step = 0; step < q.k; ++step) {
    const Index j = adjoint ? step : q.k - 1 - step, below = q.m - j - 1;
    const S* const v = &q.a(j + 1, j);
    const S factor = -conj_if(!adjoint, q.tau(j, 0));
    project_on(below, n, c.from(j + 1, 0), v, dots);
    for (Index i = 0; i < n; ++i) {
      dots[i] = dots[i] + conj(c(j, i));
      c(j, i) = c(j, i) + conj(factor * dots[i]);
    }
    gerc(below, n, v, factor, dots, c.from(j + 1, 0));
  }
}

/// C = Q C or Q^H C, for n columns. Threads that share many columns each form the blocks for
/// themselves, so that they wait only once and C stays in their caches. Every share is wide enough
/// to take the same kernels as the whole.
template <Scalar S>
void ormqr(const CpuExecutor<RealOf<S>>& exec, const Reflectors<S>& q, Apply how, Index n,
           Strided<S> c) {
  if (q.k <= 0 || n == 0) return;
  const Index width = std::min(q.width, q.k), blocks = ceil_div(q.k, width);
  const auto on_columns = [&](CpuExecutor<RealOf<S>> own, Index first, Index end) {
    auto block = BlockReflector<S>::allocate(own, q.m, width, end - first);
    if (own.is_dry()) return;
    if ((n <= 4 || 4 * n <= width + 4) && q.a.row_stride == 1 && c.row_stride == 1 && !q.conjugate)
      return orm2r(q, how == Apply::adjoint, n, c, block.work.data);
    for (Index b = 0; b < blocks; ++b) {
      const Index j = (how == Apply::adjoint ? b : blocks - 1 - b) * width;
      const Index left = how == Apply::form ? j : first;
      block.assign(own, q, j, std::min(width, q.k - j));
      block.apply(own, how == Apply::adjoint, end - left, c.from(j, left));
    }
  };
  const Index unit = std::max<Index>(64, 2 * width), shares = n / unit;
  if (exec.is_dry() || how == Apply::form || shares < 2 || blocks < 2)
    return on_columns(exec, 0, n);
  exec.share_with_memory(
      shares, n, [&](const auto& dry) { on_columns(dry, 0, n / 2 + 1); }, on_columns);
}

/// The QR factorisation of m x n entries, with m >= n: column by column once they fit the first
/// cache, and by halves until then (Elmroth and Gustavson, 2000).
template <Scalar S>
void geqr2(CpuExecutor<RealOf<S>> exec, Index m, Index n, Strided<S> a, Strided<S> tau) {
  if (n > 4 && (exec.is_dry() || m * n * Index{sizeof(S)} > 48 << 10)) {
    const int half = static_cast<int>(round_up(n / 2, 4));
    geqr2(exec, m, half, a, tau);
    ormqr(exec, Reflectors<S>{static_cast<int>(m), half, a, tau, half}, Apply::adjoint,
          exec.is_dry() ? n : n - half, a.from(0, half));
    if (!exec.is_dry())
      return geqr2(exec, m - half, n - half, a.from(half, half), tau.from(half, 0));
  }
  S* const dots = exec.arena.template take<S>(n);
  for (Index j = 0; j < n && !exec.is_dry(); ++j)
    tau(j, 0) = reflect_column(m - j, n - j, a.from(j, j), dots);
}

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::cpu
