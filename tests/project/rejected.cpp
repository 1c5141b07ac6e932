// Mistakes that must not compile, one for each macro.
#include <heddle/blas/plan.hpp>
#include <heddle/flow/residual.hpp>
#include <heddle/sem/helmholtz.hpp>

using Space = Kokkos::DefaultHostExecutionSpace;

void mistake([[maybe_unused]] const heddle::sem::Helmholtz<Space, double>& plan,
             [[maybe_unused]] const Kokkos::View<double*, Space>& u) {
#if defined(CONST_OUTPUT)
  plan(u, Kokkos::View<const double*, Space>(u));
#elif defined(OTHER_SCALAR)
  plan(Kokkos::View<float*, Space>(), u);
#elif defined(HUGE_ORDER)
  static_cast<void>(sizeof(heddle::sem::Helmholtz<Space, double, 40>));
#elif defined(GPU_POLICY_ON_HOST)
  const heddle::sem::Geometry<Space, double> geometry(Space{}, 8, u, u, u);
  const heddle::sem::Helmholtz<Space, double, 8, heddle::sem::Dmma<4>> pinned(Space{}, geometry);
#elif defined(TILE_PAST_REGISTERS)
  using namespace heddle::blas;
  Microkernel<isa::Portable, double, Tile<4, 4>>::any();
#elif defined(TENSOR_CORES_ON_HOST)
  static_cast<void>(sizeof(heddle::blas::Gemm<Space, double, 8, heddle::blas::Dmma<1>>));
#elif defined(FLOW_POLICY_ON_HOST)
  static_cast<void>(sizeof(heddle::flow::Residual<Space, double, 5, heddle::flow::Faces<>>));
#endif
}
