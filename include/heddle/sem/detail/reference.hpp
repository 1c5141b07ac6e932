// The oracle: each operator as its formula reads, a thread for each point, on any space.
#pragma once

#include <algorithm>
#include <cstdint>

#include <heddle/sem/detail/problem.hpp>
#include <heddle/sem/detail/scalar_point.hpp>

namespace heddle::sem::detail {

/// A run of elements and the workspace for its fluxes.
template <Real T>
struct ReferenceChunk {
  Operands<T> all;
  T* workspace;
  std::int64_t first;
  std::int64_t count;

  KOKKOS_FUNCTION Index index(std::int64_t point) const {
    return Index::of(first * all.grid.cube() + point, all.grid.lx);
  }
  KOKKOS_FUNCTION T& flux(int n, int a, Index at) const {
    at.e += (3 * n + a) * count - first;
    return StridedField<T>::dense(workspace, all.grid.lx)[at];
  }
};

template <Real T>
struct ReferencePoint : ScalarPoint<T> {
  const ReferenceChunk<T>& chunk;

  KOKKOS_FUNCTION void set_result(int n, T result) const { chunk.all.out[n][this->at] = result; }
  KOKKOS_FUNCTION void set_term(int n, T term) const { set_result(n, term); }
  KOKKOS_FUNCTION void set_flux(int n, const Triple<T>& flux) const {
    for (int a = 0; a < 3; ++a) chunk.flux(n, a, this->at) = flux[a];
    set_term(n, 0);
  }
};

template <Form F, GeometryKind Kind, Real T, simd::InstructionSet Isa>
struct EvaluateForm : ReferenceChunk<T> {
  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const ReferencePoint<T> p{{this->all, this->index(point)}, *this};
    F::apply(p, Metric<Kind, ReferencePoint<T>>(p));
  }
};

template <Real T, simd::InstructionSet Isa>
struct AddDivergence : ReferenceChunk<T> {
  int components;
  bool squared;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const Index at = this->index(point);
    for (int n = 0; n < components; ++n) {
      Triple<T> sum{};
      for (int l = 0; l < this->all.grid.lx; ++l) {
        HEDDLE_UNROLL
        for (int a = 0; a < 3; ++a) {
          const T d = this->all.tables.derivative(l, at.along(a));
          sum.at[a] = mul_add(squared ? d * d : d, this->flux(n, a, at.moved(a, l)), sum[a]);
        }
      }
      this->all.out[n][at] += sum[0] + sum[1] + sum[2];
    }
  }
};

/// Elements that a kernel with a per-point workspace takes at a time: few enough for a CPU's
/// cache, or enough to fill a device.
template <ExecutionSpace Space>
std::int64_t chunk_elements(const Space& space, Grid grid) {
  const std::int64_t points = on_host<Space> ? std::int64_t{space.concurrency()} << 13 : 1 << 21;
  return std::max<std::int64_t>(1, std::min(grid.elements, points / grid.cube()));
}

template <Form F, GeometryPolicy Kinds, Real T, simd::InstructionSet Isa, ExecutionSpace Space>
Kernel<T> reference_kernel(const Space& space, Grid grid) {
  constexpr int divergences = F::signature.divergences;
  const std::int64_t step =
      divergences ? chunk_elements(space, grid) : std::max<std::int64_t>(1, grid.elements);
  const auto workspace =
      uninitialised<T>(space, "heddle::sem fluxes", 3 * divergences * step * grid.cube());

  return [=](const Operands<T>& all) {
    for (std::int64_t first = 0; first < all.grid.elements; first += step) {
      const ReferenceChunk<T> chunk{all, workspace.data(), first,
                                    std::min(step, all.grid.elements - first)};
      const std::int64_t points = chunk.count * all.grid.cube();
      with_kind<Kinds>(all.kind, [&](auto kind) {
        launch("heddle::form", space, points,
               EvaluateForm<F, decltype(kind)::value, T, Isa>{chunk});
      });
      if constexpr (divergences > 0) {
        launch("heddle::div", space, points,
               AddDivergence<T, Isa>{chunk, divergences, F::signature.diagonal});
      }
    }
  };
}

/// Offers the reference kernel as the fallback, unless another policy has.
template <simd::InstructionSet Isa, AnyProblem P>
void offer_reference(const P& problem, Offers<typename P::Scalar>& offers) {
  for (const auto& offer : offers) {
    if (offer.candidate.formulation == "REFERENCE") return;
  }
  offers.push_back(
      {{.formulation = "REFERENCE", .fallback = true},
       [space = problem.space, grid = problem.grid] {
         return reference_kernel<typename P::Form, typename P::Kinds, typename P::Scalar, Isa>(
             space, grid);
       }});
}

}  // namespace heddle::sem::detail
