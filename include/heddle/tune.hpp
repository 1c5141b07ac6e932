// Policy tags, the search that checks candidates before it times them, and profiles.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/tune/dispatch.hpp>
#include <heddle/tune/policy.hpp>
#include <heddle/tune/profile_scope.hpp>
#include <heddle/tune/search.hpp>
HEDDLE_END_PRECISE
