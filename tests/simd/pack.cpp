#include <catch2/catch_template_test_macros.hpp>

#include "simd/checks.hpp"

namespace {
void report(bool right, const std::string& name) {
  INFO(name);
  CHECK(right);
}
}  // namespace

TEMPLATE_TEST_CASE("this build's instruction set agrees with scalar arithmetic", "", float,
                   double) {
  check_instruction_set<TestType, heddle::simd::Native, 5>(report);
}

TEMPLATE_TEST_CASE("the portable form agrees with scalar arithmetic", "", float, double) {
  check_instruction_set<TestType, heddle::simd::Portable<>, 3, 6>(report);
}

TEMPLATE_TEST_CASE("vectors of 512 bits agree with scalar arithmetic", "", float, double) {
  check_arithmetic<TestType, heddle::simd::width<TestType, Wide>, Wide>(report);
  check_interleaving<TestType, Wide>(report);
}

TEST_CASE("a formula written once serves a number and a pack") {
  const auto formula = []<heddle::simd::Lanes V>(const V& x) {
    using namespace heddle::simd;
    return select(x < V(0), sqrt(abs(x)), mul_add(x, x, heddle::simd::max(x, V(1))));
  };
  for (const double x : {-4.0, 0.5, 3.0})
    CHECK(formula(heddle::simd::Pack<double>(x))[1] == formula(x));
  CHECK(formula(-4.0) == 2);
  CHECK(formula(3.0) == 12);
}
