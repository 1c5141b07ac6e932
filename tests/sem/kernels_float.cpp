#include <catch2/generators/catch_generators_range.hpp>

#include "sem/kernels.hpp"

TEST_CASE("every kernel agrees with the reference in float") {
  const Kind kind = GENERATE(Kind::affine, Kind::trilinear, Kind::stored);
  KernelCheck<float, swept, heddle::Auto>(kind, GENERATE(range(2, swept.last + 3))).all();
}
