#include <catch2/catch_template_test_macros.hpp>

#include "blas/cases.hpp"
#include "support/errors.hpp"

namespace {
constexpr auto one_line = [](const auto& a, const auto& b, const auto& c, const auto& options) {
  heddle::gemm(a, b, c, options);
};
}  // namespace

TEMPLATE_TEST_CASE("gemm is right in every layout", "", float, double, Kokkos::complex<float>,
                   Kokkos::complex<double>) {
  for (const blas::Extents& extents : {blas::Extents{0, 3, 2},
                                       {3, 0, 2},
                                       {4, 3, 0, 2},
                                       {2, 2, 2, 0},
                                       {1, 1, 1},
                                       {1, 37, 9},
                                       {41, 1, 70, 2},
                                       {5, 7, 3, 900},
                                       {33, 18, 1},
                                       {3, 2, 700},
                                       {12, 9, 11, 21},
                                       {30, 17, 20, 19},
                                       {1, 1, 5000, 3},
                                       {3, 1, 4200},
                                       {2100, 1, 3},
                                       {40, 5, 1100},
                                       {140, 300, 2},
                                       {19, 90, 131},
                                       {64, 64, 64, 2}}) {
    check_gemm_on<TestType>(Host{}, extents, 24, one_line);
  }
  // Past a block in each direction, and shared among the threads.
  for (const blas::Extents& extents :
       {blas::Extents{701, 45, 530}, {9, 9001, 5}, {130, 150, 40, 2}}) {
    check_gemm_on<TestType>(Host{}, extents, 4, one_line);
  }
}

TEMPLATE_TEST_CASE("gemm is right on interleaved batches of any length", "", float, double,
                   Kokkos::complex<float>, Kokkos::complex<double>) {
  for (const blas::Index batch : {2, 3, 4, 5, 11, 37}) {
    for (const auto& [m, n, k] :
         {std::array{1, 1, 701}, {2, 3, 300}, {45, 1, 60}, {41, 27, 1}, {35, 9, 3}, {23, 30, 26}})
      check_gemm_on<TestType>(Host{}, {m, n, k, batch}, 8, one_line, true);
  }
  check_gemm_on<TestType>(Host{}, {5, 6, 7, 1100}, 8, one_line, true);
}

TEST_CASE("gemm of floats into doubles is right in every layout") {
  for (const blas::Extents& extents : {blas::Extents{0, 3, 2},
                                       {4, 3, 0, 2},
                                       {1, 1, 9001},
                                       {1100, 1, 21, 2},
                                       {1, 9, 2100},
                                       {5, 7, 3, 900},
                                       {3, 700, 41},
                                       {100, 90, 401},
                                       {12, 9, 11, 35},
                                       {131, 150, 530},
                                       {129, 140, 3, 9}}) {
    check_gemm_on<double, float>(Host{}, extents, 12, one_line);
  }
  check_gemm_on<double, float>(Host{}, {6, 5, 4, 1001}, 4, one_line, true);
}

TEST_CASE("gemm of floats into doubles rounds no product and no sum to float") {
  for (const auto [m, n] : {std::array{3, 2}, {40, 1}, {150, 140}}) {
    const int k = 300;
    const Kokkos::View<float**, Host> a("a", m, k), b("b", k, n);
    const Kokkos::View<double***, Host> c("c", 2, m, n);  // which shares them
    Kokkos::deep_copy(a, 4097.0F);
    Kokkos::deep_copy(b, 16777215.0F);
    heddle::gemm(a, b, c);
    CHECK(std::count(c.data(), c.data() + c.size(), k * 4097.0 * 16777215.0) == 2 * m * n);
  }
}

TEST_CASE("gemm takes matrices, shared operands, const and std::complex") {
  const Kokkos::View<double**, Kokkos::LayoutLeft, Host> turn("turn", 2, 2);
  turn(0, 1) = -1, turn(1, 0) = 1;
  const Kokkos::View<double***, Kokkos::LayoutRight, Host> x("x", 3, 2, 1), y("y", 3, 2, 1);
  for (int n = 0; n < 3; ++n) x(n, 0, 0) = n, x(n, 1, 0) = 10;
  heddle::gemm(Host{}, Kokkos::View<const double**, Kokkos::LayoutLeft, Host>(turn), x, y,
               {.alpha = 2});
  for (int n = 0; n < 3; ++n) CHECK((y(n, 0, 0) == -20 && y(n, 1, 0) == 2 * n));

  using Z = std::complex<double>;
  alignas(16) Z data[4] = {{1, 2}, {3, -4}};
  const Kokkos::View<Z**, Host> z(data, 2, 1), norm(data + 2, 1, 1);
  heddle::gemm(z, z, norm, {.op_a = Op::conjugate_transpose});
  CHECK(data[2] == Z(30, 0));
  const Kokkos::View<Z**, Host> shifted(reinterpret_cast<Z*>(reinterpret_cast<double*>(data) + 5),
                                        1, 1);
  CHECK_ERROR(heddle::gemm(z, z, shifted, {.op_a = Op::transpose}),
              "c must be aligned to 16 bytes");
}

TEST_CASE("gemm specialises on extents that are part of the types") {
  const Kokkos::View<double* [3][5], Host> a("a", 7);
  const Kokkos::View<double* [3][2], Host> b("b", 7);
  const Kokkos::View<double* [5][2], Host> c("c", 7);
  for (std::size_t n = 0; n < a.size(); ++n) a.data()[n] = static_cast<double>(n % 11);
  for (std::size_t n = 0; n < b.size(); ++n) b.data()[n] = static_cast<double>(n % 5);
  heddle::gemm(a, b, c, {.op_a = Op::transpose});
  for (int n = 0; n < 70; ++n) {
    const int at = n / 10, i = n / 2 % 5, j = n % 2;
    CHECK(c(at, i, j) ==
          a(at, 0, i) * b(at, 0, j) + a(at, 1, i) * b(at, 1, j) + a(at, 2, i) * b(at, 2, j));
  }
}

TEST_CASE("gemm's bits depend on neither the threads nor the route") {
  const int m = 300, n = 211, k = 600;
  const Kokkos::View<double**, Kokkos::LayoutLeft, Host> a("a", m, k), b("b", k, n), c("c", m, n);
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  for (const auto& view : {a, b, c})
    std::generate_n(view.data(), view.size(), [&] { return normal(random); });
  const std::vector<double> before(c.data(), c.data() + c.size());
  heddle::gemm(a, b, c, {.alpha = 0.3, .beta = -1.7});

  const auto& blocked = blas::detail::Blocked<double>::usual();
  for (int route = 0; route < 4; ++route) {
    std::vector<double> alone = before;
    const blas::detail::Product<double> p{
        m, n, k, 0.3, {a.data(), 1, m}, {b.data(), 1, k}, -1.7, {alone.data(), 1, m}};
    blocked(p, {route / 2 == 0, route % 2 == 0},
            blas::detail::Workspace<double>(blocked.workspace(p, {})).data());
    CHECK(std::ranges::equal(alone, std::span(c.data(), c.size())));
  }
}

TEST_CASE("gemm names what is wrong, and writes nothing") {
  using Matrix = Kokkos::View<double**, Host>;
  using Batch = Kokkos::View<double***, Host>;
  const Matrix a("a", 2, 3), b("b", 3, 4), c("c", 2, 4), square("square", 3, 3);
  c(0, 0) = 5;
  CHECK_ERROR(heddle::gemm(a, a, c), "op(b) must have 3 rows, as op(a) has columns, but has 2");
  CHECK_ERROR(heddle::gemm(a, square, c), "c must be 2 x 3, but is 2 x 4");
  CHECK_ERROR(heddle::gemm(Kokkos::View<double*, Host>("v", 3), b, c),
              "a must be a matrix or a batch of them, but has extents (3)");
  CHECK_ERROR(heddle::gemm(a, Batch("b", 5, 3, 4), c),
              "b must hold 1 matrices, as c does, but holds 5");
  CHECK_ERROR(heddle::gemm(square, b, b), "c must not share its memory with b");
  const Kokkos::View<double**, Kokkos::HostSpace> wide("wide", 2, 5);
  const auto block = [&](int first) {
    return Kokkos::subview(wide, Kokkos::ALL, std::pair(first, first + 2));
  };
  CHECK_ERROR(heddle::gemm(block(0), block(0), block(1)), "c must not share its memory with a");
  wide(0, 0) = 3;
  heddle::gemm(block(0), block(0), block(2));
  CHECK(wide(0, 2) == 9);
  CHECK(c(0, 0) == 5);
}
