#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/sem/cpu/pipeline.hpp>
#include <heddle/sem/cpu/workers.hpp>

namespace heddle::sem::detail {

/// The pointwise stages, by GeometryKind and by whether the call is plain.
template <Real T>
using PointwiseStages = std::array<std::array<PointwiseStage<T>, 2>, 3>;

template <Form F, GeometryPolicy Kinds, Lanes V, bool Across>
PointwiseStages<typename V::value_type> pointwise_stages() {
  PointwiseStages<typename V::value_type> stages{};
  for (int k = 0; k < 3; ++k) {
    with_kind<Kinds>(static_cast<GeometryKind>(k), [&]<GeometryKind Kind>(KindConstant<Kind>) {
      constexpr bool always_plain =
          !F::signature.coefficients && !(F::signature.cofactors && Kind == GeometryKind::stored);
      stages[k] = {evaluate_slab<F, Kind, V, Across, always_plain>,
                   evaluate_slab<F, Kind, V, Across, true>};
    });
  }
  return stages;
}

/// diag(w)^-1 D' diag(w) D, the weak form of minus the second derivative.
inline std::vector<double> second_derivative(const Basis& basis) {
  const auto d = basis.derivative();
  const auto w = basis.weights();
  const std::size_t n = w.size();
  std::vector<double> matrix(n * n);
  for (std::size_t p = 0; p < n * n; ++p) {
    for (std::size_t l = 0; l < n; ++l)
      matrix[p] += d[l + p % n * n] * w[l] * d[l + p / n * n] / w[p % n];
  }
  return matrix;
}

/// A Kernel that runs a Pipeline on every thread.
template <ExecutionSpace Space, Real T, simd::InstructionSet Isa, bool Across>
class SimdKernel {
 public:
  using Line = Pipeline<T, Isa, Across>;

  SimdKernel(const Space& space, const Basis& basis, const Signature& form, const Stages<T>& stages,
             const PointwiseStages<T>& pointwise, bool prefetch)
      : space_(space),
        workspace_(space, Line::workspace(form, basis.size(), stages.planes)),
        lists_(space, prefetch ? Line::list_capacity(form, basis.size(), stages.planes) : 0),
        pointwise_(pointwise) {
    const auto sweep_matrix = [&](std::span<const double> a) {
      const auto keep = [&](const std::vector<T>& values) {
        return tables_.emplace_back(upload<T>(space, "heddle::sem matrix", values)).data();
      };
      return SweepMatrix<T>{
          basis.size(), keep({a.begin(), a.end()}),
          keep(
              fold<T, Isa>(a, basis.size(), form.second_derivatives ? Parity::even : Parity::odd))};
    };
    recipe_ = {
        form,
        stages,
        sweep_matrix(form.second_derivatives ? second_derivative(basis) : basis.derivative()),
        sweep_matrix(transposed(basis.derivative(), basis.size())),
        nullptr,
        prefetch};
  }

  void operator()(const Operands<T>& all) const {
    Recipe<T> recipe = recipe_;
    recipe.pointwise = pointwise_[static_cast<int>(all.kind)][is_plain(recipe.form, all)];
    const auto work = [&](int worker, std::int64_t first, std::int64_t end) {
      Line(recipe, all, workspace_[worker], lists_[worker]).run(first, end);
    };
    threads_of(space_).share(workspace_.workers(), all.grid.elements, work, Line::lanes);
  }

 private:
  Space space_;
  PerWorker<Space, T> workspace_;
  PerWorker<Space, std::uintptr_t> lists_;
  PointwiseStages<T> pointwise_;
  std::vector<Array<Space, T>> tables_;
  Recipe<T> recipe_;
};

}  // namespace heddle::sem::detail
