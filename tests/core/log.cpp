#include <catch2/generators/catch_generators.hpp>

#include <heddle/core/log.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"

using heddle::logging::Level;

TEST_CASE("the log holds the lines up to its level") {
  const auto [level, lines] = GENERATE(table<int, int>({{0, 0}, {1, 1}, {2, 2}, {9, 2}, {10, 3}}));
  const CapturedLog log(level);
  for (const Level at : {Level::information, Level::verbose, Level::debug})
    heddle::logging::write(at, "line ", 1);
  CHECK(log.count("heddle: line 1\n") == lines);
}

TEST_CASE("indentation follows the tab size") {
  const CapturedLog log;
  const Variable tabs("HEDDLE_LOG_TAB_SIZE", "3");
  {
    const heddle::logging::detail::Indent one;
    const heddle::logging::detail::Indent two;
    heddle::logging::write(Level::information, "deep");
  }
  heddle::logging::write(Level::information, "flat");
  CHECK(log.text() == "heddle:       deep\nheddle: flat\n");
}

TEST_CASE("a warning is given once") {
  const CapturedLog log;
  for (int n = 0; n < 3; ++n) heddle::logging::warn("only ", "once");
  CHECK(log.text() == "heddle: warning: only once\n");
}

TEST_CASE("a log file that cannot be written is an error") {
  const Variable file("HEDDLE_LOG_FILE", "/no/such/folder/log");
  CHECK_ERROR(heddle::logging::write(Level::information, "lost"), "HEDDLE_LOG_FILE");
}
