// Asks the tuner which of a plan's offers to run.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <heddle/sem/detail/problem.hpp>
#include <heddle/sem/detail/trial.hpp>
#include <heddle/sem/settings.hpp>

namespace heddle::sem::detail {

/// HEDDLE_AUTOTUNE may also name a formulation that a user's policy offers.
inline tune::Pins read_pins(const std::vector<tune::Candidate>& candidates) {
  std::vector<std::string> offered;
  offered.reserve(candidates.size());
  for (const tune::Candidate& candidate : candidates) offered.push_back(candidate.formulation);
  tune::Pins pins;
  if (const auto name = read(settings::autotune, offered).text; name != "AUTO")
    pins.formulation = name;
  for (const auto& [knob, setting] :
       {std::pair{"rows", settings::simd_rows}, std::pair{"prefetch", settings::simd_prefetch}}) {
    if (const auto value = read(setting).text; value != "AUTO") pins.knobs.push_back({knob, value});
  }
  return pins;
}

/// The start of a search's key, as in "sem/helmholtz/f64/lx8".
template <Real T>
std::string key_of(std::string_view name, int lx) {
  return concat("sem/", name, "/f", 8 * sizeof(T), "/lx", lx);
}

template <Real T>
struct Selection {
  tune::Choice choice;
  Kernel<T> kernel;
};

template <ExecutionSpace Space, Real T>
Selection<T> select(const Space& space, const GeometryState<Space, T>& geometry,
                    const Signature& form, const Offers<T>& offers, const Kernel<T>& reference,
                    bool may_time) {
  const Grid grid = geometry.grid();
  tune::Search search;
  search.key =
      concat(key_of<T>(form.name, grid.lx), '/', to_string(geometry.kind()), "/points",
             tune::size_bucket(grid.points()), '/', Space::name(), '-', space.concurrency());
  for (const Offer<T>& offer : offers) search.candidates.push_back(offer.candidate);
  search.pins = read_pins(search.candidates);

  // Kernels and trial data are made only if the tuner turns out to need them.
  std::vector<Kernel<T>> kernels(offers.size());
  const auto kernel = [&](std::size_t n) -> const Kernel<T>& {
    if (!kernels[n]) kernels[n] = offers[n].build();
    return kernels[n];
  };
  std::optional<Trial<Space, T>> data;
  const auto trial = [&]() -> const Trial<Space, T>& {
    return data ? *data : data.emplace(space, geometry, form, reference);
  };

  if (!geometry.bind(slots_of(form, false, -1), form.name).has_dense_elements()) {
    return {{.key = search.key + "/strided", .name = "REFERENCE"}, reference};
  }
  if (may_time && grid.elements > 0) {
    search.check = [&](std::size_t n) { return trial().check(kernel(n)); };
    search.time = [&](std::size_t n, int calls) { return trial().time(kernel(n), calls); };
  }
  const tune::Choice choice = tune::choose(search);
  return {choice, kernel(choice.index)};
}

}  // namespace heddle::sem::detail
