#include <heddle/core.hpp>
#include <heddle/info.hpp>

#include "interface/support.hpp"
#include "support/environment.hpp"

namespace interface::of_core {

using namespace heddle;

static_assert(ExecutionSpace<Host> && AnyView<View<int*>> && !AnyView<int*>);
static_assert(Complex<Kokkos::complex<float>> && RealOrComplex<double> && !RealOrComplex<int>);
static_assert(std::convertible_to<View<double**>, ViewRef<Host, const double>>);
static_assert(std::derived_from<Error, std::runtime_error>);
static_assert(!version.empty() && HEDDLE_VERSION == 10000 * HEDDLE_VERSION_MAJOR +
                                                        100 * HEDDLE_VERSION_MINOR +
                                                        HEDDLE_VERSION_PATCH);

TEST_CASE("settings") {
  CHECK(variables({settings::log_level, settings::log_file, settings::log_tab_size,
                   settings::hip_zerocopy}) == "LOG_LEVEL LOG_FILE LOG_TAB_SIZE HIP_ZEROCOPY");
  constexpr Setting own{.name = "OWN",
                        .type = Setting::Type::integer,
                        .min = 1,
                        .max = 9,
                        .keywords = {},
                        .fallback = "2",
                        .help = "Mine"};
  static_assert(Setting::Type::keyword != Setting::Type::text);
  CHECK(own.accepted() == "an integer from 1 to 9");

  const Settings::Entry entry(own, 7);
  CHECK(entry.name + entry.value == "OWN7");
  Settings given{{settings::log_level, "0"}};
  given.set(entry);
  CHECK(given.find(own) == "7");
  const SettingsScope scope(given);
  const SettingValue found = read(own);
  CHECK((found.text == "7" && found.integer == 7 && found.origin == "code"));
  CHECK(nearest_setting("heddle_loglevel", all_settings()).name == "HEDDLE_LOG_LEVEL");
}

TEST_CASE("the log") {
  using logging::Level;
  const CapturedLog log(2);
  CHECK((logging::enabled(Level::quiet) && logging::enabled(Level::verbose) &&
         !logging::enabled(Level::debug)));
  logging::write(Level::information, "step ", 1);
  logging::warn("of the interface");
  CHECK(log.text() == "heddle: step 1\nheddle: warning: of the interface\n");
}

}  // namespace interface::of_core
