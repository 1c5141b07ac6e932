// gemv, syrk and herk, on the host and on a GPU, against plain sums of whole numbers.
#include <catch2/catch_template_test_macros.hpp>

#include "blas/cases.hpp"
#include "support/errors.hpp"
#include "support/foreign_space.hpp"
#include "support/gpu.hpp"

namespace {

using blas::Index;

template <class S, class Space>
void check_gemv(const Space& space, Index m, Index k, Index batch, int trials) {
  check_gemm_on<S>(space, {m, 1, k, batch}, trials,
                   [&](const auto& a, const auto& b, const auto& c, auto options) {
                     if (options.op_b != Op::none) return heddle::gemm(space, a, b, c, options);
                     heddle::gemv(space, a, Kokkos::subview(b, Kokkos::ALL, Kokkos::ALL, 0),
                                  Kokkos::subview(c, Kokkos::ALL, Kokkos::ALL, 0),
                                  {options.alpha, options.beta, options.op_a});
                   });
}

template <class S, class Space>
void check_syrk(const Space& space, Index n, Index k, Index batch, int trials) {
  using N = blas::detail::EntryFor<S>;
  using T = blas::detail::RealOf<N>;
  std::mt19937 random(static_cast<unsigned>(n));
  for (int trial = 0; trial < trials; ++trial) {
    const auto pick = [&](int limit) { return static_cast<int>(random() % limit); };
    const Op op = Op(pick(4));
    const bool hermitian = trial % 2 == 1, upper = pick(2) == 1,
               turns = blas::detail::transposes(op);
    const T alpha = static_cast<T>(pick(4) - 1), beta = static_cast<T>(pick(3));
    Stored<S, Space> a(space, pick(5), batch, turns ? k : n, turns ? n : k, random, alpha == 0);
    Stored<S, Space> c(space, pick(5), batch, n, n, random, beta == 0);
    CAPTURE(n, k, trial);
    hermitian ? heddle::herk(space, a.view, c.view, {alpha, beta, op, heddle::Triangle(upper)})
              : heddle::syrk(space, a.view, c.view, {alpha, beta, op, heddle::Triangle(upper)});
    for (Index at = 0; at < batch * n * n; ++at) {
      const Index i = at % n, j = at / n % n;
      if (upper ? i > j : i < j) continue;
      const blas::Strided<N> x = turns ? a.on_host(at / n / n).transposed() : a.on_host(at / n / n);
      N sum(0);
      for (Index l = 0; l < k && alpha != 0; ++l)
        sum = sum + x(i, l) * blas::detail::conj_if(hermitian, x(j, l));
      N& entry = c.on_host(at / n / n)(i, j);
      entry = blas::detail::conj_if(blas::detail::conjugates(op), sum) * alpha +
              (beta == 0 ? N(0) : entry * beta);
      if (hermitian && i == j) entry = N(blas::detail::real(entry));
    }
    const auto found = heddle::detail::download(space, c.memory);
    ukr::Tally tally;
    tally.compare(std::span(found.data(), found.size()), c.values, "", {});
    REQUIRE(tally.right == 1);
  }
}

}  // namespace

TEMPLATE_TEST_CASE("gemv, syrk and herk on the host", "", double, Kokkos::complex<float>) {
  for (const auto& [m, k, batch] : {std::array<Index, 3>{1, 5000, 1},
                                    {3, 300, 2},
                                    {2200, 37, 1},
                                    {45, 2100, 1},
                                    {5, 4, 37},
                                    {40, 30, 11}}) {
    check_gemv<TestType>(Host{}, m, k, batch, 16);
  }
  for (const auto& [n, k, batch] :
       {std::array<Index, 3>{1, 3, 1}, {3, 0, 2}, {4, 5, 150}, {13, 40, 9}, {100, 50, 1}}) {
    check_syrk<TestType>(Host{}, n, k, batch, 16);
  }
}

TEMPLATE_TEST_CASE("syrk and herk on a GPU", "", double, Kokkos::complex<float>) {
  check_syrk<TestType>(EACH_GPU(), 35, 6, 2, 6);
}

TEST_CASE("gemv, syrk and herk on a space that Heddle does not know") {
  check_gemv<Kokkos::complex<float>>(Foreign{}, 5, 4, 3, 4);
  check_syrk<Kokkos::complex<float>>(Foreign{}, 7, 6, 2, 12);
}

TEST_CASE("gemv and syrk name what is wrong") {
  const Kokkos::View<double**, Host> a("a", 2, 3), c("c", 3, 3);
  const Kokkos::View<double*, Host> two("two", 2), three("three", 3);
  CHECK_ERROR(heddle::gemv(a, two, two),
              "x must be a vector or a batch of them with 3 entries, as op(a) has columns");
  CHECK_ERROR(heddle::gemv(c, three, three), "y must not share its memory with x");
  CHECK_ERROR(heddle::syrk(a, c), "c must be 2 x 2, but is 3 x 3");
}
