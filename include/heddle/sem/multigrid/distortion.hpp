// A measure of how far the elements are from cubes, which picks the default cycle.
#pragma once

#include <cmath>
#include <cstdint>

#include <heddle/comm/collectives.hpp>
#include <heddle/sem/multigrid/factors.hpp>

namespace heddle::sem::detail {

/// The product of G's diagonal entries, with the largest in place of each, over its determinant. It
/// is 1 for a cube, and grows with stretch and with shear. This takes it at the element's middle.
template <GeometryKind Kind>
struct FindDistortion {
  Operands<float> all;
  double* distortions;

  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    const int middle = all.grid.lx / 2;
    const ScalarPoint<float> p{all, {e, middle, middle, middle}};
    const Metric<Kind, ScalarPoint<float>> metric(p);
    Tensor<double> g{};
    for (int n = 0; n < 9; ++n) g.row[n / 3][n % 3] = metric.stiffness(n / 3, n % 3);
    const double most = simd::max(g[0][0], simd::max(g[1][1], g[2][2]));
    const double determinant = dot(g[0], cross(g[1], g[2]));
    distortions[e] = determinant > 0 ? most * most * most / determinant : 1;
  }
};

/// Collective.
template <ExecutionSpace Space, comm::Communicator Comm>
bool is_distorted(const LevelFactors<Space>& factors, const Comm& comm) {
  const Space& space = factors.geometry->space();
  const Operands<float> all = factors.bind();
  const auto found = uninitialised<double>(space, "heddle::sem distortion", all.grid.elements);
  with_kind<LevelKinds>(all.kind, [&](auto kind) {
    launch("heddle::shape", space, all.grid.elements,
           FindDistortion<decltype(kind)::value>{all, found.data()});
  });
  const auto host = download(space, found);
  double most = 0;
  for (std::int64_t e = 0; e < all.grid.elements; ++e) most = std::max(most, host(e));
  return comm::all_reduce(comm, most, comm::Op::max) > 200;
}

}  // namespace heddle::sem::detail
