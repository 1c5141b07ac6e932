// The first-order operators and the mass matrix, under Nek's names. None assembles or masks.
// g_m(u) = sum_a C[a, m] Da u is J du/dx_m.
// A field is x(e, k, j, i), and a VectorRef three of them. `out` is written, and the rest are read.
#pragma once

#include <heddle/sem/detail/plan.hpp>

namespace heddle::sem {

/// out_m = W g_m(u): the mass matrix times the gradient.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Opgrad : public detail::Plan<detail::OpgradForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::OpgradForm, Space, T, Lx, Tag>::Plan;

  void operator()(const ViewRef<Space, const T>& u, const VectorRef<Space, T>& out) const {
    this->run({.differentiated = {"u", u}, .out = {"out", out}});
  }
};

/// out = du/dx_m at each point.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Dudxyz : public detail::Plan<detail::DudxyzForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::DudxyzForm, Space, T, Lx, Tag>::Plan;

  void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out, Axis m) const {
    this->run({.differentiated = {"u", u}, .out = {"out", out}, .axis = m});
  }
};

/// out = sum_a Da' (C[a, m] W u): the transpose of Opgrad's component m.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Cdtp : public detail::Plan<detail::CdtpForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::CdtpForm, Space, T, Lx, Tag>::Plan;

  void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out, Axis m) const {
    this->run({.pointwise = {"u", u}, .out = {"out", out}, .axis = m});
  }
};

/// out = velocity . grad u at each point.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Conv1 : public detail::Plan<detail::Conv1Form, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::Conv1Form, Space, T, Lx, Tag>::Plan;

  void operator()(const VectorRef<Space, const T>& velocity, const ViewRef<Space, const T>& u,
                  const ViewRef<Space, T>& out) const {
    this->run(
        {.differentiated = {"u", u}, .pointwise = {"velocity", velocity}, .out = {"out", out}});
  }
};

/// out = curl v at each point.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Curl : public detail::Plan<detail::CurlForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::CurlForm, Space, T, Lx, Tag>::Plan;

  void operator()(const VectorRef<Space, const T>& v, const VectorRef<Space, T>& out) const {
    this->run({.differentiated = {"v", v}, .out = {"out", out}});
  }
};

/// out = div v at each point.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Divergence : public detail::Plan<detail::DivergenceForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::DivergenceForm, Space, T, Lx, Tag>::Plan;

  void operator()(const VectorRef<Space, const T>& v, const ViewRef<Space, T>& out) const {
    this->run({.differentiated = {"v", v}, .out = {"out", out}});
  }
};

/// S = (grad v + grad v') / 2 at each point: `normal` gets xx, yy and zz, and `shear` xy, xz and
/// yz.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class StrainRate : public detail::Plan<detail::StrainRateForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::StrainRateForm, Space, T, Lx, Tag>::Plan;

  void operator()(const VectorRef<Space, const T>& v, const VectorRef<Space, T>& normal,
                  const VectorRef<Space, T>& shear) const {
    const detail::Call<Space, T> second{
        .differentiated = {"v", v}, .out = {"shear", shear}, .axis = Axis::y};
    this->check(second);
    for (int n = 0; n < 9; ++n) {
      if (heddle::detail::overlap(shear.component[n / 3], normal.component[n % 3]))
        detail::fail("shear must not share memory with normal");
    }
    this->run({.differentiated = {"v", v}, .out = {"normal", normal}});
    this->run(second);
  }
};

/// out = the middle eigenvalue of S^2 + O^2, where S and O are the symmetric and skew halves of
/// the velocity's gradient. It is negative in a vortex.
template <ExecutionSpace Space, Real T, Sizes Lx = usual_sizes, Policy Tag = Auto>
class Lambda2 : public detail::Plan<detail::Lambda2Form, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::Lambda2Form, Space, T, Lx, Tag>::Plan;

  void operator()(const VectorRef<Space, const T>& velocity, const ViewRef<Space, T>& out) const {
    this->run({.differentiated = {"velocity", velocity}, .out = {"out", out}});
  }
};

/// out = B u. It has no contraction, so no order needs a kernel of its own.
template <ExecutionSpace Space, Real T, Sizes Lx = any_size, Policy Tag = Auto>
class Mass : public detail::Plan<detail::MassForm, Space, T, Lx, Tag> {
 public:
  using detail::Plan<detail::MassForm, Space, T, Lx, Tag>::Plan;

  void operator()(const ViewRef<Space, const T>& u, const ViewRef<Space, T>& out) const {
    this->run({.pointwise = {"u", u}, .out = {"out", out}});
  }
};

}  // namespace heddle::sem
