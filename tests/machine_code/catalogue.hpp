// The kernels whose machine code is read: all of Helmholtz's in double, and those of the other
// operators and of float on stored geometry, at the order HEDDLE_TEST_LX.
#pragma once

#include <heddle/sem.hpp>

namespace catalogue {

namespace sem = heddle::sem;
namespace detail = sem::detail;

/// Launches each candidate on one element that does not exist, so it is for stand-ins only.
template <class Form, class T, class Kinds, class Space>
void launch_each(const Space& space) {
  const sem::Basis basis(HEDDLE_TEST_LX);
  const detail::Grid grid{1, HEDDLE_TEST_LX};
  const auto offers = heddle::tune::experimental::offers_of<heddle::Auto>(
      detail::Problem<Form, Space, T, Kinds, HEDDLE_TEST_LX>{space, basis, grid, {}});
  for (const auto& [candidate, build, accepts, others] : offers) {
    for (int k = 0; k < 3 && !candidate.unsupported_reason && !candidate.fallback; ++k) {
      detail::Operands<T> all;
      all.grid = grid;
      all.kind = static_cast<sem::GeometryKind>(k);
      if (Kinds::allows(all.kind)) build()(all);
    }
  }
}

template <class Space>
void launch_all(const Space& space) {
  launch_each<detail::HelmholtzForm<1>, double, sem::Cheapest>(space);
  launch_each<detail::HelmholtzForm<1>, float, sem::Stored>(space);
  launch_each<detail::HelmholtzForm<3>, double, sem::Stored>(space);
  launch_each<detail::StressForm, double, sem::Stored>(space);
  launch_each<detail::OpgradForm, double, sem::Stored>(space);
  launch_each<detail::DudxyzForm, double, sem::Stored>(space);
  launch_each<detail::Conv1Form, double, sem::Stored>(space);
  launch_each<detail::CdtpForm, double, sem::Stored>(space);
  launch_each<detail::Lambda2Form, double, sem::Stored>(space);
}

}  // namespace catalogue
