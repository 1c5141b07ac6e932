// Policy tags, and the search that checks candidates before it times them.
#pragma once

#include <heddle/tune/dispatch.hpp>
#include <heddle/tune/policy.hpp>
#include <heddle/tune/search.hpp>
