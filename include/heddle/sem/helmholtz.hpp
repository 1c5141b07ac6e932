// The weak form of -div(h1 grad u) + h2 u, element by element: not assembled and not masked.
// In: u. Out: `out`, which must not overlap it. Each is a field x(e, k, j, i), or three of them.
#pragma once

#include <heddle/sem/detail/plan.hpp>

namespace heddle::sem {

/// out = sum_ab Da' h1 G[a, b] Db u + h2 B u.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Helmholtz : public detail::Plan<detail::HelmholtzForm<1>, Space, T, Lx, Tag> {
  using Plan = detail::Plan<detail::HelmholtzForm<1>, Space, T, Lx, Tag>;

 public:
  using Plan::Plan;

  void operator()(const typename Plan::In& u, const typename Plan::Out& out,
                  const Coefficients<Space, T>& h = {}) const {
    this->run({.differentiated = {"u", u}, .out = {"out", out}, .coefficients = &h});
  }

  /// The diagonal of each element's matrix. This call allocates, and waits for the result.
  void diagonal(const typename Plan::Out& out, const Coefficients<Space, T>& h = {}) const {
    this->template run_once<detail::DiagonalForm<false>>({.out = {"out", out}, .coefficients = &h});
  }
};

/// Helmholtz on three components, reading the geometry and the coefficients once.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class VectorHelmholtz : public detail::Plan<detail::HelmholtzForm<3>, Space, T, Lx, Tag> {
  using Plan = detail::Plan<detail::HelmholtzForm<3>, Space, T, Lx, Tag>;

 public:
  using Plan::Plan;

  void operator()(const typename Plan::VectorIn& u, const typename Plan::VectorOut& out,
                  const Coefficients<Space, T>& h = {}) const {
    this->run({.differentiated = {"u", u}, .out = {"out", out}, .coefficients = &h});
  }

  /// The same diagonal for each component. This call allocates, and waits for the result.
  void diagonal(const typename Plan::VectorOut& out, const Coefficients<Space, T>& h = {}) const {
    for (const auto& one : out.component) this->check_output(one);
    for (const auto& one : out.component) {
      this->template run_once<detail::DiagonalForm<false>>(
          {.out = {"out", one}, .coefficients = &h});
    }
  }
};

/// The weak form of -div(h1 (grad u + grad u')) + h2 u, which couples the components.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class StressHelmholtz : public detail::Plan<detail::StressForm, Space, T, Lx, Tag> {
  using Plan = detail::Plan<detail::StressForm, Space, T, Lx, Tag>;

 public:
  using Plan::Plan;

  void operator()(const typename Plan::VectorIn& u, const typename Plan::VectorOut& out,
                  const Coefficients<Space, T>& h = {}) const {
    this->run({.differentiated = {"u", u}, .out = {"out", out}, .coefficients = &h});
  }

  /// Each component's diagonal. This call allocates, and waits for the result.
  void diagonal(const typename Plan::VectorOut& out, const Coefficients<Space, T>& h = {}) const {
    this->template run_once<detail::DiagonalForm<true>>({.out = {"out", out}, .coefficients = &h});
  }
};

}  // namespace heddle::sem
