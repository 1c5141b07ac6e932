// BLIS takes Heddle's kernels once for each process, so each shape gets a child of its own.
#include <sys/wait.h>
#include <unistd.h>

#include <catch2/catch_template_test_macros.hpp>

#include <heddle/backends/blis/install.hpp>

#include "blas/checks.hpp"
#include "support/environment.hpp"
#include "support/errors.hpp"

namespace {

using Isa = blas::isa::Native;

template <class S>
obj_t object(num_t type, blas::Strided<S> x, dim_t m, dim_t n) {
  obj_t result;
  bli_obj_create_with_attached_buffer(type, m, n, const_cast<std::remove_const_t<S>*>(x.data),
                                      x.row_stride, x.column_stride, &result);
  return result;
}

/// gemm against its definition, and trsm as its inverse. The matrix of trsm is bidiagonal with ones
/// on the diagonal, which keeps the numbers whole.
template <class S>
void use_blis(num_t type, ukr::Tally& tally) {
  using T = blas::detail::RealOf<S>;
  constexpr int parts = blas::detail::parts<S>, m = 151, n = 47, k = 530;
  for (const int kind : {1, 2, 3}) {
    const ukr::Layout in_a(kind, m, k), in_b(4 - kind, k, n), in_c(kind, m, n);
    const ukr::Guarded<T> a(parts * in_a.size, 1), b(parts * in_b.size, 2), c(parts * in_c.size, 3);
    std::vector<T> expected(c.begin(), c.end());
    const blas::detail::Product<S> p{m,
                                     n,
                                     k,
                                     S(-2),
                                     in_a.over(reinterpret_cast<const S*>(a.data())),
                                     in_b.over(reinterpret_cast<const S*>(b.data())),
                                     S(1),
                                     in_c.over(reinterpret_cast<S*>(expected.data()))};
    multiply_plainly(p);
    obj_t x = object(type, p.a, m, k), y = object(type, p.b, k, n);
    obj_t z = object(type, in_c.over(reinterpret_cast<S*>(c.data())), m, n);
    bli_gemm(&BLIS_MINUS_TWO, &x, &y, &BLIS_ONE, &z);
    tally.compare(c, expected, "gemm", {sizeof(S), kind});

    for (const side_t side : {BLIS_LEFT, BLIS_RIGHT}) {
      const int size = side == BLIS_LEFT ? m : n;
      std::vector<S> entries(size * size);
      const blas::Strided<S> triangle{entries.data(), 1, size};
      for (int i = 0; i < size; ++i) {
        triangle(i, i) = S(1);
        if (i > 0) (kind == 2 ? triangle(i - 1, i) : triangle(i, i - 1)) = S(-1);
      }
      obj_t t = object(type, triangle, size, size), general = t;
      bli_obj_set_struc(BLIS_TRIANGULAR, &t);
      bli_obj_set_uplo(kind == 2 ? BLIS_UPPER : BLIS_LOWER, &t);
      obj_t solution = object(type, p.c, m, n);
      bli_gemm(&BLIS_ONE, side == BLIS_LEFT ? &general : &solution,
               side == BLIS_LEFT ? &solution : &general, &BLIS_ZERO, &z);
      bli_trsm(side, &BLIS_ONE, &t, &z);
      tally.compare(c, expected, "trsm", {sizeof(S), kind, side});
    }
  }
}

/// Whether BLIS is right with these variables, and calls kernels of this shape.
bool works_with(const char* mr, const char* nr, int rows, int columns) {
  std::fflush(nullptr);
  if (const pid_t child = fork(); child != 0) {
    int status = 1;
    waitpid(child, &status, 0);
    return status == 0;
  }
  const Variable set_mr("BLIS_MR_D", mr), set_nr("BLIS_NR_D", nr), single("BLIS_NR_S", "5");
  heddle::blis::install({.count = true});
  ukr::Tally tally;
  use_blis<float>(BLIS_FLOAT, tally);
  use_blis<double>(BLIS_DOUBLE, tally);
  const auto of_float = heddle::blis::calls<float>(), of_double = heddle::blis::calls<double>();
  use_blis<blas::detail::Cx<float>>(BLIS_SCOMPLEX, tally);
  use_blis<blas::detail::Cx<double>>(BLIS_DCOMPLEX, tally);
  const auto size = [](num_t type, auto id) {
    return bli_cntx_get_blksz_def_dt(type, id, bli_gks_query_cntx());
  };
  bool refused = false;
  try {
    heddle::blis::install();
  } catch (const heddle::Error&) {
    refused = true;
  }
  std::printf("%s; %ld tiles, %ld panels\n", tally.text().c_str(), of_double.gemm, of_double.packm);
  std::fflush(nullptr);
  const bool ran = of_double.gemm >= 3 * 151 * 47 / (rows * columns) && of_double.packm > 0 &&
                   of_float.gemm > 0 && of_float.packm > 0;
  const bool shaped = size(BLIS_DOUBLE, BLIS_MR) == rows && size(BLIS_DOUBLE, BLIS_NR) == columns &&
                      size(BLIS_FLOAT, BLIS_NR) == 5;
  _exit(tally.wrong == 0 && ran && shaped && refused ? 0 : 1);
}

}  // namespace

TEST_CASE("BLIS runs Heddle's kernels in gemm and trsm, in the shape that is asked for") {
  using Usual = blas::Microkernel<Isa, double>;
  const int lanes = blas::detail::Vectors<Isa, double>::width();
  const std::string two = std::to_string(2 * lanes);
  CHECK(works_with("", "", Usual::mr(), Usual::nr()));
  CHECK(works_with(two.c_str(), " 4 ", 2 * lanes, 4));
  if (blas::detail::fitting_tiles<Isa, double>[0].scalars == 1)
    CHECK(works_with("3", two.c_str(), 3, 2 * lanes));
}

TEST_CASE("a shape that does not exist is refused") {
  {
    const Variable mr("BLIS_MR_D", "999");
    CHECK_ERROR(heddle::blis::install(), "no kernel has BLIS_MR_D=999 and BLIS_NR_D=0");
  }
  const Variable nr("BLIS_NR_S", "6x");
  CHECK_ERROR(heddle::blis::install(), "BLIS_NR_S is \"6x\", but must be an integer");
}

TEMPLATE_TEST_CASE("every kernel of the native family meets the contract", "", float, double) {
  const auto kernels = blas::family<Isa, TestType>();
  REQUIRE(kernels.size() == blas::detail::fitting_tiles<Isa, TestType>.size());
  ukr::Tally tally;
  for (const auto& kernel : kernels) ukr::check_contract(kernel, tally);
  CHECK(tally.first_wrong.empty());
}
