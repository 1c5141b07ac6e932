// gemm and gemv in one line. They time nothing, and return when the result is ready.
#pragma once

#include <optional>

#include <heddle/blas/cpu/mixed.hpp>
#include <heddle/blas/plan.hpp>
#include <heddle/core/library.hpp>

namespace heddle {
namespace blas::detail {

using heddle::detail::ScalarOf;

/// A view's last extent (1) or the one before (2), if its type fixes that at a specialised size.
template <AnyView View>
constexpr int static_extent(int from_end) {
  const int r = heddle::detail::rank_of<View> - from_end;
  const auto extent = r < static_cast<int>(View::traits::rank_dynamic) ? 0 : View::static_extent(r);
  return extent <= Shapes::largest ? static_cast<int>(extent) : 0;
}

/// gemv's vectors as matrices of one column.
template <ExecutionSpace Space, RealOrComplex S>
std::pair<ViewRef<Space, const S>, ViewRef<Space, S>> as_columns(const ViewRef<Space, const S>& a,
                                                                 ViewRef<Space, const S> x,
                                                                 ViewRef<Space, S> y, Op op) {
  const Matrices matrices = matrices_of("a", a, op);
  const auto widen = [](const char* name, auto& vectors, Index length, const char* side) {
    vectors.check_memory(name);
    if (vectors.rank > 2 || vectors.extent[vectors.rank - 1] != length) {
      fail(name, " must be a vector or a batch of them with ", length, " entries, as op(a) has ",
           side, ", but has extents ", vectors.shape());
    }
    vectors.extent[vectors.rank] = vectors.stride[vectors.rank] = 1;
    ++vectors.rank;
  };
  widen("x", x, matrices.columns, "columns");
  widen("y", y, matrices.rows, "rows");
  const Index count = y.rank == 3 ? y.extent[0] : 1;
  for (const auto& [name, input] : {std::pair{"a", a}, std::pair{"x", x}}) {
    if (input.rank == 3 && input.extent[0] != count)
      fail(name, " must be a batch of ", count, ", as y is, but is one of ", input.extent[0]);
    heddle::detail::check_apart("y", y, name, input);
  }
  return {x, y};
}

/// M and N are C's extents where its type fixes them, and K is A's other one.
template <int M, int N, int K, simd::InstructionSet Build, ExecutionSpace Space, RealOrComplex S>
void gemm(const Space& space, const ViewRef<Space, const S>& a, const ViewRef<Space, const S>& b,
          const ViewRef<Space, S>& c, const GemmOptions<S>& options) {
  using Scalar = EntryFor<S>;
  constexpr bool fixed = M > 0 && N > 0 && K > 0;
  const Batch<Scalar> batch = batch_of(a, b, c, options);
  if (c.size() == 0) return;
  const Extents extents{batch.first.m, batch.first.n, batch.first.k, batch.count};
  if constexpr (!heddle::detail::on_host<Space>) {
    Gemm<Space, S, fixed ? Shapes(M, N, K) : Shapes(any_size), AutoFor<Build>>(
        space, extents, {.search = false})(a, b, c, options);
    space.fence();
  } else if constexpr (fixed && Real<S>) {
    const heddle::detail::ProfilingRegion region("blas", "gemm");
    run_fixed<M, N, K, Build>(heddle::detail::threads_of(space), batch);
  } else if constexpr (heddle::detail::library::serves<Space>) {
    const heddle::detail::ProfilingRegion region("blas", "gemm");
    heddle::detail::library::run<Scalar>(space, heddle::detail::library::Routine::gemm, batch);
  } else if (worth_recalling<Scalar>(space, extents)) {
    Gemm<Space, S, any_size, AutoFor<Build>>(space, extents, {.search = false})(a, b, c, options);
  } else {
    const heddle::detail::ProfilingRegion region("blas", "gemm");
    run_blocked(heddle::detail::threads_of(space), Blocked<Scalar>::usual(), batch);
  }
}

/// A copy of a matrix or a batch in double, whose batch index is the slowest.
template <ExecutionSpace Space>
struct Widened {
  heddle::detail::Array<Space, double> memory;
  ViewRef<Space, const double> view;

  struct Copy {
    Strided<const float> from;
    Index rows, columns, step;
    double* to;

    KOKKOS_FUNCTION void operator()(Index at) const {
      to[at] = (&from(at % rows, at / rows % columns))[at / rows / columns * step];
    }
  };

  Widened(const Space& space, const ViewRef<Space, const float>& x)
      : memory(heddle::detail::uninitialised<double>(space, "heddle::gemm", x.size())) {
    const auto [rows, columns, row_stride, column_stride, step] = matrices_of("x", x);
    view.data = memory.data();
    view.rank = x.rank;
    view.extent = x.extent;
    view.stride[0] = rows * columns;
    view.stride[x.rank - 2] = 1;
    view.stride[x.rank - 1] = rows;
    heddle::detail::launch(
        "heddle::widen", space, x.size(),
        Copy{{x.data, row_stride, column_stride}, rows, columns, step, memory.data()});
  }
};

template <simd::InstructionSet Build, ExecutionSpace Space>
void mixed_gemm(const Space& space, const ViewRef<Space, const float>& a,
                const ViewRef<Space, const float>& b, const ViewRef<Space, double>& c,
                const GemmOptions<double>& options) {
  const MixedBatch batch = batch_of(a, b, c, options);
  if (c.size() == 0) return;
  if constexpr (heddle::detail::on_host<Space>) {
    const heddle::detail::ProfilingRegion region("blas", "gemm");
    run_mixed(heddle::detail::threads_of(space), Blocked<double>::usual(), batch);
  } else {
    const Widened<Space> x(space, a), y(space, b);
    gemm<0, 0, 0, Build, Space, double>(space, x.view, y.view, c, options);
  }
}

}  // namespace blas::detail

/// C = alpha op(A) op(B) + beta C, for m x k by k x n. Only c is written. Each view is a matrix
/// x(i, j) or a batch x(b, i, j), in any layout. A single A or B serves a whole batch. C must not
/// overlap them. Extents of up to 64 that are part of A's and C's types get a specialised kernel.
/// A and B may both be float where C is double; the products and sums are then in double.
template <ExecutionSpace Space, AnyView A, AnyView B, AnyView C,
          simd::InstructionSet Build = simd::Native, blas::MicrokernelIsa = blas::isa::Native>
void gemm(const Space& space, const A& a, const B& b, const C& c,
          const GemmOptions<blas::detail::ScalarOf<C>>& options = {}) {
  using blas::detail::static_extent;
  constexpr int m = static_extent<C>(2), n = static_extent<C>(1);
  constexpr int rows = static_extent<A>(2), columns = static_extent<A>(1);
  constexpr int k = rows == m ? columns : columns == m ? rows : 0;
  constexpr bool fixed = m > 0 && n > 0 && k > 0;
  using S = blas::detail::ScalarOf<C>;
  using In = blas::detail::ScalarOf<A>;
  constexpr bool mixed = std::same_as<In, float> && std::same_as<S, double>;
  static_assert(std::same_as<In, blas::detail::ScalarOf<B>> && (std::same_as<In, S> || mixed),
                "Heddle: gemm needs A and B of C's type, or both of float with a C of double");
  if constexpr (mixed) {
    blas::detail::mixed_gemm<Build, Space>(space, a, b, c, options);
  } else {
    blas::detail::gemm<fixed * m, fixed * n, fixed * k, Build, Space, S>(space, a, b, c, options);
  }
}

/// On C's execution space.
template <AnyView A, AnyView B, AnyView C, simd::InstructionSet Build = simd::Native,
          blas::MicrokernelIsa = blas::isa::Native>
void gemm(const A& a, const B& b, const C& c,
          const GemmOptions<blas::detail::ScalarOf<C>>& options = {}) {
  gemm(typename C::execution_space{}, a, b, c, options);
}

/// y = alpha op(A) x + beta y. A is a matrix a(i, j) or a batch a(b, i, j), and x and y are vectors
/// x(i) or batches x(b, i). A single A or x serves a whole batch.
template <ExecutionSpace Space, AnyView A, AnyView X, AnyView Y,
          simd::InstructionSet Build = simd::Native, blas::MicrokernelIsa = blas::isa::Native>
void gemv(const Space& space, const A& a, const X& x, const Y& y,
          const GemvOptions<blas::detail::ScalarOf<Y>>& options = {}) {
  using S = blas::detail::ScalarOf<Y>;
  const auto [column, result] = blas::detail::as_columns<Space, S>(a, x, y, options.op);
  blas::detail::gemm<0, 0, 0, Build, Space, S>(space, a, column, result,
                                               {options.alpha, options.beta, options.op});
}

template <AnyView A, AnyView X, AnyView Y, simd::InstructionSet Build = simd::Native,
          blas::MicrokernelIsa = blas::isa::Native>
void gemv(const A& a, const X& x, const Y& y,
          const GemvOptions<blas::detail::ScalarOf<Y>>& options = {}) {
  gemv(typename Y::execution_space{}, a, x, y, options);
}

}  // namespace heddle
