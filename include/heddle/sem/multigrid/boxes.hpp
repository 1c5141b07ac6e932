// The kernels that find each element's Box, and the smoothers' weights.
#pragma once

#include <cstdint>

#include <heddle/sem/detail/geometry_kernels.hpp>
#include <heddle/sem/multigrid/local_problems.hpp>

namespace heddle::sem::detail {

/// The number of point (p, q) of an element's face.
KOKKOS_INLINE_FUNCTION std::int64_t face_point(std::int64_t e, int lx, int face, int p, int q) {
  return Index::on_face(e, lx, face, p, q).number(lx);
}

/// What an element tells its neighbour.
struct FaceMeans {
  float normal, tangential;

  KOKKOS_FUNCTION FaceMeans(const PlaneMeans& means, int face)
      : normal(static_cast<float>(means(face / 2, face / 2, face % 2 * (means.lx - 1)))),
        tangential(static_cast<float>(means.tangential(face / 2, face % 2 * (means.lx - 1)))) {}
};

/// Finds an element's means, and writes them inside its faces for the neighbours. The mass is that
/// of the inner points, since a Robin term on a face says nothing of those.
template <GeometryKind Kind>
struct MeasureBox {
  Operands<float> all;
  Box* boxes;
  PlaneMeans all_means;  // zeros
  float* normal;
  float* tangential;

  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    const int lx = all.grid.lx;
    const PlaneMeans means = all_means.of(e);
    Box box{};
    double inner_weight = 0;
    for_each_index(e, lx, [&](const Index& at) {
      const ScalarPoint<float> p{all, at};
      const Metric<Kind, ScalarPoint<float>> metric(p);
      HEDDLE_UNROLL
      for (int n = 0; n < 9; ++n)
        means(n / 3, n % 3, at.along(n / 3)) += metric.stiffness(n % 3, n % 3);
      if (!all.with_mass || at.i % (lx - 1) == 0 || at.j % (lx - 1) == 0 || at.k % (lx - 1) == 0)
        return;
      box.mass += metric.mass();
      inner_weight += p.weight();
    });
    for (int n = 0; n < 9 * lx; ++n) means.values[n] /= 4 * all.tables.weight(n % lx);
    if (all.with_mass) box.mass /= inner_weight;
    boxes[e] = box;
    for (int face = 0; face < 6; ++face) {
      const FaceMeans own(means, face);
      for (int q = 1; q < lx - 1; ++q) {
        for (int p = 1; p < lx - 1; ++p) {
          normal[face_point(e, lx, face, p, q)] = own.normal;
          tangential[face_point(e, lx, face, p, q)] = own.tangential;
        }
      }
    }
  }
};

/// After those fields have been assembled.
struct ReadNeighbours {
  Box* boxes;
  PlaneMeans means;
  const float* normal;
  const float* tangential;
  const float* role;

  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    const int lx = means.lx;
    Box& box = boxes[e];
    for (int face = 0; face < 6; ++face) {
      const std::int64_t inside = face_point(e, lx, face, 1, 1);
      const FaceMeans own(means.of(e), face);
      box.normal[face] = normal[inside] - own.normal;
      box.tangential[face] = tangential[inside] - own.tangential;
      bool held = true;
      for (int p = 0; p < lx * lx && held; ++p)
        held = role[face_point(e, lx, face, p % lx, p / lx)] == 0;
      if (held) box.side[face] = Box::Side::dirichlet;
    }
  }
};

/// w = min(1, sqrt(d_box / d)) / sqrt(multiplicity), for the assembled diagonal d. Without the
/// first factor a few sheared elements would set the largest eigenvalue.
struct SchwarzWeight {
  int lx;
  const float* diagonals;  // of LocalProblems
  const float* diagonal;
  const float* multiplicity;
  const float* role;
  float* weight;

  HEDDLE_INLINE void operator()(std::int64_t point, const Index& at) const {
    float mass = 1;
    float ratio = 0;
    HEDDLE_UNROLL
    for (int a = 0; a < 3; ++a) {
      const float* const entry = diagonals + (3 * at.e + a) * 2 * lx + at.along(a);
      mass *= entry[0];
      ratio += entry[lx];
    }
    const float share = diagonal[point] > mass * ratio ? mass * ratio / diagonal[point] : 1;
    weight[point] = role[point] * simd::sqrt(share / multiplicity[point]);
  }
};

}  // namespace heddle::sem::detail
