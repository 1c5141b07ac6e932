// A matrix product as plain data, free of Kokkos.
#pragma once

#include <cstdlib>

#include <heddle/blas/detail/entry.hpp>

namespace heddle::blas::detail {

/// Which operands of a complex product are conjugated.
struct Conjugates {
  bool a = false;
  bool b = false;
};

/// C = alpha A B + beta C, with A of m x k and B of k x n. They may be of a narrower type.
template <Scalar S, Scalar In = S>
struct Product {
  Index m, n, k;
  S alpha;
  Strided<const In> a, b;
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

  /// `depth` terms of each sum, from term l on. They add to what the earlier ones have left in C.
  Product layer(Index l, Index depth) const {
    return {m, n, depth, alpha, a.from(0, l), b.from(l, 0), l > 0 ? S(1) : beta, c, conjugates};
  }

  // For kernels that go entry by entry. They need k = 0 where alpha is 0; see `Batch::by_entries`.

  HEDDLE_INLINE S read_a(Index i, Index l) const { return conj_if(conjugates.a, a(i, l)); }
  HEDDLE_INLINE S read_b(Index l, Index j) const { return conj_if(conjugates.b, b(l, j)); }

  /// The new entry (i, j) of C, from that of A B.
  HEDDLE_INLINE S result(Index i, Index j, const S& sum) const {
    const S old = beta == S(0) ? S(0) : beta * c(i, j);
    return k > 0 ? mul_add(alpha, sum, old) : old;
  }
};

/// Products of one size, whose matrices lie at even steps.
template <Scalar S, Scalar In = S>
struct Batch {
  Product<S, In> first;
  Index count;
  Index a_step, b_step, c_step;

  HEDDLE_INLINE Product<S, In> at(Index n) const {
    Product<S, In> p = first;
    p.a.data += n * a_step;
    p.b.data += n * b_step;
    p.c.data += n * c_step;
    return p;
  }

  /// Whether a warp's worth of matrices lie entry by entry, in C and in an operand.
  bool is_interleaved() const { return count >= 16 && c_step == 1 && (a_step == 1 || b_step == 1); }

  Batch transposed() const { return {first.transposed(), count, b_step, a_step, c_step}; }

  Batch oriented() const {
    Batch batch = *this;
    batch.first = first.tidied();
    return first.lies_across() ? batch.transposed() : batch;
  }

  Batch by_entries() const {
    Batch batch = oriented();
    if (first.only_scales()) batch.first.k = 0;
    return batch;
  }
};

/// The part of C that is found. With `lower`, entries above the diagonal may change too. With
/// `hermitian`, the lower triangle is found and mirrored. `lower_hermitian` is `lower` with a real
/// diagonal, on GPUs.
enum class Region { all, lower, hermitian, lower_hermitian };

/// What a factorisation says of a product beside its matrices.
struct GemmForm {
  float alpha = 1, beta = 0;
  bool conjugate_a = false, conjugate_b = false;
  Region region = Region::all;
};

template <Scalar S>
HEDDLE_INLINE Product<S> product_of(Index m, Index n, Index k, Strided<S> a, Strided<S> b,
                                    Strided<S> c, const GemmForm& form) {
  return {m, n, k, S(form.alpha), a, b, S(form.beta), c, {form.conjugate_a, form.conjugate_b}};
}

}  // namespace heddle::blas::detail
