#include <catch2/generators/catch_generators.hpp>
#include <thread>

#include <heddle/info.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"

using namespace heddle;

TEST_CASE("a setting comes from code, then the environment, then its default") {
  CHECK(read(settings::tune_rounds).integer == 3);
  CHECK(read(settings::tune_rounds).origin == "default");
  const Variable variable("HEDDLE_TUNE_ROUNDS", " 7\r");
  CHECK(read(settings::tune_rounds).integer == 7);
  CHECK(read(settings::tune_rounds).origin == "environment");
  {
    const SettingsScope outer{{settings::tune_rounds, 9}, {settings::tune_iters, 4}};
    const SettingsScope inner{{settings::tune_rounds, "11"}};
    CHECK(read(settings::tune_rounds).integer == 11);
    CHECK(read(settings::tune_rounds).origin == "code");
    CHECK(read(settings::tune_iters).integer == 4);

    int elsewhere = 0;
    std::thread([&] { elsewhere = read(settings::tune_rounds).integer; }).join();
    CHECK(elsewhere == 7);
  }
  CHECK(read(settings::tune_rounds).integer == 7);
}

TEST_CASE("a blank variable counts as unset") {
  const Variable variable("HEDDLE_TUNE_ROUNDS", "  ");
  CHECK(read(settings::tune_rounds).origin == "default");
}

TEST_CASE("a malformed integer names the variable and its range") {
  const char* value = GENERATE("16x", "0", "1001", "-3", "2.5", "1 2", "+", "99999999999999999999");
  const Variable variable("HEDDLE_TUNE_ROUNDS", value);
  CHECK_ERROR(read(settings::tune_rounds),
              detail::concat("HEDDLE_TUNE_ROUNDS is \"", value,
                             "\", but must be an integer from 1 to 1000"));
}

TEST_CASE("keywords ignore letter case and outer spaces") {
  const Variable variable("HEDDLE_AUTOTUNE", "\t aLoNg_i ");
  CHECK(read(settings::autotune).text == "ALONG_I");

  const SettingsScope scope{{settings::autotune, "mine"}};
  CHECK_ERROR(read(settings::autotune), "must be one of AUTO, ALONG_I");
  const std::string more[] = {"Mine"};
  CHECK(read(settings::autotune, more).text == "Mine");
}

TEST_CASE("every default is valid, and a misspelt name finds its setting") {
  const auto all = all_settings();
  for (const Setting& setting : all) {
    CHECK(read(setting).text == setting.fallback);
    CHECK(nearest_setting(setting.name, all).name == setting.name);
  }
  CHECK(nearest_setting("HEDDLE_LOGLEVEL", all).name == "HEDDLE_LOG_LEVEL");
  CHECK(nearest_setting("heddle_tune_iter", all).name == "HEDDLE_TUNE_ITERS");
  CHECK(nearest_setting("HEDDLE_AUTO_TUNE", all).name == "HEDDLE_AUTOTUNE");
}
