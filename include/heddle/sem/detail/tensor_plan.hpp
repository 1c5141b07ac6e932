#pragma once

#include <span>

#include <heddle/core/one_call.hpp>
#include <heddle/sem/gpu/tensor_map.hpp>

namespace heddle::sem::detail {

/// A TensorMap on views, with their checks.
template <ExecutionSpace Space, Real T, bool Tuned = true>
class TensorPlan {
 public:
  TensorPlan(const Space& space, std::span<const double> matrix, Grid from, int to)
      : from_(from), to_{from.elements, to} {
    const auto table = upload_matrix<T>(space, matrix);
    general_ = dense_ = reference_tensor_map<T, simd::Native>(space, table, from, to);
    if constexpr (Tuned) dense_ = dense_tensor_map<T, simd::Native>(space, table, from, to);
  }

  // A copy would share the workspace.
  TensorPlan(TensorPlan&&) noexcept = default;
  TensorPlan& operator=(TensorPlan&&) noexcept = default;

  void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out) const {
    const auto source = field_of(u, "u", from_);
    const auto target = field_of(out, "out", to_);
    check_apart(target, "out", source, "u", to_, from_);
    run(source, target);
  }

  /// For a square matrix. Every map reads all of an element before it writes any.
  void in_place(const ViewRef<Space, T>& u) const {
    const auto field = field_of(u, "u", from_);
    run(field, field);
  }

 private:
  void run(const StridedField<const T>& source, const StridedField<T>& target) const {
    const bool dense = source.has_dense_elements(from_.lx) && target.has_dense_elements(to_.lx);
    const auto call = one_call_.enter("this plan");
    (dense ? dense_ : general_)(source, target);
  }

  Grid from_, to_;
  TensorMap<T> dense_, general_;
  heddle::detail::OneCall one_call_;
};

}  // namespace heddle::sem::detail
