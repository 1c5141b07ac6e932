#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_exception.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include <heddle/core/error.hpp>

/// The expression throws a heddle::Error whose message holds the text.
#define CHECK_ERROR(expression, text)             \
  CHECK_THROWS_MATCHES(expression, heddle::Error, \
                       Catch::Matchers::MessageMatches(Catch::Matchers::ContainsSubstring(text)))
