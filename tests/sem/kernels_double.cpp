#include <catch2/generators/catch_generators_range.hpp>

#include "sem/kernels.hpp"

TEST_CASE("every kernel agrees with the reference in double") {
  const Kind kind = GENERATE(Kind::affine, Kind::trilinear, Kind::stored);
  KernelCheck<double, swept, heddle::Auto>(kind, GENERATE(range(2, swept.last + 3))).all();
}
