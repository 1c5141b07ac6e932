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

std::vector<Finding> retune_all(
    const Context& context,
    const std::function<std::vector<Choice>(const heddle::PlanOptions&)>& plans) {
  const std::vector<Choice> before = [&] {
    const heddle::tune::ProfileScope scope(context.profile);
    return plans({.search = false});
  }();
  const heddle::tune::ProfileScope none({});
  heddle::tune::clear_cache();
  // There is time for more rounds than a plan usually takes.
  const int rounds =
      std::min(2 * read(heddle::settings::tune_rounds).integer, heddle::settings::tune_rounds.max);
  const std::vector<Choice> after = plans({.settings = {{heddle::settings::tune_rounds, rounds}}});
  std::vector<Finding> found;
  for (std::size_t n = 0; n < after.size(); ++n) {
    if (after[n].origin == Choice::Origin::search)
      found.push_back(settle(after[n], before[n].name, context.tie));
  }
  return found;
}

std::vector<Finding> retune(const Context& context,
                            const std::function<Choice(const heddle::PlanOptions&)>& plan) {
  return retune_all(context, [&](const auto& options) { return std::vector{plan(options)}; });
}

}  // namespace tuner
