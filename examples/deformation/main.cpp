// The polar decomposition F = R U of a million deformation gradients, inside a kernel of your own.
#include <cmath>
#include <cstdint>
#include <iostream>

#include <heddle/batched.hpp>

namespace {

namespace batched = heddle::batched;
using Space = Kokkos::DefaultExecutionSpace;
using Tensors = Kokkos::View<double* [3][3]>;

/// On a CPU each iteration takes a pack of points, and on a GPU one.
void find_rotations(const Tensors& gradients, const Tensors& rotations) {
  using V = batched::LanesFor<Space, double>;
  constexpr int lanes = heddle::simd::lanes_of<V>;
  Kokkos::parallel_for(
      "polar", (gradients.extent(0) + lanes - 1) / lanes, KOKKOS_LAMBDA(std::int64_t n) {
        V f[3][3], r[3][3], u[3][3];
        batched::load_lanes(gradients, n * lanes, f);
        batched::SerialPolar<heddle::Signs::proper>::invoke(f, r, u);
        batched::store_lanes(r, rotations, n * lanes);
      });
  Kokkos::fence();
}

}  // namespace

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  constexpr int points = 1'000'001;
  const auto shear = [](int p) { return 4.0 * p / points - 2; };
  const Tensors gradients("F", points), rotations("R", points);
  const auto f = Kokkos::create_mirror_view(gradients);
  for (int p = 0; p < points; ++p)
    f(p, 0, 0) = f(p, 1, 1) = 1, f(p, 2, 2) = 0.7, f(p, 0, 1) = shear(p);
  Kokkos::deep_copy(gradients, f);

  find_rotations(gradients, rotations);

  // A simple shear by g turns through atan(g / 2).
  const auto r = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), rotations);
  int wrong = 0;
  for (int p = 0; p < points; ++p)
    wrong += !(std::abs(std::atan2(r(p, 0, 1), r(p, 0, 0)) - std::atan(shear(p) / 2)) < 1e-14);
  std::cout << points << " rotations, of which " << wrong << " are wrong\n";
  return wrong == 0 ? 0 : 1;
}
