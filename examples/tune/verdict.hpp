// When a search's winner replaces the value in use.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <heddle/tune/policy.hpp>

#include "tune/family.hpp"

namespace tuner {

/// Keeps `before` unless it was wrong, or took over 1 + tie times as long as the winner.
Finding settle(heddle::tune::Choice choice, const std::string& before, double tie);

/// For a family whose plans search by themselves. `plan` builds one and returns its choice.
std::vector<Finding> retune(
    const Context& context,
    const std::function<heddle::tune::Choice(const heddle::PlanOptions&)>& plan);

/// The same for several plans that are built together.
std::vector<Finding> retune_all(
    const Context& context,
    const std::function<std::vector<heddle::tune::Choice>(const heddle::PlanOptions&)>& plans);

}  // namespace tuner
