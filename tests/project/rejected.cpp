// Mistakes that must not compile, one for each macro.
#include <heddle/sem/helmholtz.hpp>

using Space = Kokkos::DefaultHostExecutionSpace;

void mistake(const heddle::sem::Helmholtz<Space, double>& plan,
             const Kokkos::View<double*, Space>& u) {
#if defined(CONST_OUTPUT)
  plan(u, Kokkos::View<const double*, Space>(u));
#elif defined(OTHER_SCALAR)
  plan(Kokkos::View<float*, Space>(), u);
#elif defined(HUGE_ORDER)
  static_cast<void>(sizeof(heddle::sem::Helmholtz<Space, double, 40>));
#endif
}
