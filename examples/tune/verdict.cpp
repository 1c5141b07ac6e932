#include "tune/verdict.hpp"

#include <algorithm>
#include <utility>

#include <heddle/tune/search.hpp>

namespace tuner {

using heddle::tune::Choice;

Finding settle(Choice choice, const std::string& before, double tie) {
  const auto seconds = [&](const std::string& name) {
    const auto score = std::ranges::find(choice.scores, name, &heddle::tune::Score::name);
    const bool timed = score != choice.scores.end() && !score->fault;
    return timed ? score->seconds : heddle::tune::detail::never;
  };
  const double old = seconds(before);
  if (old <= seconds(choice.name) * (1 + tie)) choice.name = before;
  const double now = seconds(choice.name);
  return {std::move(choice), before, old, now};
}

std::optional<Finding> retune(const Context& context,
                              const std::function<Choice(const heddle::PlanOptions&)>& plan) {
  const std::string before = [&] {
    const heddle::tune::ProfileScope scope(context.profile);
    return plan({.search = false}).name;
  }();
  const heddle::tune::ProfileScope none({});
  heddle::tune::clear_cache();
  // There is time for more rounds than a plan usually takes.
  const int rounds =
      std::min(2 * read(heddle::settings::tune_rounds).integer, heddle::settings::tune_rounds.max);
  const Choice choice = plan({.settings = {{heddle::settings::tune_rounds, rounds}}});
  if (choice.origin != Choice::Origin::search) return std::nullopt;
  return settle(choice, before, context.tie);
}

}  // namespace tuner
