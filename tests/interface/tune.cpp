#include <heddle/tune.hpp>

#include "interface/support.hpp"

namespace interface::of_tune {

using namespace heddle;

static_assert(Policy<OneOf<Auto, Reference>>);
static_assert(std::same_as<Auto, AutoFor<simd::Native>> &&
              std::same_as<Reference, ReferenceFor<simd::Native>>);
static_assert(Sizes(8).exclusive && Sizes{4, 10}.first == 4 && Sizes{4, 10}.last == 10 &&
              any_size.count() == 0);

TEST_CASE("the tuner on its own") {
  using Origin = tune::Choice::Origin;
  CHECK(variables({settings::profile, settings::tune_rounds, settings::tune_iters}) ==
        "PROFILE TUNE_ROUNDS TUNE_ITERS");
  const PlanOptions options{.search = true, .settings = {{settings::log_level, 0}}};
  const SettingsScope quiet(options.settings);

  const tune::Knob knob{.name = "rows", .value = "2"};
  const tune::Candidate fast{.formulation = "FAST",
                             .knobs = {knob},
                             .preference = 0,
                             .fallback = false,
                             .unsupported_reason = {}};
  tune::Search search{.key = "own/case",
                      .candidates = {{"SLOW"}, fast},
                      .pins = tune::Pins{.formulation = "", .knobs = {}},
                      .check = [](std::size_t) { return std::nullopt; },
                      .time = [](std::size_t n, int calls) { return calls * (n == 0 ? 2.0 : 1.0); },
                      .agree = [](std::span<double>) {},
                      .isa = "own",
                      .gpu = ""};
  const tune::Choice choice = tune::choose(search);
  CHECK((choice.key == "own/case" && choice.index == 1 && choice.name == fast.name()));
  CHECK((choice.origin == Origin::search && choice.notes.empty()));
  CHECK(choice.describe().starts_with(choice.summary()));
  const tune::Score& score = choice.scores.at(0);
  CHECK((score.name == "SLOW" && score.seconds == 2 && !score.fault &&
         score.describe().starts_with("SLOW")));
  const tune::Hardware& hardware = choice.hardware;
  CHECK((hardware.architecture() == hardware.isa && hardware.gpu.empty() &&
         hardware.describe().starts_with(hardware.cpu)));
  CHECK(tune::choose(search).origin == Origin::search);  // ranks' caches might differ
  search.agree = nullptr;
  CHECK(tune::choose(search).origin == Origin::search);
  CHECK(tune::choose(search).origin == Origin::cache);
  tune::clear_cache();

  tune::Profile profile;
  const tune::Profile::Entry entry = profile.record(choice);
  CHECK((entry.value == choice.name && entry.seconds.size() == 2 && tune::Profile::version >= 1));
  const tune::Profile::Table& table = profile.table("own", hardware);
  CHECK((table.family == "own" && table.hardware == hardware && !table.compiler.empty() &&
         table.note.empty()));
  CHECK((table.entries.at("own/case") == entry && profile.tables.size() == 1));
  const tune::ProfileScope scope(profile);
  CHECK(tune::choose(search).origin == Origin::profile);
  search.pins.formulation = "SLOW";
  CHECK(tune::choose(search).origin == Origin::pin);
  static_assert(Origin::only != Origin::preference && Origin::only != Origin::fallback);
}

TEST_CASE("sizes at run time") {
  int found = -1;
  CHECK(tune::seconds_of(
            [&] { tune::with_size<Sizes{2, 3}>(7, [&](auto size) { found = size; }); }) >= 0);
  CHECK((found == tune::dynamic && tune::size_bucket(5) == 16));
}

}  // namespace interface::of_tune
