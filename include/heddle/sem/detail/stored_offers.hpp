// Trilinear elements need no arrays of factors, but where arithmetic is scarcer than bandwidth they
// run faster with them. So each kernel is offered both ways.
#pragma once

#include <memory>

#include <heddle/sem/detail/geometry_state.hpp>
#include <heddle/sem/detail/problem.hpp>
#include <heddle/sem/settings.hpp>

namespace heddle::sem::detail {

template <simd::InstructionSet Isa, ExecutionSpace Space, Real T>
KernelFactory<T> with_stored_factors(KernelFactory<T> offer, const Signature& form,
                                     const std::shared_ptr<GeometryState<Space, T>>& geometry) {
  offer.candidate.knobs.push_back({"factors", "STORED"});
  offer.candidate.preference -= 100;
  offer.build = [=, build = offer.build]() -> Kernel<T> {
    const auto arrays = geometry->template expand<Isa>(slots_of(form, form.coefficients, -1));
    return [=, kernel = build()](Operands<T> all) {
      if (all.kind == GeometryKind::trilinear) {
        all.kind = GeometryKind::stored;
        const Slots slots = slots_of(form, all.with_mass, all.axis);
        for (int n = slot::mass; n < slot::count; ++n) {
          if (slots[n]) all.pointwise[n] = arrays[n].field;
        }
      }
      kernel(all);
    };
  };
  return offer;
}

/// A policy or a pinned formulation keeps its own kernels, unless the arrays are asked for.
template <simd::InstructionSet Isa, ExecutionSpace Space, Real T>
void offer_stored_factors(const Signature& form,
                          const std::shared_ptr<GeometryState<Space, T>>& geometry, bool pinned,
                          Offers<T>& offers) {
  if (geometry->kind() != GeometryKind::trilinear || slots_of(form, false, -1).none()) return;
  const auto wish_is = [](std::string_view word) {
    return read(settings::store_factors).text == word;
  };
  const bool always = wish_is("1");
  if (wish_is("0") || (pinned && !always)) return;
  for (std::size_t n = 0, count = offers.size(); n < count; ++n) {
    if (offers[n].candidate.fallback || offers[n].candidate.unsupported_reason) continue;
    const KernelFactory<T> stored = with_stored_factors<Isa>(offers[n], form, geometry);
    (always ? offers[n] : offers.emplace_back()) = stored;
  }
}

}  // namespace heddle::sem::detail
