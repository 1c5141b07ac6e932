// The emulator and the kernels share each lane layout, so a mistake in one would cancel. Here the
// layouts meet the vendors' own statements, which are in another form.
#include <catch2/catch_template_test_macros.hpp>

#include "support/gpu.hpp"

namespace {

bool is(const simt::Entry& entry, int row, int column, int product = 0) {
  return entry.row == row && entry.column == column && entry.product == product;
}

}  // namespace

// CUTLASS's MMA_Traits<SM80_8x8x4_F64F64F64F64_TN> map (thread % 4, thread / 4, value) to a
// column-major offset: with strides (8, 1) in A (M x K) and in B (N x K), and (16, 1, 8) in C.
TEST_CASE("DMMA's lanes are those of CUTLASS") {
  using I = simt::cuda::Dmma8x8x4;
  for (int lane = 0; lane < 32; ++lane) {
    const int operand = 8 * (lane % 4) + lane / 4;
    CHECK(is(I::a(lane), operand % 8, operand / 8));
    CHECK(is(I::b(lane), operand / 8, operand % 8));
    for (int value = 0; value < 2; ++value) {
      const int result = 16 * (lane % 4) + lane / 4 + 8 * value;
      CHECK(is(I::c(lane, value), result % 8, result / 8));
    }
  }
}

// AMD's matrix instruction calculator maps entries to lanes and registers, alike for CDNA 2 and 3.
TEMPLATE_TEST_CASE("the lanes of MFMA 16x16x4 are those of AMD's calculator", "", float, double) {
  using I = simt::hip::Mfma16x16x4<TestType>;
  for (int i = 0; i < 16; ++i) {
    for (int k = 0; k < 4; ++k) CHECK((is(I::a(16 * k + i), i, k) && is(I::b(16 * k + i), k, i)));
    for (int j = 0; j < 16; ++j) {
      CHECK(
          is(sizeof(TestType) == 8 ? I::c(16 * (i % 4) + j, i / 4) : I::c(16 * (i / 4) + j, i % 4),
             i, j));
    }
  }
}

TEST_CASE("the lanes of MFMA 4x4x4 are those of AMD's calculator") {
  using I = simt::hip::Mfma4x4x4;
  for (int n = 0; n < 64; ++n) {
    const int block = n / 16, x = n / 4 % 4, y = n % 4;
    CHECK(is(I::a(4 * block + 16 * y + x), x, y, block));
    CHECK(is(I::b(4 * block + 16 * x + y), x, y, block));
    CHECK(is(I::c(16 * x + 4 * block + y, 0), x, y, block));
  }
}
