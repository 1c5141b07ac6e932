// Mistakes that must not compile, one for each macro. Each includes only what it needs.
#if defined(FAST_MATH) || defined(UNSAFE_MATH)
#include <heddle/simd.hpp>
#elif defined(TILE_PAST_REGISTERS)
#include <heddle/blas/microkernel.hpp>
using namespace heddle::blas;
const auto kernel = Microkernel<isa::Portable, double, Tile<4, 4>>::any();
#else
#include <heddle/core.hpp>
using Space = Kokkos::DefaultHostExecutionSpace;
#endif

#if defined(CONST_OUTPUT)
const heddle::ViewRef<Space, double> out = Kokkos::View<const double*, Space>();
#elif defined(OTHER_SCALAR)
const heddle::ViewRef<Space, const double> in = Kokkos::View<float*, Space>();
#elif defined(HUGE_ORDER)
#include <heddle/sem/helmholtz.hpp>
static_assert(sizeof(heddle::sem::Helmholtz<Space, double, 40>) > 0);
#elif defined(GPU_POLICY_ON_HOST)
#include <heddle/sem/helmholtz.hpp>
void mistake(const heddle::sem::Geometry<Space, double>& geometry) {
  const heddle::sem::Helmholtz<Space, double, 8, heddle::sem::Dmma<4>> pinned(Space{}, geometry);
}
#elif defined(TENSOR_CORES_ON_HOST)
#include <heddle/blas/plan.hpp>
static_assert(sizeof(heddle::blas::Gemm<Space, double, 8, heddle::blas::Dmma<1>>) > 0);
#elif defined(FLOW_POLICY_ON_HOST)
#include <heddle/flow/residual.hpp>
static_assert(sizeof(heddle::flow::Residual<Space, double, 5, heddle::flow::Faces<>>) > 0);
#elif defined(EIGH_ON_FOREIGN_SPACE)
#include <heddle/batched/calls.hpp>

#include "../support/foreign_space.hpp"
const auto result = heddle::eigh(Foreign{}, Kokkos::View<double**, Space>());
#elif defined(TWO_STAGE_SVD)
#include <heddle/batched/plans.hpp>
static_assert(sizeof(heddle::batched::Gesvd<Space, double, heddle::batched::TwoStage>) > 0);
#endif
