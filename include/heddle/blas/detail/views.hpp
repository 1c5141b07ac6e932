// From gemm's views to plain data, with every check. It needs no Kokkos.
#pragma once

#include <concepts>

#include <heddle/blas/detail/product.hpp>
#include <heddle/blas/op.hpp>
#include <heddle/core/array_ref.hpp>

namespace heddle::blas::detail {

using heddle::detail::ArrayRef;
using heddle::detail::fail;

/// The last two dimensions of a view, after an Op.
struct Matrices {
  Index rows, columns, row_stride, column_stride;
  Index step;  ///< 0 if one matrix serves the whole batch
};

template <std::destructible S>
Matrices matrices_of(const char* name, const ArrayRef<S>& view, Op op = Op::none) {
  view.check_memory(name);
  if (view.rank != 2 && view.rank != 3) {
    fail(name, " must be a matrix or a batch of them, but has extents ", view.shape());
  }
  const int i = view.rank - 2 + transposes(op), j = view.rank - 1 - transposes(op);
  return {view.extent[i], view.extent[j], view.stride[i], view.stride[j],
          view.rank == 3 ? view.stride[0] : 0};
}

/// The options have the members of GemmOptions.
template <GivenScalar S, GivenScalar In, std::copyable Options>
Batch<EntryFor<S>, EntryFor<In>> batch_of(const ArrayRef<const In>& a, const ArrayRef<const In>& b,
                                          const ArrayRef<S>& c, const Options& options) {
  using N = EntryFor<In>;
  const Matrices x = matrices_of("a", a, options.op_a), y = matrices_of("b", b, options.op_b);
  const Matrices z = matrices_of("c", c);
  if (y.rows != x.columns) {
    fail("op(b) must have ", x.columns, " rows, as op(a) has columns, but has ", y.rows);
  }
  if (z.rows != x.rows || z.columns != y.columns) {
    fail("c must be ", x.rows, " x ", y.columns, ", but is ", z.rows, " x ", z.columns);
  }
  const Index count = c.rank == 3 ? c.extent[0] : 1;
  for (const auto* input : {&a, &b}) {
    const char* name = input == &a ? "a" : "b";
    if (input->rank == 3 && input->extent[0] != count) {
      fail(name, " must hold ", count, " matrices, as c does, but holds ", input->extent[0]);
    }
    heddle::detail::check_apart("c", c, name, *input);
  }
  return {{z.rows,
           z.columns,
           x.columns,
           to_entry(options.alpha),
           {reinterpret_cast<const N*>(a.data), x.row_stride, x.column_stride},
           {reinterpret_cast<const N*>(b.data), y.row_stride, y.column_stride},
           to_entry(options.beta),
           {reinterpret_cast<EntryFor<S>*>(c.data), z.row_stride, z.column_stride},
           {conjugates(options.op_a), conjugates(options.op_b)}},
          count,
          x.step,
          y.step,
          z.step};
}

}  // namespace heddle::blas::detail
