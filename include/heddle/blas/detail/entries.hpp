// A batch of products in a form that any execution space can read, and the reference kernel on it.
#pragma once

#include <heddle/blas/detail/product.hpp>
#include <heddle/core/kokkos.hpp>

namespace heddle::blas::detail {

/// The parts of a real or a complex number.
template <Real T, int Parts>
struct Value {
  T part[Parts];

  HEDDLE_INLINE bool is_zero() const { return part[0] == 0 && part[Parts - 1] == 0; }

  /// += x y
  HEDDLE_INLINE void add(const Value& x, const Value& y) {
    part[0] = simd::mul_add(x.part[0], y.part[0], part[0]);
    if constexpr (Parts == 2) {
      part[0] = simd::mul_add(-x.part[1], y.part[1], part[0]);
      part[1] = simd::mul_add(x.part[0], y.part[1], part[1]);
      part[1] = simd::mul_add(x.part[1], y.part[0], part[1]);
    }
  }
};

/// One operand of every product. Strides count real numbers.
template <class T, int Parts>
  requires Real<std::remove_const_t<T>>
struct Operand {
  using Entry = Value<std::remove_const_t<T>, Parts>;

  T* data;
  Index step, row_stride, column_stride;
  bool conjugate;

  HEDDLE_INLINE T* at(Index matrix, Index i, Index j) const {
    return data + matrix * step + i * row_stride + j * column_stride;
  }

  HEDDLE_INLINE Entry read(const T* from) const {
    Entry entry{{from[0]}};
    if constexpr (Parts == 2) entry.part[1] = conjugate ? -from[1] : from[1];
    return entry;
  }
};

template <Real T, int Parts>
struct Entries {
  using Entry = Value<T, Parts>;

  Index count, m, n, k;  ///< k is 0 if A and B must not be read
  Entry alpha, beta;
  Operand<const T, Parts> a, b;
  Operand<T, Parts> c;

  /// Makes an entry of C from its sum.
  HEDDLE_INLINE void finish(Index matrix, Index i, Index j, const Entry& sum) const {
    T* const to = c.at(matrix, i, j);
    Entry result{};
    if (!beta.is_zero()) result.add(beta, c.read(to));
    if (k > 0) result.add(alpha, sum);
    for (int p = 0; p < Parts; ++p) to[p] = result.part[p];
  }

  /// The reference kernel: a thread for each entry of C.
  KOKKOS_FUNCTION void operator()(Index entry) const {
    const Index i = entry % m, j = entry / m % n, matrix = entry / m / n;
    Entry sum{};
    for (Index l = 0; l < k; ++l) sum.add(a.read(a.at(matrix, i, l)), b.read(b.at(matrix, l, j)));
    finish(matrix, i, j, sum);
  }
};

template <Number S>
using EntriesOf = Entries<RealOf<S>, parts<S>>;

template <Number S>
EntriesOf<S> entries_of(const Batch<S>& batch) {
  using T = RealOf<S>;
  constexpr int width = parts<S>;
  const Product<S>& p = batch.first;
  const auto value = [](S number) {
    Value<T, width> result{{std::real(number)}};
    if constexpr (width == 2) result.part[1] = std::imag(number);
    return result;
  };
  const auto operand = []<class U>(Strided<U> x, Index step, bool conjugate) {
    using R = std::conditional_t<std::is_const_v<U>, const T, T>;
    return Operand<R, width>{reinterpret_cast<R*>(x.data), width * step, width * x.row_stride,
                             width * x.column_stride, conjugate};
  };
  return {batch.count,
          p.m,
          p.n,
          p.only_scales() ? 0 : p.k,
          value(p.alpha),
          value(p.beta),
          operand(p.a, batch.a_step, p.conjugates.a),
          operand(p.b, batch.b_step, p.conjugates.b),
          operand(p.c, batch.c_step, false)};
}

template <ExecutionSpace Space, Number S>
void run_reference(const Space& space, const Batch<S>& batch) {
  const EntriesOf<S> all = entries_of(batch.oriented());
  heddle::detail::launch("heddle::gemm", space, all.count * all.m * all.n, all);
}

}  // namespace heddle::blas::detail
