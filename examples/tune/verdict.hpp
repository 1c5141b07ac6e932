// When a search's winner replaces the value in use.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include <heddle/tune/policy.hpp>

#include "tune/family.hpp"

namespace tuner {

/// Keeps `before` unless it was wrong, or took over 1 + tie times as long as the winner.
Finding settle(heddle::tune::Choice choice, const std::string& before, double tie);

/// For a family whose plans search by themselves. `plan` builds one and returns its choice.
std::optional<Finding> retune(
    const Context& context,
    const std::function<heddle::tune::Choice(const heddle::PlanOptions&)>& plan);

}  // namespace tuner
