// The dense routines of heddle.f90.
#include <vector>

#include <heddle/backends/fortran/descriptors.hpp>

using namespace heddle::fortran;

// An argument's name in Fortran is its name here.
#define MATRICES(x) Array(#x, x, 2)
#define VECTORS(x) Array(#x, x, 1)
#define NUMBERS(x) Array(#x, x, 0)
#define SIDES(x, a) Array(#x, x, b->rank < (a)->rank ? 1 : 2)

namespace {

using Option = const int*;

heddle_plan* plan_of(heddle_plan* const* plan) { return plan ? *plan : nullptr; }

unsigned flags_of(Option flags) { return static_cast<unsigned>(value_or(flags, 0)); }

/// Calls visit(entry) for each integer, in Fortran's order.
template <std::invocable<int&> Visit>
void for_each_pivot(Given pivots, const Visit& visit) {
  const std::int64_t size = size_of(pivots);
  for (std::int64_t place = 0; place < size; ++place) {
    char* at = static_cast<char*>(pivots->base_addr);
    std::int64_t rest = place;
    for (int r = 0; r < pivots->rank; rest /= pivots->dim[r++].extent)
      at += rest % pivots->dim[r].extent * pivots->dim[r].sm;
    visit(*reinterpret_cast<int*>(at));
  }
}

const void* factor_of(const char* name, Given factor, Given c) {
  if (factor && (factor->rank != 0 || factor->type != c->type))
    fail(name, " must be a scalar of c's type and kind");
  return factor ? factor->base_addr : nullptr;
}

}  // namespace

HEDDLE_FORTRAN heddle_fortran_plan_create(heddle_plan** plan, Option threads, int* stat) {
  finish("heddle_create", heddle_plan_create(plan, value_or(threads, 0)), nullptr, stat);
}

HEDDLE_FORTRAN heddle_fortran_plan_destroy(heddle_plan** plan) {
  heddle_plan_destroy(*plan);
  *plan = nullptr;
}

HEDDLE_FORTRAN heddle_fortran_eigh(Given a, Given w, Given v, Given status, Given b, Option first,
                                   Option flags, heddle_plan** plan, int* stat) {
  run("heddle_eigh", status, stat, [&] {
    if (first && a->rank >= 2 && (*first < 1 || *first > a->dim[0].extent + 1))
      fail("first must be from 1 to ", a->dim[0].extent, ", but is ", *first);
    return heddle_eigh(plan_of(plan), MATRICES(a), MATRICES(b), VECTORS(w), MATRICES(v),
                       NUMBERS(status), value_or(first, 1) - 1, flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_eigh_between(Given a, double lower, double upper, Given found,
                                           Given w, Given v, Given status, Given b, Option flags,
                                           heddle_plan** plan, int* stat) {
  run("heddle_eigh_between", status, stat, [&] {
    return heddle_eigh_between(plan_of(plan), MATRICES(a), MATRICES(b), VECTORS(w), MATRICES(v),
                               NUMBERS(found), NUMBERS(status), lower, upper, flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_svd(Given a, Given s, Given u, Given vh, Given status, Option flags,
                                  heddle_plan** plan, int* stat) {
  run("heddle_svd", status, stat, [&] {
    return heddle_svd(plan_of(plan), MATRICES(a), MATRICES(u), VECTORS(s), MATRICES(vh),
                      NUMBERS(status), flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_polar(Given a, Given r, Given p, Given status, Option flags,
                                    heddle_plan** plan, int* stat) {
  run("heddle_polar", status, stat, [&] {
    return heddle_polar(plan_of(plan), MATRICES(a), MATRICES(r), MATRICES(p), NUMBERS(status),
                        flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_solve(Given a, Given b, Given x, Given status, Option flags,
                                    heddle_plan** plan, int* stat) {
  run("heddle_solve", status, stat, [&] {
    return heddle_solve(plan_of(plan), MATRICES(a), SIDES(b, a), SIDES(x, a), NUMBERS(status),
                        flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_inv(Given a, Given x, Given status, Option flags, heddle_plan** plan,
                                  int* stat) {
  run("heddle_inv", status, stat, [&] {
    return heddle_inv(plan_of(plan), MATRICES(a), MATRICES(x), NUMBERS(status), flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_cholesky(Given a, Given l, Given status, Option flags,
                                       heddle_plan** plan, int* stat) {
  run("heddle_cholesky", status, stat, [&] {
    return heddle_cholesky(plan_of(plan), MATRICES(a), MATRICES(l), NUMBERS(status),
                           flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_cholesky_solve(Given l, Given b, Given x, Given status,
                                             heddle_plan** plan, int* stat) {
  run("heddle_cholesky_solve", status, stat, [&] {
    return heddle_cholesky_solve(plan_of(plan), MATRICES(l), SIDES(b, l), SIDES(x, l),
                                 NUMBERS(status));
  });
}

HEDDLE_FORTRAN heddle_fortran_lu(Given a, Given lu, Given pivots, Given status, heddle_plan** plan,
                                 int* stat) {
  run("heddle_lu", status, stat, [&] {
    const heddle_error error =
        heddle_lu(plan_of(plan), MATRICES(a), MATRICES(lu), VECTORS(pivots), NUMBERS(status));
    if (error <= HEDDLE_MATRIX_FAILED) for_each_pivot(pivots, [](int& row) { ++row; });
    return error;
  });
}

HEDDLE_FORTRAN heddle_fortran_lu_solve(Given lu, Given pivots, Given b, Given x, Given status,
                                       heddle_plan** plan, int* stat) {
  run("heddle_lu_solve", status, stat, [&] {
    const Array given("pivots", pivots, 1);
    heddle_array from_zero = *static_cast<const heddle_array*>(given);
    std::vector<int> rows;
    if (from_zero.type == HEDDLE_INT32)
      for_each_pivot(pivots, [&](int row) { rows.push_back(std::max(row, 0) - 1); });
    from_zero.data = rows.empty() ? from_zero.data : rows.data();
    from_zero.strides = nullptr;
    return heddle_lu_solve(plan_of(plan), MATRICES(lu), &from_zero, SIDES(b, lu), SIDES(x, lu),
                           NUMBERS(status));
  });
}

HEDDLE_FORTRAN heddle_fortran_qr(Given a, Given q, Given r, Given status, heddle_plan** plan,
                                 int* stat) {
  run("heddle_qr", status, stat, [&] {
    return heddle_qr(plan_of(plan), MATRICES(a), MATRICES(q), MATRICES(r), NUMBERS(status));
  });
}

HEDDLE_FORTRAN heddle_fortran_det(Given a, Given det, Given status, heddle_plan** plan, int* stat) {
  run("heddle_det", status, stat,
      [&] { return heddle_det(plan_of(plan), MATRICES(a), NUMBERS(det), NUMBERS(status)); });
}

HEDDLE_FORTRAN heddle_fortran_slogdet(Given a, Given sign, Given logabsdet, Given status,
                                      heddle_plan** plan, int* stat) {
  run("heddle_slogdet", status, stat, [&] {
    return heddle_slogdet(plan_of(plan), MATRICES(a), NUMBERS(sign), NUMBERS(logabsdet),
                          NUMBERS(status));
  });
}

HEDDLE_FORTRAN heddle_fortran_lstsq(Given a, Given b, Given x, Given rank, Given status,
                                    const double* rcond, heddle_plan** plan, int* stat) {
  run("heddle_lstsq", status, stat, [&] {
    return heddle_lstsq(plan_of(plan), MATRICES(a), SIDES(b, a), SIDES(x, a), NUMBERS(rank),
                        NUMBERS(status), value_or(rcond, -1.0));
  });
}

HEDDLE_FORTRAN heddle_fortran_pinv(Given a, Given x, Given rank, Given status, const double* rcond,
                                   heddle_plan** plan, int* stat) {
  run("heddle_pinv", status, stat, [&] {
    return heddle_pinv(plan_of(plan), MATRICES(a), MATRICES(x), NUMBERS(rank), NUMBERS(status),
                       value_or(rcond, -1.0));
  });
}

HEDDLE_FORTRAN heddle_fortran_trsm(Given a, Given b, Given status, Option flags, heddle_plan** plan,
                                   int* stat) {
  run("heddle_trsm", status, stat, [&] {
    return heddle_trsm(plan_of(plan), MATRICES(a), SIDES(b, a), NUMBERS(status), flags_of(flags));
  });
}

HEDDLE_FORTRAN heddle_fortran_gemm(Given a, Given b, Given c, Given alpha, Given beta, Option flags,
                                   heddle_plan** plan, int* stat) {
  run("heddle_gemm", nullptr, stat, [&] {
    return heddle_gemm(plan_of(plan), MATRICES(a), MATRICES(b), MATRICES(c),
                       factor_of("alpha", alpha, c), factor_of("beta", beta, c), flags_of(flags));
  });
}
