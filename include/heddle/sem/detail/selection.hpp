// Asks the tuner which of a plan's offers to run.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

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
struct Selection {
  tune::Choice choice;
  Kernel<T> kernel;
};

/// The offer for calls that the winner does not accept: the fastest that takes any alignment, or
/// if none was timed the most preferred.
template <Real T>
std::optional<std::size_t> next_best(const Offers<T>& offers, const tune::Search& search,
                                     const tune::Choice& choice) {
  std::optional<std::size_t> best;
  std::tuple<double, bool, int> best_rank;
  for (std::size_t n = 0; n < offers.size(); ++n) {
    const tune::Candidate& candidate = search.candidates[n];
    const auto score = std::ranges::find(choice.scores, candidate.name(), &tune::Score::name);
    const bool timed = score != choice.scores.end();
    if (offers[n].accepts || candidate.obstacle || (timed && score->fault)) continue;
    const std::tuple rank(timed ? score->seconds : tune::detail::never, candidate.fallback,
                          -candidate.preference);
    if (best && best_rank <= rank) continue;
    best = n;
    best_rank = rank;
  }
  return best;
}

template <Real T>
bool accepts_each_axis(const Offer<T>& offer, Operands<T> all) {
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
                  const Signature& form, const Offer<T>& only, const Kernel<T>& reference) {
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
  tune::Search search = tune::detail::search_on(space, problem_of(geometry, form));
  const Operands<T> factors = geometry.bind(slots_of(form, false, -1), form.name);
  for (const Offer<T>& offer : offers) {
    tune::Candidate& candidate = search.candidates.emplace_back(offer.candidate);
    if (!candidate.obstacle && offer.accepts && !accepts_each_axis(offer, factors)) {
      candidate.obstacle = "the geometry's arrays are misaligned for it";
    }
  }
  apply_settings(form, search);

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

  if (!factors.has_dense_elements()) return take(space, geometry, form, {}, reference);
  if (may_time && geometry.grid().elements > 0) {
    search.check = [&](std::size_t n) { return trial().check(kernel(n)); };
    search.time = [&](std::size_t n, int calls) { return trial().time(kernel(n), calls); };
  }
  tune::Choice choice = tune::choose(search);
  const auto& accepts = offers[choice.index].accepts;
  if (!accepts) return {choice, kernel(choice.index)};

  const auto other = next_best(offers, search, choice);
  choice.notes.push_back("misaligned fields take " +
                         (other ? search.candidates[*other].name() : "REFERENCE"));
  return {choice,
          [accepts, first = kernel(choice.index), second = other ? kernel(*other) : reference](
              const Operands<T>& all) { (accepts(all) ? first : second)(all); }};
}

}  // namespace heddle::sem::detail
