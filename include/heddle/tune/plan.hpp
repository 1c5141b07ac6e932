// The skeleton of every plan that searches: how a policy offers kernels, and how one is selected.
//
// A policy is an empty tag with two static members:
//   template <class Problem> static constexpr bool supports = ...;
//   template <class Problem> static void offer(const Problem&, Offers<Arguments>&);
// Each family says what its Problem holds, and what Arguments its kernels take.
#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <heddle/tune/dispatch.hpp>
#include <heddle/tune/space.hpp>

namespace heddle::tune::experimental {

/// It runs on its plan's space, and owns its tables and workspace.
template <std::copyable Arguments>
using Kernel = std::function<void(const Arguments&)>;

/// A candidate, and the way to build its kernel if it is ever run.
template <std::copyable Arguments>
struct KernelFactory {
  Candidate candidate;
  std::function<Kernel<Arguments>()> build = {};
  /// If it is set, the calls that it does not accept go to the next best kernel.
  std::function<bool(const Arguments&)> accepts = {};
  const char* others = "misaligned fields";  ///< what those are, for `describe`
};

template <std::copyable Arguments>
using Offers = std::vector<KernelFactory<Arguments>>;

/// `Family` has Auto's list of policies, `Tuned<Isa>`, and `offer_reference<Isa>(problem, offers,
/// fallback)`.
template <class P>
concept AnyProblem = ExecutionSpace<typename P::Space> && requires {
  typename P::Arguments;
  typename P::Family;
};

template <AnyProblem P>
using OffersFor = Offers<typename P::Arguments>;

/// A policy's two members. It is specialised for tags that lack them.
template <Policy Tag>
struct PolicyTraits : Tag {};

template <Policy... Tags>
struct PolicyTraits<OneOf<Tags...>> {
  template <AnyProblem P>
  static constexpr bool supports = (PolicyTraits<Tags>::template supports<P> || ...);

  template <AnyProblem P>
  static void offer(const P& problem, OffersFor<P>& offers) {
    static_assert(supports<P>, "Heddle: no policy of this OneOf runs on this space, type and size");
    (offer_if_supported<Tags>(problem, offers), ...);
  }

  template <Policy Tag, AnyProblem P>
  static void offer_if_supported([[maybe_unused]] const P& problem,
                                 [[maybe_unused]] OffersFor<P>& offers) {
    if constexpr (PolicyTraits<Tag>::template supports<P>)
      PolicyTraits<Tag>::offer(problem, offers);
  }
};

template <simd::InstructionSet Isa>
struct PolicyTraits<ReferenceFor<Isa>> {
  template <AnyProblem P>
  static constexpr bool supports = true;

  template <AnyProblem P>
  static void offer(const P& problem, OffersFor<P>& offers) {
    P::Family::template offer_reference<Isa>(problem, offers, false);
  }
};

template <simd::InstructionSet Isa>
struct PolicyTraits<AutoFor<Isa>> {
  template <AnyProblem P>
  static constexpr bool supports = true;

  template <AnyProblem P>
  static void offer(const P& problem, OffersFor<P>& offers) {
    using Tuned = typename P::Family::template Tuned<Isa>;
    PolicyTraits<OneOf<Tuned>>::template offer_if_supported<Tuned>(problem, offers);
    P::Family::template offer_reference<Isa>(problem, offers, true);
  }
};

template <Policy Tag, AnyProblem P>
OffersFor<P> offers_of(const P& problem) {
  OffersFor<P> offers;
  PolicyTraits<Tag>::offer(problem, offers);
  return offers;
}

}  // namespace heddle::tune::experimental

namespace heddle::tune::detail {

using experimental::Kernel;
using experimental::Offers;

/// Data of the search's own. `check` says what is wrong with a kernel, if anything, and `timed`
/// gives the arguments to time it on.
template <class T, class Arguments>
concept Trial = requires(T& trial, const Kernel<Arguments>& kernel) {
  { trial.check(kernel) } -> std::same_as<std::optional<std::string>>;
  kernel(trial.timed());
};

template <std::copyable Arguments>
struct Selection {
  Choice choice;
  Kernel<Arguments> kernel;
};

/// A search among the offers, for the problem that `problem` names.
template <ExecutionSpace Space, std::copyable Arguments>
Search search_among(const Space& space, const std::string& problem,
                    const Offers<Arguments>& offers) {
  Search search = search_on(space, problem);
  for (const auto& offer : offers) search.candidates.push_back(offer.candidate);
  return search;
}

/// For calls that the winner does not accept: the fastest that takes any, or if none was timed the
/// most preferred.
template <std::copyable Arguments>
std::optional<std::size_t> next_best(const Offers<Arguments>& offers, const Search& search,
                                     const Choice& choice) {
  std::optional<std::size_t> best;
  std::tuple<double, bool, int> best_rank;
  for (std::size_t n = 0; n < offers.size(); ++n) {
    const Candidate& candidate = search.candidates[n];
    const auto score = std::ranges::find(choice.scores, candidate.name(), &Score::name);
    const bool timed = score != choice.scores.end();
    if (offers[n].accepts || candidate.unsupported_reason || (timed && score->fault)) continue;
    const std::tuple rank(timed ? score->seconds : never, candidate.fallback,
                          -candidate.preference);
    if (best && best_rank <= rank) continue;
    best = n;
    best_rank = rank;
  }
  return best;
}

template <std::copyable Arguments>
struct SelectOptions {
  bool timed;
  /// Serves the calls that no offer accepts.
  Kernel<Arguments> reference = {};
  /// The same candidates, built for a trial that is smaller than the problem.
  const Offers<Arguments>* for_trial = nullptr;
};

/// Checks and times the offers on make_trial(), and builds the winner. Kernels and the trial are
/// made only if the search turns out to need them.
template <ExecutionSpace Space, std::copyable Arguments, std::invocable MakeTrial>
  requires Trial<std::invoke_result_t<MakeTrial>, Arguments>
Selection<Arguments> select(const Space& space, Search search, const Offers<Arguments>& offers,
                            const MakeTrial& make_trial, const SelectOptions<Arguments>& options) {
  std::vector<Kernel<Arguments>> kernels(offers.size());
  const auto tried = [&](std::size_t n) -> const Kernel<Arguments>& {
    if (!kernels[n]) kernels[n] = (options.for_trial ? *options.for_trial : offers)[n].build();
    return kernels[n];
  };
  std::optional<std::invoke_result_t<MakeTrial>> data;
  const auto trial = [&]() -> auto& { return data ? *data : data.emplace(make_trial()); };
  if (options.timed) {
    search.check = [&](std::size_t n) {
      const auto& accepts = offers[n].accepts;
      if (!accepts || !options.reference) return trial().check(tried(n));
      return trial().check(
          [&](const Arguments& all) { (accepts(all) ? tried(n) : options.reference)(all); });
    };
    search.time = [&](std::size_t n, int calls) {
      const Arguments& arguments = trial().timed();
      const Kernel<Arguments>& kernel = tried(n);
      return seconds_on(space, calls, [&] { kernel(arguments); });
    };
  }
  Choice choice = choose(search);

  const auto built = [&](std::size_t n) {
    return options.for_trial ? offers[n].build() : tried(n);
  };
  const auto& accepts = offers[choice.index].accepts;
  if (!accepts) return {choice, built(choice.index)};
  const auto other = next_best(offers, search, choice);
  choice.notes.push_back(std::string(offers[choice.index].others) + " take " +
                         (other ? search.candidates[*other].name() : "REFERENCE"));
  return {choice, [accepts, first = built(choice.index),
                   second = other ? built(*other) : options.reference](const Arguments& all) {
            (accepts(all) ? first : second)(all);
          }};
}

}  // namespace heddle::tune::detail
