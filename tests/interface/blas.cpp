#include <heddle/blas.hpp>

#include "interface/support.hpp"

namespace interface::of_blas {

using namespace heddle::blas;
using heddle::Op;

static_assert(MicrokernelIsa<isa::Avx2> && MicrokernelIsa<isa::Avx512> &&
              MicrokernelIsa<isa::Neon> && MicrokernelIsa<isa::Sve> && MicrokernelIsa<isa::Sme> &&
              MicrokernelIsa<isa::Rvv<2>>);
static_assert(Available<isa::Native> &&
              std::same_as<isa::Portable, isa::PortableOn<heddle::simd::Native>>);
static_assert(TileOperation<ByLane> && TileOperation<VectorScalar> && TileOperation<OuterProduct> &&
              TileOperation<Split<2>>);
static_assert(std::same_as<DefaultOperation<isa::Avx2>, Broadcast> &&
              TileShape<DefaultTile<isa::Avx2, float>>);
static_assert(Tile<2, 6, Along::n>::along == Along::n &&
              Tile<2, 6>::size == TileSize{.vectors = 2, .scalars = 6});
static_assert(heddle::Policy<Fma<2>> && heddle::Policy<Dmma<2>> && heddle::Policy<Mfma<1, 4>>);
static_assert(Team<OneThread> && AnyTeam<Kokkos::TeamPolicy<Host>::member_type>);
static_assert(Matrix<View<double**>> && Vector<View<double*>>);
static_assert(Shapes(2, 3, 4).m.first + Shapes(2, 3, 4).n + Shapes(2, 3, 4).k == 9 &&
              Shapes::largest >= 64);

// A call would compile every tile.
using Family = decltype(family<isa::Portable, double>(Along::m));
static_assert(std::same_as<Family::value_type, AnyMicrokernel<double>>);

TEST_CASE("products at three levels") {
  const auto a = matrix(2, 2, {1, 2, 3, 4}), c = matrix(2, 2, {1, 1, 1, 1});
  heddle::gemm(
      a, a, c,
      heddle::GemmOptions<double>{.alpha = 2, .beta = 1, .op_a = Op::transpose, .op_b = Op::none});
  CHECK(c(0, 1) == 29);
  heddle::gemm(Host(), a, a, c, {.op_a = Op::conjugate, .op_b = Op::conjugate_transpose});
  CHECK(c(0, 1) == 11);

  const Gemm<Host, double, heddle::any_size, heddle::Reference> plan(
      Host(), Extents{.m = 2, .n = 2, .k = 2, .batch = 1}, {.search = false});
  plan(a, a, c);
  CHECK((c(0, 1) == 10 && plan.describe() == plan.choice().describe()));

  const View<double*> x("x", 2), y("y", 2);
  x(0) = x(1) = 1;
  SerialGemm<Op::none, Op::transpose>::invoke(1.0, a, a, 0.0, c);
  SerialGemv<>::invoke(1.0, c, x, 0.0, y);
  CHECK(SerialDot::invoke(x, y) == 52);
  const OneThread team;
  TeamGemm<>::invoke(team, 1.0, a, a, 0.0, c);
  team.barrier();
  TeamGemv<>::invoke(team, 1.0, c, x, 0.0, y);
  CHECK((TeamDot::invoke(team, x, y) == 54 && team.rank() == 0 && team.size() == team.sum(1.0)));
}

TEST_CASE("microkernels") {
  using Kernel = Microkernel<isa::Portable, double, Tile<1, 2>, Broadcast, 1>;
  const Kernel::Scalar a[] = {1, 2, 3, 4};
  double packed[4], plain[4], c[4], expected[4];
  const Strided<const double> rows{.data = a, .row_stride = 2, .column_stride = 1};
  CHECK(rows.from(1, 0)(0, 0) == rows.transposed()(0, 1));
  const Index k = 2;
  Kernel::packm(2, k, 1.0, rows,
                Panels<double>{.data = packed, .width = Kernel::mr(), .length = k});
  reference_packm(2, k, 1.0, rows, {plain, Kernel::nr(), k});
  Kernel::gemm(2, 2, k, 1.0, packed, plain, 0.0, {c, 2, 1});
  reference_gemm(2, 2, 2, 2, k, 1.0, packed, plain, 0.0, {expected, 2, 1});
  CHECK((std::ranges::equal(c, expected) && c[1] == 11));

  const AnyMicrokernel<double> any = Kernel::any().turned(Along::n);
  CHECK((any.isa == "portable" && any.operation == "broadcast" && any.size.scalars == 2));
  CHECK((any.along == Along::n && any.unroll == 1 && any.mr == 2 && any.nr == 2));
  any.packm(2, k, 2.0, rows, {packed, any.mr, k});
  any.gemm(2, 2, k, 1.0, packed, plain, 0.0, {c, 2, 1});
  CHECK(c[1] == 22);
}

TEST_CASE("gemv, syrk and herk") {
  const auto a = matrix(2, 2, {1, 2, 3, 4}), c = matrix(2, 2, {0, 0, 0, 0});
  const View<double*> x("x", 2), y("y", 2);
  x(0) = 1;
  heddle::gemv(a, x, y, {.alpha = 2, .beta = 0, .op = Op::transpose});
  CHECK(y(1) == 4);
  heddle::syrk(a, c, {.alpha = 1, .beta = 0, .op = Op::none, .triangle = heddle::Triangle::lower});
  CHECK((c(1, 0) == 11 && c(0, 1) == 0));
  heddle::herk(Host(), a, c, {.triangle = heddle::Triangle::upper});
  CHECK(c(0, 1) == 11);
}

}  // namespace interface::of_blas
