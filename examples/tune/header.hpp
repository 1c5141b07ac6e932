#pragma once

#include <string>

#include <heddle/tune/profile.hpp>

namespace tuner {

/// The text of heddle/batched/detail/shipped.hpp. What the profile's tables for any CPU and for any
/// GPU lack is taken from this build's. `source` names the profile in errors.
std::string shipped_header(heddle::tune::Profile profile, const std::string& source);

}  // namespace tuner
