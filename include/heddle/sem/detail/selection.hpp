// Asks the tuner which of a plan's offers to run.
#pragma once

#include <cstddef>
#include <string>

#include <heddle/sem/detail/pins.hpp>
#include <heddle/sem/detail/problem.hpp>
#include <heddle/sem/detail/trial.hpp>
#include <heddle/simt.hpp>

namespace heddle::sem::detail {

/// The start of a search's key, as in "sem/helmholtz/f64/lx8".
template <Real T>
std::string key_of(std::string_view name, int lx) {
  return concat("sem/", name, "/f", 8 * sizeof(T), "/lx", lx);
}

template <Real T>
using Selection = tune::detail::Selection<Operands<T>>;

template <Real T>
bool accepts_each_axis(const KernelFactory<T>& offer, Operands<T> all) {
  for (all.axis = 0; all.axis < 3; ++all.axis) {
    if (!offer.accepts(all)) return false;
  }
  return true;
}

template <ExecutionSpace Space, Real T>
std::string problem_of(const GeometryState<Space, T>& geometry, const Signature& form) {
  const Grid grid = geometry.grid();
  return concat(key_of<T>(form.name, grid.lx), '/', to_string(geometry.kind()), "/points",
                tune::size_bucket(grid.points()));
}

/// Without a search: the offer, or the reference if the geometry's elements are not contiguous.
template <ExecutionSpace Space, Real T>
Selection<T> take(const Space& space, const GeometryState<Space, T>& geometry,
                  const Signature& form, const KernelFactory<T>& only, const Kernel<T>& reference) {
  const bool dense = geometry.bind(slots_of(form, false, -1), form.name).has_dense_elements();
  Selection<T> selection;
  tune::Choice& choice = selection.choice;
  choice.key =
      concat(tune::detail::key_on(space, problem_of(geometry, form)), dense ? "" : "/strided");
  choice.name = dense ? only.candidate.name() : concat("REFERENCE");
  choice.hardware.cpu = tune::detail::this_cpu();
  choice.hardware.isa = simd::Native::name;
  choice.hardware.gpu = tune::detail::gpu_of(space);
  selection.kernel = dense ? only.build() : reference;
  return selection;
}

template <ExecutionSpace Space, Real T>
Selection<T> select(const Space& space, const GeometryState<Space, T>& geometry,
                    const Signature& form, const Offers<T>& offers, const Kernel<T>& reference,
                    bool may_time) {
  tune::Search search = tune::detail::search_among(space, problem_of(geometry, form), offers);
  const Operands<T> factors = geometry.bind(slots_of(form, false, -1), form.name);
  for (std::size_t n = 0; n < offers.size(); ++n) {
    auto& reason = search.candidates[n].unsupported_reason;
    if (!reason && offers[n].accepts && !accepts_each_axis(offers[n], factors))
      reason = "the geometry's arrays are misaligned for it";
  }
  apply_settings(form, search);
  if (!factors.has_dense_elements()) return take(space, geometry, form, {}, reference);
  return tune::detail::select(
      space, search, offers, [&] { return Trial<Space, T>(space, geometry, form, reference); },
      {.timed = may_time && geometry.grid().elements > 0, .reference = reference});
}

}  // namespace heddle::sem::detail
