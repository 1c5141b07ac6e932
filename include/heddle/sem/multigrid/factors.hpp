// The levels' operators: geometries in float whose factors hold the coefficients too.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/sem/detail/geometry_state.hpp>
#include <heddle/sem/gpu/tensor_map.hpp>

namespace heddle::sem::detail {

using LevelKinds = GeometryKinds<GeometryKind::affine, GeometryKind::stored>;

/// A level's operator is Helmholtz on `geometry`, with h1 = 1, and h2 = 1 or 0.
template <ExecutionSpace Space>
struct LevelFactors {
  std::shared_ptr<GeometryState<Space, float>> geometry;
  bool with_mass = false;

  Slots slots() const { return slots_of(HelmholtzForm<1>::signature, with_mass, -1); }
  Operands<float> bind() const {
    Operands<float> all = geometry->bind(slots(), "multigrid");
    all.with_mass = with_mass;
    all.constant[1] = with_mass ? 1 : 0;
    return all;
  }
};

/// For each element, the size of its largest entries, or -1 if a coefficient is not allowed.
template <GeometryKind Kind, Real T>
struct FindMagnitude {
  static constexpr T largest = std::numeric_limits<T>::max();
  Operands<T> all;
  double* magnitudes;

  KOKKOS_FUNCTION void operator()(std::int64_t e) const {
    bool allowed = true;
    T most[2] = {0, 0};
    const bool varies = all.pointwise[0].data || all.pointwise[1].data;
    for_each_index(e, varies ? all.grid.lx : 1, [&](const Index& at) {
      const ScalarPoint<T> p{all, at};
      for (int n = 0; n < 2; ++n) {
        allowed &= p.coefficient(n) >= 0 && p.coefficient(n) <= largest;
        most[n] = simd::max(p.coefficient(n), most[n]);
      }
    });
    const int middle = all.grid.lx / 2;
    const ScalarPoint<T> p{all, {e, middle, middle, middle}};
    const Metric<Kind, ScalarPoint<T>> metric(p);
    double size = all.with_mass ? double{most[1]} * metric.mass() : 0;
    for (int a = 0; a < 3; ++a) size += double{most[0]} * metric.stiffness(a, a);
    magnitudes[e] = allowed ? size / p.weight() : -1;
  }
};

template <GeometryKind Kind, Real T>
struct ScaleFactors {
  Operands<T> all;
  double scale;
  FactorTargets<float> targets;

  HEDDLE_INLINE void operator()(std::int64_t point, const Index& at) const {
    const ScalarPoint<T> p{all, at};
    const Metric<Kind, ScalarPoint<T>> metric(p);
    const double h1 = scale * p.coefficient(0);
    HEDDLE_UNROLL
    for (int n = 0; n < 9; ++n) {
      if (n / 3 > n % 3) continue;
      targets.array[slot::stiffness + slot::symmetric(n / 3, n % 3)][point] =
          static_cast<float>(h1 * metric.stiffness(n / 3, n % 3));
    }
    if (all.with_mass)
      targets.array[slot::mass][point] =
          static_cast<float>(scale * p.coefficient(1) * metric.mass());
  }
};

/// Of an affine element's values, Helmholtz reads only G / W and J.
template <Real T>
struct ScaleAffine {
  const T* from;
  double h1, h2;
  float* to;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    const auto value = n % element_value_count(GeometryKind::affine);
    const double factor = value < affine_value::jacobian    ? h1
                          : value == affine_value::jacobian ? h2
                                                            : 0;
    to[n] = static_cast<float>(factor * from[n]);
  }
};

/// Collective. The power of two that brings the operator's largest entries near 1.
template <ExecutionSpace Space, Real T, comm::Communicator Comm>
double scale_of_operator(const Space& space, const Operands<T>& all, const Comm& comm) {
  const double own = comm::together(comm, [&] {
    const auto sizes = uninitialised<double>(space, "heddle::sem sizes", all.grid.elements);
    with_kind<Cheapest>(all.kind, [&](auto kind) {
      launch("heddle::sizes", space, all.grid.elements,
             FindMagnitude<decltype(kind)::value, T>{all, sizes.data()});
    });
    const auto host = download(space, sizes);
    double most = 0;
    for (std::int64_t e = 0; e < all.grid.elements; ++e) {
      if (!(host(e) > 0)) {
        fail("multigrid needs h1 and h2 to be finite, not negative and not both zero, which ",
             "fails in the element at index ", e);
      }
      most = std::max(most, host(e));
    }
    return most;
  });
  const double most = comm::all_reduce(comm, own, comm::Op::max);
  return most > 0 ? std::ldexp(1.0, -std::ilogb(most)) : 1;
}

/// `scale` times the operator that `all` describes.
template <ExecutionSpace Space, Real T>
LevelFactors<Space> finest_factors(const Space& space, const Operands<T>& all, double scale) {
  const LevelFactors<Space> level{
      std::make_shared<GeometryState<Space, float>>(space, Basis(all.grid.lx), all.grid.elements),
      all.with_mass};
  if (all.kind == GeometryKind::affine && !all.pointwise[0].data && !all.pointwise[1].data) {
    const auto values = uninitialised<float>(space, "heddle::sem element values",
                                             all.grid.elements * element_value_count(all.kind));
    launch("heddle::scale", space, static_cast<std::int64_t>(values.size()),
           ScaleAffine<T>{all.element_values, scale * all.constant[0], scale * all.constant[1],
                          values.data()});
    level.geometry->set_element_values(all.kind, all.rectangular, values);
    return level;
  }
  const FactorTargets<float> targets = level.geometry->make_arrays(level.slots());
  with_kind<Cheapest>(all.kind, [&](auto kind) {
    launch_points("heddle::scale", space, all.grid,
                  ScaleFactors<decltype(kind)::value, T>{all, scale, targets});
  });
  return level;
}

/// Takes W g at the fine nodes to W g at the coarse ones, where each coarse g is a mean of the fine
/// ones under its hat function. Unlike interpolation, that keeps G positive definite, and loses no
/// coefficient that lies between the coarse nodes.
inline std::vector<double> averaging_matrix(const Basis& fine, const Basis& coarse) {
  const int n = coarse.size();
  const auto z = coarse.nodes();
  std::vector<double> matrix(static_cast<std::size_t>(n) * fine.size());
  for (int i = 0; i < n; ++i) {
    double total = 0;
    for (int l = 0; l < fine.size(); ++l) {
      const double x = fine.nodes()[l];
      const double hat = x == z[i] ? 1 : 1 - (x - z[i]) / (z[x < z[i] ? i - 1 : i + 1] - z[i]);
      matrix[i + n * l] = std::max(hat, 0.0);
      total += matrix[i + n * l] * fine.weights()[l];
    }
    for (int l = 0; l < fine.size(); ++l) matrix[i + n * l] *= coarse.weights()[i] / total;
  }
  return matrix;
}

template <simd::InstructionSet Isa, ExecutionSpace Space>
LevelFactors<Space> coarsen_factors(const LevelFactors<Space>& fine, int lx) {
  const GeometryState<Space, float>& from = *fine.geometry;
  const LevelFactors<Space> level{
      std::make_shared<GeometryState<Space, float>>(from.space(), Basis(lx), from.grid().elements),
      fine.with_mass};
  if (from.kind() == GeometryKind::affine) {
    level.geometry->share_elements(from);
    return level;
  }
  const auto matrix = upload_matrix<float>(from.space(), averaging_matrix(from.basis(), Basis(lx)));
  const TensorMap<float> average =
      dense_tensor_map<float, Isa>(from.space(), matrix, from.grid(), lx);
  const FactorTargets<float> targets = level.geometry->make_arrays(level.slots());
  const Operands<float> all = fine.bind();
  for (int n = slot::mass; n < slot::count; ++n) {
    if (targets.array[n])
      average(all.pointwise[n], StridedField<float>::dense(targets.array[n], lx));
  }
  from.space().fence();
  return level;
}

}  // namespace heddle::sem::detail
