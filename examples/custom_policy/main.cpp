// A kernel from outside the library joins a plan's search: the tuner checks it against the
// reference, times it beside Heddle's own and takes whichever is fastest.
#include <concepts>
#include <cstdint>
#include <iostream>

#include <heddle/mesh/box.hpp>
#include <heddle/sem.hpp>

namespace sem = heddle::sem;
namespace plug = heddle::sem::experimental;

/// out = B u, a thread for each point.
template <heddle::Real T>
struct ScaleByMass {
  plug::Operands<T> all;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const auto at = plug::Index::of(point, all.grid.lx);
    all.out[0][at] = all.pointwise[plug::slot::mass][at] * all.pointwise[plug::slot::input][at];
  }
};

struct PointByPoint {
  template <plug::AnyProblem P>
  static constexpr bool supports =
      P::Form::signature.name == "mass" && std::same_as<typename P::Kinds, sem::Stored>;

  template <plug::AnyProblem P>
  static void offer(const P& problem, plug::Offers<typename P::Scalar>& offers) {
    using T = typename P::Scalar;
    plug::Kernel<T> kernel = [space = problem.space](const plug::Operands<T>& all) {
      Kokkos::parallel_for(Kokkos::RangePolicy<typename P::Space>(space, 0, all.grid.points()),
                           ScaleByMass<T>{all});
    };
    offers.push_back({.candidate = {"POINT_BY_POINT"}, .build = [kernel] { return kernel; }});
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  using Space = Kokkos::DefaultExecutionSpace;
  const auto mesh = heddle::mesh::box({.elements = {6, 6, 6}, .deformation = 0.1});
  const sem::Geometry<Space, double, sem::Stored> geometry(Space{}, mesh, 6);

  using Candidates = heddle::OneOf<heddle::Auto, PointByPoint>;
  const sem::Mass<Space, double, heddle::any_size, Candidates> mass(Space{}, geometry);
  std::cout << mass.describe();
}
