#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/core/one_call.hpp>
#include <heddle/sem/arguments.hpp>
#include <heddle/sem/gpu/tensor_map.hpp>
#include <heddle/tune/policy.hpp>

namespace heddle::sem {

/// Takes fields from the nodes of one basis to those of another: exactly, if that is no coarser.
template <ExecutionSpace Space, Real T, Policy Tag = Auto>
class Interpolation {
  static_assert(std::same_as<Tag, Auto> || std::same_as<Tag, Reference>,
                "Heddle: Interpolation takes the policy Auto or Reference");

 public:
  Interpolation(const Space& space, std::int64_t elements, const Basis& from, const Basis& to)
      : forward_(space, from.interpolation(to.nodes()), {checked(elements), from.size()},
                 to.size()),
        backward_(space, detail::transposed(from.interpolation(to.nodes()), to.size()),
                  {elements, to.size()}, from.size()) {}

  /// out = J u. In: u(e, k, j, i) on the first basis. Out: the same elements on the second.
  void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out) const {
    const heddle::detail::ProfilingRegion region("sem", "interpolation");
    forward_(u, out);
  }

  /// out = J' u, which takes a weak form back to the first basis.
  void transpose(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out) const {
    const heddle::detail::ProfilingRegion region("sem", "interpolation_transpose");
    backward_(u, out);
  }

 private:
  class Direction {
   public:
    Direction(const Space& space, const std::vector<double>& matrix, detail::Grid from, int to)
        : from_(from), to_{from.elements, to} {
      const auto table = detail::upload_matrix<T>(space, matrix);
      general_ = dense_ = detail::reference_tensor_map<T, simd::Native>(space, table, from, to);
      if constexpr (std::same_as<Tag, Auto>)
        dense_ = detail::dense_tensor_map<T, simd::Native>(space, table, from, to);
    }

    // A copy would share the workspace.
    Direction(Direction&&) noexcept = default;
    Direction& operator=(Direction&&) noexcept = default;

    void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out) const {
      const auto source = detail::field_of(u, "u", from_);
      const auto target = detail::field_of(out, "out", to_);
      detail::check_apart(target, "out", source, "u", to_, from_);
      const bool dense = source.has_dense_elements(from_.lx) && target.has_dense_elements(to_.lx);
      const auto call = one_call_.enter("this plan");
      (dense ? dense_ : general_)(source, target);
    }

   private:
    detail::Grid from_, to_;
    detail::TensorMap<T> dense_, general_;
    heddle::detail::OneCall one_call_;
  };

  static std::int64_t checked(std::int64_t elements) {
    if (elements < 0) detail::fail("elements must not be negative, but is ", elements);
    return elements;
  }

  Direction forward_, backward_;
};

}  // namespace heddle::sem
