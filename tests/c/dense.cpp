// What only C and Fortran reach. tests/python compares the other routines with NumPy's.
#include <catch2/catch_template_test_macros.hpp>
#include <cmath>
#include <limits>

#include "c/support.hpp"

namespace from_c {

TEMPLATE_TEST_CASE("factors solve systems again", "", float, double, std::complex<float>, Complex) {
  const double small = 1000 * std::numeric_limits<decltype(std::abs(TestType()))>::epsilon();
  for (const std::int64_t n : {3, 70}) {
    auto a = definite<TestType>(9, n), b = random<TestType>({9, n, 2});
    Owned<TestType> factors{9, n, n}, x{9, n, 2}, y{9, n, 2};
    REQUIRE(heddle_cholesky(nullptr, a, factors, nullptr, HEDDLE_UPPER) == HEDDLE_OK);
    REQUIRE(heddle_cholesky_solve(nullptr, factors, b, x, nullptr) == HEDDLE_OK);
    CHECK(residual(a, x, b) < small);

    y.values = b.values;
    REQUIRE(heddle_trsm(nullptr, factors, y, nullptr, 0) == HEDDLE_OK);
    REQUIRE(heddle_trsm(nullptr, factors, y, nullptr, HEDDLE_TRANSPOSE_A | HEDDLE_CONJUGATE_A) ==
            HEDDLE_OK);
    CHECK(residual(a, y, b) < small);

    for (std::int64_t j = 0; j < n; ++j) std::swap(a(4, 0, j), a(4, 2, j));
    Owned<int> pivots{9, n};
    REQUIRE(heddle_lu(nullptr, a, factors, pivots, nullptr) == HEDDLE_OK);
    CHECK(pivots.values[4 * n] == 2);
    REQUIRE(heddle_lu_solve(nullptr, factors, pivots, b, x, nullptr) == HEDDLE_OK);
    CHECK(residual(a, x, b) < small);
  }
}

TEST_CASE("gemm takes its factors and flags") {
  auto a = random<Complex>({5, 4, 3}), b = random<Complex>({2, 4}, 2),
       c = random<Complex>({5, 3, 2}, 3);
  auto before = c;
  const Complex alpha(1, 2), beta(0, -1);
  REQUIRE(heddle_gemm(nullptr, a, b, c, &alpha, &beta,
                      HEDDLE_TRANSPOSE_A | HEDDLE_CONJUGATE_A | HEDDLE_TRANSPOSE_B) == HEDDLE_OK);
  for (int at = 0; at < 30; ++at) {
    const int n = at / 6, i = at / 2 % 3, j = at % 2;
    Complex sum = beta * before(n, i, j);
    for (int k = 0; k < 4; ++k) sum += alpha * std::conj(a(n, k, i)) * b(0, j, k);
    CHECK(std::abs(c(n, i, j) - sum) < 1e-14);
  }
}

TEST_CASE("funm calls a function with its context") {
  auto a = definite<double>(11, 5);
  Owned<double> root{11, 5, 5};
  double power = 0.5;
  const auto raise = [](double w, void* given) {
    return std::pow(w, *static_cast<double*>(given));
  };
  REQUIRE(heddle_funm(nullptr, a, root, nullptr, raise, &power, 0) == HEDDLE_OK);
  CHECK(residual(root, root, a) < 1e-12);
}

TEST_CASE("a matrix that fails is named, and the others are solved") {
  // Six matrices of order 1 in a 2 x 3 batch, whose rows lie apart.
  const std::array<double, 8> values{1, 2, 4, -7, 5, 0, 0, -7};
  const Extents extents{2, 3, 1, 1}, strides{4, 1, 1, 1};
  const heddle_array a{values.data(), HEDDLE_FLOAT64, 4, extents.data(), strides.data()};
  Owned<double> x{2, 3, 1, 1};
  Owned<int> status{2, 3};
  for (const heddle_array* wanted : {static_cast<const heddle_array*>(status), {}}) {
    CHECK(heddle_inv(nullptr, &a, x, wanted, 0) == HEDDLE_MATRIX_FAILED);
    CHECK_THAT(heddle_message(), ContainsSubstring("matrix (1, 1) failed: singular (2 of 6"));
    CHECK(heddle_last_failure().index == 4);
    CHECK(x.values[3] == 0.2);
    CHECK(std::isnan(x.values[5]));
  }
  CHECK(status.values ==
        std::vector<int>{0, 0, 0, 0, HEDDLE_STATUS_SINGULAR, HEDDLE_STATUS_SINGULAR});
}

TEST_CASE("a result may be its input, but must not overlap it in another way") {
  auto a = definite<double>(12, 3);
  auto x = a, both = a;
  REQUIRE(heddle_inv(nullptr, a, x, nullptr, 0) == HEDDLE_OK);
  const Extents extents{2, 4, 3, 3}, strides{54, 9, 3, 1}, backwards{-54, 9, 3, 1};
  const heddle_array some{both.values.data(), HEDDLE_FLOAT64, 4, extents.data(), strides.data()};
  const heddle_array turned{&both.values[54], HEDDLE_FLOAT64, 4, extents.data(), backwards.data()};
  refused(heddle_inv(nullptr, &some, &turned, nullptr, 0), "x must not share its memory with a");
  CHECK(both.values == a.values);
  REQUIRE(heddle_inv(nullptr, &some, &some, nullptr, 0) == HEDDLE_OK);
  CHECK(std::abs(both(7, 1, 2) - x(7, 1, 2)) < 1e-15);
  CHECK(both(5, 1, 2) == a(5, 1, 2));
}

TEST_CASE("wrong arguments are named, and nothing is written") {
  auto a = definite<double>(4, 3);
  Owned<double> w{4, 3}, v{4, 3, 3};
  const auto eigh = [&](const heddle_array* matrices, const heddle_array* values,
                        const heddle_array* vectors, unsigned flags = 0) {
    return heddle_eigh(nullptr, matrices, nullptr, values, vectors, nullptr, 0, flags);
  };
  refused(eigh(nullptr, w, v), "a is needed");
  refused(eigh(a, nullptr, v), "w is needed");
  refused(eigh(a, Owned<float>{4, 3}, v), "w must hold float64, but holds float32");
  refused(eigh(Owned<int>{4, 3, 3}, w, v), "not integers");
  refused(eigh(a, Owned<double>{4, 5}, v), "w must have at most 3 entries");
  refused(eigh(a, Owned<double>{5, 3}, v), "w must be a batch of (4)");
  refused(eigh(a, Owned<double>{3}, v), "w must be a batch of (4)");
  refused(eigh(a, w, Owned<double>{4, 3, 2}), "for each matrix, v must have extents (3, 3)");
  refused(eigh(Owned<double>{4, 2, 3}, w, v), "a must be square");
  refused(eigh(Owned<double>{3}, w, v), "a must have a rank of at least 2");
  refused(eigh(a, w, v, HEDDLE_PROPER), "which this call does not take");
  const Extents extents{4, 3}, still{0, 1}, negative{-4, 3};
  const heddle_array repeated{w.values.data(), HEDDLE_FLOAT64, 2, extents.data(), still.data()};
  refused(eigh(a, &repeated, v), "must not have a stride of 0");
  const heddle_array no_data{nullptr, HEDDLE_FLOAT64, 2, extents.data(), nullptr};
  refused(eigh(a, &no_data, v), "its data is null");
  const heddle_array impossible{w.values.data(), HEDDLE_FLOAT64, 2, negative.data(), nullptr};
  refused(eigh(a, &impossible, v), "cannot have extents (-4, 3)");
  const heddle_array untyped{w.values.data(), {}, 2, extents.data(), nullptr};
  refused(eigh(a, &untyped, v), "must have a heddle_type");
  refused(heddle_inv(nullptr, a, v, nullptr, HEDDLE_UPPER), "only for a positive definite");
  refused(heddle_set_threads(-1), "threads must be from 0");
  CHECK(w.values == std::vector<double>(12));
  CHECK(v.values == std::vector<double>(36));
}

TEST_CASE("an empty batch and an empty matrix are no error") {
  CHECK(heddle_inv(nullptr, Owned<double>{3, 0, 2, 2}, Owned<double>{3, 0, 2, 2}, nullptr, 0) ==
        HEDDLE_OK);
  Owned<double> det{2};
  CHECK(heddle_det(nullptr, Owned<double>{2, 0, 0}, det, nullptr) == HEDDLE_OK);
  CHECK(det.values == std::vector<double>{1, 1});
}

}  // namespace from_c
