// The operators in one line each. A call allocates its result, runs on the geometry's space, times
// nothing and returns when the result is ready. Name the order, as in helmholtz<8>(...), to compile
// that one only.
#pragma once

#include <array>
#include <type_traits>

#include <heddle/sem/convection.hpp>
#include <heddle/sem/helmholtz.hpp>
#include <heddle/sem/operators.hpp>

namespace heddle::sem {

template <class G>
concept AnyGeometry = requires(const G& geometry) { detail::Inside::state_of(geometry); };

namespace detail {

template <AnyGeometry G>
using FieldOf = Field<typename G::execution_space, typename G::value_type>;
template <AnyGeometry G>
using InOf = ViewRef<typename G::execution_space, const typename G::value_type>;
template <AnyGeometry G>
using VectorInOf = VectorRef<typename G::execution_space, const typename G::value_type>;
template <AnyGeometry G>
using CoefficientsOf = Coefficients<typename G::execution_space, typename G::value_type>;

/// Builds an untimed plan, and returns what call(plan, out) writes to one new field or three.
template <template <class, class, Sizes, class> class Operator, Sizes Lx, int Outputs,
          AnyGeometry G, class Call>
auto call_once(const G& geometry, const Call& call) {
  const Operator<typename G::execution_space, typename G::value_type, Lx, Auto> plan(
      geometry.space(), geometry, {.search = false});
  auto out = [&] {
    if constexpr (Outputs == 1) {
      return geometry.make_field();
    } else {
      return std::array{geometry.make_field(), geometry.make_field(), geometry.make_field()};
    }
  }();
  call(plan, out);
  geometry.space().fence();
  return out;
}

}  // namespace detail

template <Sizes Lx = usual_sizes, AnyGeometry G>
detail::FieldOf<G> helmholtz(const G& geometry, const detail::InOf<G>& u,
                             const detail::CoefficientsOf<G>& h = {}) {
  return detail::call_once<Helmholtz, Lx, 1>(geometry,
                                             [&](auto& plan, auto& out) { plan(u, out, h); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
std::array<detail::FieldOf<G>, 3> vector_helmholtz(const G& geometry,
                                                   const detail::VectorInOf<G>& u,
                                                   const detail::CoefficientsOf<G>& h = {}) {
  return detail::call_once<VectorHelmholtz, Lx, 3>(geometry,
                                                   [&](auto& plan, auto& out) { plan(u, out, h); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
std::array<detail::FieldOf<G>, 3> stress_helmholtz(const G& geometry,
                                                   const detail::VectorInOf<G>& u,
                                                   const detail::CoefficientsOf<G>& h = {}) {
  return detail::call_once<StressHelmholtz, Lx, 3>(geometry,
                                                   [&](auto& plan, auto& out) { plan(u, out, h); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
std::array<detail::FieldOf<G>, 3> opgrad(const G& geometry, const detail::InOf<G>& u) {
  return detail::call_once<Opgrad, Lx, 3>(geometry, [&](auto& plan, auto& out) { plan(u, out); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
detail::FieldOf<G> dudxyz(const G& geometry, const detail::InOf<G>& u, Axis m) {
  return detail::call_once<Dudxyz, Lx, 1>(geometry,
                                          [&](auto& plan, auto& out) { plan(u, out, m); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
detail::FieldOf<G> cdtp(const G& geometry, const detail::InOf<G>& u, Axis m) {
  return detail::call_once<Cdtp, Lx, 1>(geometry, [&](auto& plan, auto& out) { plan(u, out, m); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
detail::FieldOf<G> conv1(const G& geometry, const detail::VectorInOf<G>& velocity,
                         const detail::InOf<G>& u) {
  return detail::call_once<Conv1, Lx, 1>(geometry,
                                         [&](auto& plan, auto& out) { plan(velocity, u, out); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
std::array<detail::FieldOf<G>, 3> curl(const G& geometry, const detail::VectorInOf<G>& v) {
  return detail::call_once<Curl, Lx, 3>(geometry, [&](auto& plan, auto& out) { plan(v, out); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
detail::FieldOf<G> divergence(const G& geometry, const detail::VectorInOf<G>& v) {
  return detail::call_once<Divergence, Lx, 1>(geometry,
                                              [&](auto& plan, auto& out) { plan(v, out); });
}

/// xx, yy, zz, xy, xz and yz.
template <Sizes Lx = usual_sizes, AnyGeometry G>
std::array<detail::FieldOf<G>, 6> strain_rate(const G& geometry, const detail::VectorInOf<G>& v) {
  const std::array shear{geometry.make_field(), geometry.make_field(), geometry.make_field()};
  const auto [xx, yy, zz] = detail::call_once<StrainRate, Lx, 3>(
      geometry, [&](auto& plan, auto& normal) { plan(v, normal, shear); });
  return {xx, yy, zz, shear[0], shear[1], shear[2]};
}

template <Sizes Lx = usual_sizes, AnyGeometry G>
detail::FieldOf<G> lambda2(const G& geometry, const detail::VectorInOf<G>& velocity) {
  return detail::call_once<Lambda2, Lx, 1>(geometry,
                                           [&](auto& plan, auto& out) { plan(velocity, out); });
}

template <AnyGeometry G>
detail::FieldOf<G> mass(const G& geometry, const detail::InOf<G>& u) {
  return detail::call_once<Mass, any_size, 1>(geometry,
                                              [&](auto& plan, auto& out) { plan(u, out); });
}

template <Sizes Lx = usual_sizes, AnyGeometry G, comm::Communicator Comm>
detail::FieldOf<G> convect_scalar(const G& geometry,
                                  const comm::GatherScatter<typename G::execution_space, Comm>& gs,
                                  const detail::VectorInOf<G>& velocity, const detail::InOf<G>& u) {
  ConvectScalar<typename G::execution_space, typename G::value_type, Lx> plan(
      geometry.space(), geometry, gs, {.search = false});
  const auto out = geometry.make_field();
  plan.set_velocity(velocity);
  plan(u, out);
  geometry.space().fence();
  return out;
}

/// u at lx Gauss-Lobatto-Legendre nodes.
template <AnyGeometry G>
detail::FieldOf<G> interpolate(const G& geometry, const detail::InOf<G>& u, int lx) {
  const Interpolation<typename G::execution_space, typename G::value_type> plan(
      geometry.space(), geometry.elements(), geometry.basis(), Basis(lx));
  const detail::FieldOf<G> out("field", geometry.elements(), lx, lx, lx);
  plan(u, out);
  geometry.space().fence();
  return out;
}

}  // namespace heddle::sem
