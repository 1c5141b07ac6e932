// A matrix product as plain data, free of Kokkos.
#pragma once

#include <complex>
#include <concepts>
#include <cstdlib>

#include <heddle/blas/detail/merge.hpp>
#include <heddle/blas/strided.hpp>

namespace heddle::blas::detail {

template <class S>
concept Number =
    Real<S> || std::same_as<S, std::complex<float>> || std::same_as<S, std::complex<double>>;

template <Number S>
using RealOf = decltype(std::real(S{}));

template <Number S>
inline constexpr int parts = Real<S> ? 1 : 2;

/// C = alpha A B + beta C, with A of m x k and B of k x n. Complex entries are only ever read as
/// two reals, so they may be Kokkos's.
template <Number S>
struct Product {
  Index m, n, k;
  S alpha;
  Strided<const S> a, b;
  S beta;
  Strided<S> c;
  Conjugates conjugates = {};

  Product transposed() const {
    return {n,
            m,
            k,
            alpha,
            b.transposed(),
            a.transposed(),
            beta,
            c.transposed(),
            {conjugates.b, conjugates.a}};
  }

  /// The stride along an extent of 1 means nothing, so it may as well be 1.
  Product tidied() const {
    Product p = *this;
    if (m == 1) p.a.row_stride = p.c.row_stride = 1;
    if (n == 1) p.b.column_stride = p.c.column_stride = 1;
    return p;
  }

  /// Whether C's rows suit vectors better than its columns.
  bool lies_across() const {
    return m == 1 || n == 1 ? m < n : std::abs(c.column_stride) < std::abs(c.row_stride);
  }

  Product oriented() const { return lies_across() ? tidied().transposed() : tidied(); }

  /// Whether A and B go unread.
  bool only_scales() const { return k == 0 || alpha == S(0); }

  /// What makes `rows` by `columns` entries of C, from (i, j) on.
  Product part(Index i, Index j, Index rows, Index columns) const {
    return {rows, columns, k, alpha, a.from(i, 0), b.from(0, j), beta, c.from(i, j), conjugates};
  }
};

/// Products of one size, whose matrices lie at even steps.
template <Number S>
struct Batch {
  Product<S> first;
  Index count;
  Index a_step, b_step, c_step;

  Product<S> at(Index n) const {
    Product<S> p = first;
    p.a.data += n * a_step, p.b.data += n * b_step, p.c.data += n * c_step;
    return p;
  }

  Batch transposed() const { return {first.transposed(), count, b_step, a_step, c_step}; }

  Batch oriented() const {
    Batch batch = *this;
    batch.first = first.tidied();
    return first.lies_across() ? batch.transposed() : batch;
  }
};

}  // namespace heddle::blas::detail
