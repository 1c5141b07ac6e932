#include "tune/knob_search.hpp"

#include <algorithm>
#include <array>
#include <ranges>
#include <utility>

#include <heddle/batched/detail/tuning.hpp>
#include <heddle/tune/search.hpp>

#include "tune/verdict.hpp"

namespace tuner {
namespace {

using namespace heddle::batched::detail;
namespace tune = heddle::tune;

/// The order that stands for each bucket. Powers of two would flatter some widths.
constexpr std::array<int, buckets> bucket_orders{56, 104, 200, 392, 600};

enum class Reduction { one_stage, two_stages, as_tuned };

/// How a knob with buckets is searched. Without a grid, it takes its setting's keywords.
struct Sweep {
  KnobMember member;
  Driver driver;
  Reduction reduction;
  std::vector<int> grid = {};
};

std::vector<Sweep> sweeps() {
  using enum Driver;
  using enum Reduction;
  return {{&Knobs::sytrd_block_size, eigh_values, one_stage, {8, 16, 24, 32, 48}},
          {&Knobs::sytrd_fuse_panel_update, eigh_values, one_stage, {0, 1}},
          {&Knobs::latrd_wg_hint, eigh_values, one_stage},
          {&Knobs::gebrd_block_size, svd_values, as_tuned, {8, 16, 24, 32}},
          {&Knobs::ormqr_block_size, eigh, one_stage, {16, 24, 32, 48, 64}},
          {&Knobs::stedc_recursion_threshold, eigh, as_tuned, {12, 16, 24, 32}},
          {&Knobs::stedc_merge_variant, eigh, as_tuned},
          {&Knobs::stedc_threads_per_root, eigh, as_tuned},
          {&Knobs::stedc_wg_multiplier, eigh, as_tuned, {1, 2, 4, 8}},
          {&Knobs::sy2sb_bandwidth, eigh_values, two_stages, {16, 24, 32, 48}},
          {&Knobs::sy2sb_ormqr_nb, eigh, two_stages, {32, 64, 96}},
          {&Knobs::sb2st_back_tile, eigh, two_stages},
          {&Knobs::sb2st_back_subs, eigh, two_stages}};
}

/// A size at which the route changes. Both routes are timed at orders of the ladder.
struct Border {
  KnobMember member;
  Driver driver;
  std::vector<int> ladder;
  bool from = false;  ///< it is the second route's first order, not the first one's last
};

std::vector<Border> borders() {
  using enum Driver;
  const std::vector lanes{8,  12, 16, 20, 24,  28,  32,  36,  40,  48,  56,
                          64, 72, 84, 96, 112, 128, 144, 168, 192, 224, 256};
  const std::vector stages{104, 200, 392, 600, 900};
  return {{&Knobs::eigh_lanes_up_to, eigh, lanes},
          {&Knobs::svd_lanes_up_to, svd, lanes},
          {&Knobs::eigh_values_lanes_up_to, eigh_values, lanes},
          {&Knobs::svd_values_lanes_up_to, svd_values, lanes},
          {&Knobs::thread_up_to, eigh, {2, 3, 4}},
          {&Knobs::eigh_warp_up_to, eigh, {8, 16, 24, 32, 40, 48, 64}},
          {&Knobs::svd_warp_up_to, svd, {8, 16, 24, 32, 40, 48, 64}},
          {&Knobs::two_stage_values_from, eigh_values, stages, true},
          {&Knobs::two_stage_from, eigh, stages, true}};
}

/// A lone matrix leaves most lanes idle, so lanes take over a size only where full ones gain this.
constexpr double lanes_margin = 0.35;

/// The search of one knob in one scalar type.
class KnobSearch {
 public:
  KnobSearch(const Bench& bench, const Context& context, KnobMember member, ScalarType type)
      : bench_(bench), context_(context), knob_(knob_of(member)), type_(type) {}

  Finding sweep(const Sweep& how, int bucket) const {
    const int n = bucket_orders[bucket];
    Knobs knobs = current(n);
    knobs.eigh_lanes_up_to = knobs.eigh_values_lanes_up_to = knobs.svd_values_lanes_up_to = 0;
    if (how.reduction != Reduction::as_tuned) {
      knobs.two_stage_from = knobs.two_stage_values_from =
          how.reduction == Reduction::two_stages ? 0 : n + 1;
    }
    std::vector<int> values{knobs.*knob_.member};
    const auto add = [&](int value) {
      if (value != KnobInfo::unset && std::ranges::count(values, value) == 0)
        values.push_back(value);
    };
    for (const int value : how.grid) add(value);
    for (const auto word : knob_.setting.keywords) add(knob_.number(std::string(word)));
    return contest(knob_.key(type_, bucket), {type_, how.driver, n}, knobs, values, context_.tie);
  }

  /// Moves the border down, or else up, for as long as the other route wins.
  Finding walk(const Border& how) const {
    const int before = current(1).*knob_.member, last = before - how.from;
    const bool lanes = knob_.on == KnobInfo::On::host;
    int value = before;
    Finding found;
    std::vector<tune::Score> scores;
    const auto moves = [&](int n, bool down) {
      const int first_route = n + how.from, second_route = first_route - 1;
      const int stay = down ? first_route : second_route, go = down ? second_route : first_route;
      const Finding step =
          contest(knob_.key(type_, 0), {type_, how.driver, n, lanes}, current(n), {stay, go},
                  lanes && !down ? std::max(lanes_margin, context_.tie) : context_.tie);
      for (tune::Score score : step.choice.scores) {
        score.name += heddle::detail::concat(" at n = ", n);
        scores.push_back(score);
      }
      const bool moved = step.choice.name != step.before;
      if (value == before) found = step;
      if (moved) value = go;
      return moved;
    };
    for (const int n : how.ladder | std::views::reverse) {
      if (n <= last && !moves(n, true)) break;
    }
    const bool lowered = value != before;
    for (const int n : how.ladder) {
      if (lowered || (n > last && !moves(n, false))) break;
    }
    found.before = knob_.text(before);
    found.choice.name = knob_.text(value);
    found.choice.scores = scores;
    return found;
  }

 private:
  Knobs current(int n) const {
    const tune::ProfileScope scope(context_.profile);
    const bool wide = type_ == ScalarType::f64 || type_ == ScalarType::c128;
    return Tuning(wide ? 8 : 4, type_ >= ScalarType::c64, {}, bench_.gpu).at(n);
  }

  /// The first value is the one in use. Another must beat it twice, since timings are noisy.
  Finding contest(const std::string& key, const Problem& problem, Knobs knobs,
                  const std::vector<int>& values, double tie) const {
    const Bench::Planner plan = bench_.prepare(problem);
    std::vector<Solver> solvers(values.size());
    tune::Search search{.key = key, .candidates = {}, .gpu = bench_.gpu};
    for (const int value : values) search.candidates.push_back({knob_.text(value)});
    search.check = [&](std::size_t c) -> std::optional<std::string> {
      if (solvers[c].check) return std::nullopt;
      knobs.*knob_.member = values[c];
      solvers[c] = plan(knobs);
      return solvers[c].check();
    };
    search.time = [&](std::size_t c, int calls) { return solvers[c].time(calls); };
    const auto race = [&] {
      const tune::ProfileScope none({});
      tune::clear_cache();
      return settle(tune::choose(search), knob_.text(values[0]), tie);
    };

    Finding first = race();
    if (first.choice.name == first.before || first.choice.scores[0].fault) return first;
    for (std::size_t c = 1; c < values.size(); ++c) {
      if (c != first.choice.index) search.candidates[c].unsupported_reason = "it has lost";
    }
    Finding second = race();
    first.choice.scores[0] = second.choice.scores[0];
    first.choice.scores[first.choice.index] = second.choice.scores[1];
    second.choice.scores = first.choice.scores;
    return second;
  }

  const Bench& bench_;
  const Context& context_;
  const KnobInfo& knob_;
  ScalarType type_;
};

}  // namespace

std::vector<Job> knob_jobs(const Bench& bench) {
  using enum ScalarType;
  std::vector<Job> jobs;
  const auto add = [&](KnobMember member, int bucket,
                       const std::function<Finding(const KnobSearch&)>& run) {
    if (!knob_of(member).applies(!bench.gpu.empty())) return;
    for (const ScalarType type : {f64, f32, c128, c64}) {
      jobs.push_back({knob_of(member).key(type, bucket), [=](const Context& context) {
                        return std::vector{run(KnobSearch(bench, context, member, type))};
                      }});
    }
  };
  const auto add_sweeps = [&](int first, int end, bool two_stages) {
    for (int bucket = first; bucket < end; ++bucket) {
      for (const Sweep& how : sweeps()) {
        if ((how.reduction == Reduction::two_stages) != two_stages) continue;
        add(how.member, bucket,
            [=](const KnobSearch& search) { return search.sweep(how, bucket); });
      }
    }
  };
  const auto add_borders = [&](bool from) {
    for (const Border& how : borders()) {
      if (how.from != from) continue;
      add(how.member, 0, [=](const KnobSearch& search) { return search.walk(how); });
    }
  };
  // A border comes after the knobs of the routes that it parts.
  add_sweeps(0, 3, false);
  add_borders(false);
  add_sweeps(3, buckets, false);
  add_sweeps(0, buckets, true);
  add_borders(true);
  return jobs;
}

}  // namespace tuner
