// The dense routines of heddle.h. Each lists its arrays, and makes the task that C++ would.
#include <heddle.h>

#include <heddle/core/annotations.hpp>

// These call members of std::complex, which here only the host does.
HEDDLE_BEGIN_CALLBACKS
#include <heddle/backends/c/call.hpp>
#include <heddle/batched/detail/linear_problems.hpp>
#include <heddle/batched/detail/problems.hpp>
#include <heddle/blas/detail/views.hpp>
HEDDLE_END_CALLBACKS

using namespace heddle;
using namespace heddle::c;

namespace {

using enum Parameter::Holds;
using Use = Operand::Use;
using Array = const heddle_array*;

Triangle triangle_of(unsigned flags) {
  return flags & HEDDLE_UPPER ? Triangle::upper : Triangle::lower;
}

Signs signs_of(unsigned flags) {
  return flags & HEDDLE_PROPER ? Signs::proper : Signs::nonnegative;
}

Op op_of(bool transposed, bool conjugated) {
  if (conjugated) return transposed ? Op::conjugate_transpose : Op::conjugate;
  return transposed ? Op::transpose : Op::none;
}

/// The rank of the right-hand sides of one matrix.
int sides_rank(Array a, Array b) { return a && b && b->rank < a->rank ? 1 : 2; }

template <GivenScalar Given>
LinearCall<Given> linear(const Arrays<Given>& arrays, const char* name = "a") {
  return {name, arrays.in(0), arrays.status};
}

template <GivenScalar Given>
MethodAndTask<EntryFor<Given>> by(Method method, const LinearCall<Given>& call) {
  return {method, call.task};
}

/// By LU, or by Cholesky if the flags say so.
template <GivenScalar Given>
MethodAndTask<EntryFor<Given>> by_flags(unsigned flags, LinearCall<Given>& call) {
  if (flags & HEDDLE_POSITIVE_DEFINITE)
    return by(Method::cholesky, call.hermitian(triangle_of(flags)));
  if (flags & HEDDLE_UPPER) fail("one triangle is enough only for a positive definite matrix");
  return by(Method::lu, call);
}

std::optional<double> cutoff_of(double rcond) {
  return rcond < 0 ? std::nullopt : std::optional(rcond);
}

heddle_error solve_eigen(heddle_plan* plan, Array a, Array b, Array w, Array v, Array found,
                         Array status, Index first, const Interval* between, unsigned flags) {
  return guarded([&] {
    Call call(plan,
              {{"a", a, 2, Use::read},
               {"b", b, 2, Use::read_if_given},
               {"w", w, 1, Use::write, reals},
               {"v", v, 2, Use::write_if_given},
               {"found", found, 0, between ? Use::write : Use::write_if_given, integers}},
              status, flags, HEDDLE_UPPER);
    const Index n = extent_from_end(a, 1), count = extent_from_end(w, 1);
    if (first >= 0 && first <= n && count > n - first)
      fail("w must have at most ", n - first, " entries for each matrix, but has ", count);
    const EighOptions options{v ? Job::vectors : Job::values, triangle_of(flags), first, count};
    return call.run([&]<GivenScalar Given>(const Arrays<Given>& x) {
      const EigenViews<Given> views{x.in(0),  x.in(1),  x.reals(2),
                                    x.out(3), x.status, x.integers(4)};
      return views.task(b != nullptr, options, between);
    });
  });
}

}  // namespace

heddle_error heddle_eigh(heddle_plan* plan, Array a, Array b, Array w, Array v, Array status,
                         int64_t first, unsigned flags) {
  return solve_eigen(plan, a, b, w, v, nullptr, status, first, nullptr, flags);
}

heddle_error heddle_eigh_between(heddle_plan* plan, Array a, Array b, Array w, Array v, Array found,
                                 Array status, double lower, double upper, unsigned flags) {
  const Interval between(lower, upper);
  return solve_eigen(plan, a, b, w, v, found, status, 0, &between, flags);
}

heddle_error heddle_funm(heddle_plan* plan, Array a, Array x, Array status,
                         double (*f)(double, void*), void* context, unsigned flags) {
  return guarded([&] {
    if (!f) fail("f must not be null");
    const auto function = [&](double value) { return f(value, context); };
    return Call(plan, {{"a", a, 2, Use::read}, {"x", x, 2, Use::write}}, status, flags,
                HEDDLE_UPPER)
        .run([&]<GivenScalar Given>(const Arrays<Given>& at) {
          return function_task(at.in(0), HostFunction<RealFor<Given>>::of(function), at.out(1),
                               at.status, triangle_of(flags));
        });
  });
}

heddle_error heddle_svd(heddle_plan* plan, Array a, Array u, Array s, Array vh, Array status,
                        unsigned flags) {
  return guarded([&] {
    const Use use = u || vh ? Use::write : Use::write_if_given;
    Call call(plan,
              {{"a", a, 2, Use::read},
               {"u", u, 2, use},
               {"s", s, 1, Use::write, reals},
               {"vh", vh, 2, use}},
              status, flags, HEDDLE_PROPER);
    const Index k = std::min(extent_from_end(a, 1), extent_from_end(a, 2));
    const bool full = std::max(extent_from_end(u, 1), extent_from_end(vh, 2)) > k;
    const Factors factors = !u ? Factors::none : full ? Factors::full : Factors::thin;
    return call.run([&](const auto& at) {
      return svd_task(at.in(0), at.out(1), at.reals(2), at.out(3), at.status, factors,
                      signs_of(flags));
    });
  });
}

heddle_error heddle_polar(heddle_plan* plan, Array a, Array r, Array p, Array status,
                          unsigned flags) {
  return guarded([&] {
    return Call(plan, {{"a", a, 2, Use::read}, {"r", r, 2, Use::write}, {"p", p, 2, Use::write}},
                status, flags, HEDDLE_PROPER)
        .run([&](const auto& at) {
          return polar_task(at.in(0), at.out(1), at.out(2), at.status, signs_of(flags), {"a", "p"});
        });
  });
}

heddle_error heddle_solve(heddle_plan* plan, Array a, Array b, Array x, Array status,
                          unsigned flags) {
  return guarded([&] {
    const int rank = sides_rank(a, b);
    return Call(plan,
                {{"a", a, 2, Use::read}, {"b", b, rank, Use::read}, {"x", x, rank, Use::write}},
                status, flags, HEDDLE_POSITIVE_DEFINITE | HEDDLE_UPPER)
        .run([&](const auto& at) {
          return by_flags(flags, linear(at).square().solving(at.in(1), at.out(2)));
        });
  });
}

heddle_error heddle_inv(heddle_plan* plan, Array a, Array x, Array status, unsigned flags) {
  return guarded([&] {
    return Call(plan, {{"a", a, 2, Use::read}, {"x", x, 2, Use::write}}, status, flags,
                HEDDLE_POSITIVE_DEFINITE | HEDDLE_UPPER)
        .run([&](const auto& at) {
          return by_flags(flags, linear(at).square().inverting(at.out(1)));
        });
  });
}

heddle_error heddle_cholesky(heddle_plan* plan, Array a, Array l, Array status, unsigned flags) {
  return guarded([&] {
    return Call(plan, {{"a", a, 2, Use::read}, {"l", l, 2, Use::write}}, status, flags,
                HEDDLE_UPPER)
        .run([&](const auto& at) {
          return by(Method::cholesky,
                    linear(at).hermitian(triangle_of(flags)).keeping_l(at.out(1)));
        });
  });
}

heddle_error heddle_cholesky_solve(heddle_plan* plan, Array l, Array b, Array x, Array status) {
  return guarded([&] {
    const int rank = sides_rank(l, b);
    return Call(plan,
                {{"l", l, 2, Use::read}, {"b", b, rank, Use::read}, {"x", x, rank, Use::write}},
                status)
        .run([&](const auto& at) {
          return by(Method::cholesky, linear(at, "l").factored().solving(at.in(1), at.out(2)));
        });
  });
}

heddle_error heddle_lu(heddle_plan* plan, Array a, Array lu, Array pivots, Array status) {
  return guarded([&] {
    return Call(plan,
                {{"a", a, 2, Use::read},
                 {"lu", lu, 2, Use::write},
                 {"pivots", pivots, 1, Use::write, integers}},
                status)
        .run([&](const auto& at) {
          return by(Method::lu, linear(at).keeping_lu(at.out(1), at.integers(2)));
        });
  });
}

heddle_error heddle_lu_solve(heddle_plan* plan, Array lu, Array pivots, Array b, Array x,
                             Array status) {
  return guarded([&] {
    const int rank = sides_rank(lu, b);
    return Call(plan,
                {{"lu", lu, 2, Use::read},
                 {"pivots", pivots, 1, Use::read, integers},
                 {"b", b, rank, Use::read},
                 {"x", x, rank, Use::write}},
                status)
        .run([&](const auto& at) {
          return by(Method::lu, linear(at, "lu")
                                    .square()
                                    .factored(at.integers(1).as_const())
                                    .solving(at.in(2), at.out(3)));
        });
  });
}

heddle_error heddle_qr(heddle_plan* plan, Array a, Array q, Array r, Array status) {
  return guarded([&] {
    Call call(plan,
              {{"a", a, 2, Use::read}, {"q", q, 2, Use::write_if_given}, {"r", r, 2, Use::write}},
              status);
    const bool full = extent_from_end(r, 2) > extent_from_end(a, 1);
    const Factors factors = !q ? Factors::none : full ? Factors::full : Factors::thin;
    return call.run([&](const auto& at) {
      return by(Method::qr, linear(at).keeping_qr(at.out(1), at.out(2), factors));
    });
  });
}

heddle_error heddle_geqrf(heddle_plan* plan, Array a, Array factors, Array tau, Array status) {
  return guarded([&] {
    return Call(plan,
                {{"a", a, 2, Use::read},
                 {"factors", factors, 2, Use::write},
                 {"tau", tau, 1, Use::write}},
                status)
        .run([&](const auto& at) {
          return by(Method::qr, linear(at).keeping_reflectors(at.out(1), at.out(2)));
        });
  });
}

heddle_error heddle_det(heddle_plan* plan, Array a, Array det, Array status) {
  return guarded([&] {
    return Call(plan, {{"a", a, 2, Use::read}, {"det", det, 0, Use::write}}, status)
        .run([&](const auto& at) { return by(Method::lu, linear(at).determinant(at.out(1))); });
  });
}

heddle_error heddle_slogdet(heddle_plan* plan, Array a, Array sign, Array logabsdet, Array status) {
  return guarded([&] {
    return Call(plan,
                {{"a", a, 2, Use::read},
                 {"sign", sign, 0, Use::write},
                 {"logabsdet", logabsdet, 0, Use::write, reals}},
                status)
        .run([&](const auto& at) {
          return by(Method::lu, linear(at).determinant(at.out(1), at.reals(2)));
        });
  });
}

heddle_error heddle_lstsq(heddle_plan* plan, Array a, Array b, Array x, Array rank, Array status,
                          double rcond) {
  return guarded([&] {
    const int sides = sides_rank(a, b);
    return Call(plan,
                {{"a", a, 2, Use::read},
                 {"b", b, sides, Use::read},
                 {"x", x, sides, Use::write},
                 {"rank", rank, 0, Use::write, integers}},
                status)
        .run([&](const auto& at) {
          return by(
              Method::least_squares,
              linear(at).solving(at.in(1), at.out(2)).ranking(at.integers(3), cutoff_of(rcond)));
        });
  });
}

heddle_error heddle_pinv(heddle_plan* plan, Array a, Array x, Array rank, Array status,
                         double rcond) {
  return guarded([&] {
    return Call(plan,
                {{"a", a, 2, Use::read},
                 {"x", x, 2, Use::write},
                 {"rank", rank, 0, Use::write, integers}},
                status)
        .run([&](const auto& at) {
          return by(Method::least_squares,
                    linear(at).inverting(at.out(1)).ranking(at.integers(2), cutoff_of(rcond)));
        });
  });
}

heddle_error heddle_trsm(heddle_plan* plan, Array a, Array b, Array status, unsigned flags) {
  return guarded([&] {
    const TrsmOptions options{flags & HEDDLE_RIGHT ? Side::right : Side::left, triangle_of(flags),
                              op_of(flags & HEDDLE_TRANSPOSE_A, flags & HEDDLE_CONJUGATE_A),
                              (flags & HEDDLE_UNIT_DIAGONAL) != 0};
    return Call(plan, {{"a", a, 2, Use::read}, {"b", b, sides_rank(a, b), Use::write}}, status,
                flags,
                HEDDLE_RIGHT | HEDDLE_UPPER | HEDDLE_UNIT_DIAGONAL | HEDDLE_TRANSPOSE_A |
                    HEDDLE_CONJUGATE_A)
        .run([&](const auto& at) {
          return by(Method::triangular, linear(at).square().substituting(at.out(1), options));
        });
  });
}

heddle_error heddle_gemm(heddle_plan* plan, Array a, Array b, Array c, const void* alpha,
                         const void* beta, unsigned flags) {
  return guarded([&] {
    return Call(plan, {{"a", a, 2, Use::read}, {"b", b, 2, Use::read}, {"c", c, 2, Use::write}},
                nullptr, flags,
                HEDDLE_TRANSPOSE_A | HEDDLE_CONJUGATE_A | HEDDLE_TRANSPOSE_B | HEDDLE_CONJUGATE_B)
        .run([&]<GivenScalar Given>(const Arrays<Given>& at) {
          const struct {
            Given alpha, beta;
            Op op_a, op_b;
          } options{alpha ? *static_cast<const Given*>(alpha) : Given(1),
                    beta ? *static_cast<const Given*>(beta) : Given(0),
                    op_of(flags & HEDDLE_TRANSPOSE_A, flags & HEDDLE_CONJUGATE_A),
                    op_of(flags & HEDDLE_TRANSPOSE_B, flags & HEDDLE_CONJUGATE_B)};
          return blas::detail::batch_of(at.in(0), at.in(1), at.out(2), options);
        });
  });
}
