#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include <heddle/sem/detail/plan.hpp>
#include <heddle/sem/function_space.hpp>

namespace heddle::sem {
namespace detail {

template <GeometryKind Kind, Real T>
struct CrossingRate {
  Operands<T> all;
  const T* inverse_spacing;
  T* rates;

  HEDDLE_INLINE void operator()(std::int64_t point, const Index& at) const {
    const ScalarPoint<T> p{all, at};
    const Metric<Kind, ScalarPoint<T>> metric(p);
    const Triple<T> c = cofactors(metric).times(vector_input(p));
    T sum = 0;
    HEDDLE_UNROLL
    for (int a = 0; a < 3; ++a) sum = mul_add(simd::abs(c[a]), inverse_spacing[at.along(a)], sum);
    rates[point] = sum * metric.inverse_jacobian();
  }
};

}  // namespace detail

/// The Courant number, as Nek5000 and Neko define it: the largest dt sum_a |v . grad r_a| / dr_a at
/// any node. dr is half the distance between a node's two neighbours, or at an end the distance to
/// its one.
template <ExecutionSpace Space, Real T, comm::Communicator Comm = comm::SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class Cfl {
 public:
  explicit Cfl(const FunctionSpace<Space, T, Comm, Isa>& functions)
      : functions_(functions),
        rates_(detail::uninitialised<T>(functions.space(), "heddle::sem cfl", functions.points())) {
    if (!connectivity().geometry) detail::fail("Cfl needs a function space with a geometry");
    connectivity().geometry->template require<Isa>(detail::slots_of(form, true, -1));
    const auto z = connectivity().geometry->basis().nodes();
    std::vector<T> inverses;
    for (std::size_t i = 0; i < z.size(); ++i) {
      const std::size_t low = std::max<std::size_t>(i, 1) - 1;
      const std::size_t high = std::min(i + 1, z.size() - 1);
      inverses.push_back(static_cast<T>(static_cast<double>(high - low) / (z[high] - z[low])));
    }
    inverse_spacing_ = detail::upload<T>(functions.space(), "heddle::sem cfl", inverses);
  }

  /// Collective. It is infinite if the velocity holds a NaN.
  double operator()(const VectorRef<Space, const T>& velocity, double dt) const {
    const heddle::detail::ProfilingRegion region("sem", form.name);
    const auto call = one_call_.enter("this plan");
    const auto all = detail::bind_call<Space, T>(*connectivity().geometry, form,
                                                 {.pointwise = {"velocity", velocity}});
    detail::with_kind<Cheapest>(all.kind, [&](auto kind) {
      detail::launch_points("heddle::cfl", functions_.space(), all.grid,
                            detail::CrossingRate<decltype(kind)::value, T>{
                                all, inverse_spacing_.data(), rates_.data()});
    });
    return std::abs(dt) * connectivity().sum(detail::Largest<T>{rates_.data()});
  }

 private:
  static constexpr detail::Signature form{
      .name = "cfl", .inputs = 3, .mass = true, .cofactors = true};

  auto& connectivity() const { return detail::Inside::connectivity_of(functions_); }

  FunctionSpace<Space, T, Comm, Isa> functions_;
  detail::Array<Space, T> rates_, inverse_spacing_;
  heddle::detail::OneCall one_call_;
};

}  // namespace heddle::sem
