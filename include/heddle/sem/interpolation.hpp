#pragma once

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/sem/arguments.hpp>
#include <heddle/sem/detail/tensor_plan.hpp>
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
  static std::int64_t checked(std::int64_t elements) {
    if (elements < 0) detail::fail("elements must not be negative, but is ", elements);
    return elements;
  }

  detail::TensorPlan<Space, T, std::same_as<Tag, Auto>> forward_, backward_;
};

}  // namespace heddle::sem
