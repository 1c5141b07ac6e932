#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <heddle/comm/detail/layout.hpp>
#include <heddle/comm/detail/selection.hpp>
#include <heddle/core/one_call.hpp>

namespace heddle::comm {

template <Communicator Comm>
struct ExchangeOptions {
  bool search = true;  ///< without one, a plan takes the profile's transport or the usual winner
  Settings settings = {};
  std::int64_t item_bytes = 24;  ///< a round with larger items builds the transport anew
  std::vector<TransportFactory<Comm>> transports = {};  ///< your own, which join the search
};

/// Rounds of messages between fixed neighbours, on the fastest transport. Every call is collective,
/// also on a rank without neighbours, and so is the end of the last copy. Copies share one round.
template <Communicator Comm>
class Exchange {
 public:
  /// The neighbours are in rising order of rank. The buffers are in the space's memory.
  template <ExecutionSpace Space>
  Exchange(const Space& space, std::span<const Neighbour> neighbours, const Comm& comm,
           const ExchangeOptions<Comm>& options = {})
      : state_(std::make_shared<State>(State{detail::duplicate(comm), detail::place_of(space)})) {
    build(neighbours, options);
  }

  const Comm& communicator() const { return state_->comm; }
  const Layout& layout() const { return state_->layout; }

  /// As settings name it, or "none" for one rank.
  const std::string& transport() const { return state_->selected.offer.candidate.formulation; }
  const tune::Choice& choice() const { return state_->selected.choice; }
  std::string describe() const { return choice().describe(); }

  /// pack(buffer, first, end) must queue, on the space, the writing of the messages for peers
  /// `first` to `end` of the layout. Every rank gives the same size of item.
  template <std::invocable<std::byte*, int, int> Pack>
  void start(std::int64_t item_bytes, const Pack& pack) const {
    const heddle::detail::ProfilingRegion region("comm", "exchange_start");
    const auto call = state_->one_call.enter("this exchange");
    if (state_->started) heddle::detail::fail("start needs the last round to have been finished");
    if (item_bytes < 1 || item_bytes > state_->layout.item_bytes) widen(item_bytes);
    state_->started = true;
    if (const auto& channel = state_->selected.channel) channel->start(item_bytes, pack);
  }

  /// unpack(buffer, first, end) must queue the reading of the messages from those peers. The ranges
  /// cover each peer once, and last of all one index more, for work that needs several messages.
  template <std::invocable<const std::byte*, int, int> Unpack>
  void finish(const Unpack& unpack) const {
    const heddle::detail::ProfilingRegion region("comm", "exchange_finish");
    const auto call = state_->one_call.enter("this exchange");
    if (!state_->started) heddle::detail::fail("finish needs a round to have been started");
    if (const auto& channel = state_->selected.channel) {
      channel->finish(unpack);
    } else {
      unpack(nullptr, 0, 1);
    }
    state_->started = false;
  }

 private:
  static constexpr bool alone = std::same_as<Comm, SingleProcess>;

  struct State {
    Comm comm;
    detail::Place place;
    Layout layout = {};
    Settings settings = {};
    ExchangeOptions<Comm> options = {};
    detail::Selected<Comm> selected = {};
    bool started = false;
    heddle::detail::OneCall one_call = {};
  };

  void build(std::span<const Neighbour> neighbours, const ExchangeOptions<Comm>& options) const {
    State& s = *state_;
    const SettingsScope given(options.settings);
    const double item_bytes = all_reduce(s.comm, static_cast<double>(options.item_bytes), Op::max);
    s.layout = detail::widened(detail::agree_on_layout(s.comm, neighbours),
                               static_cast<std::int64_t>(item_bytes));
    s.selected.offer.candidate.formulation = s.selected.choice.name = "none";
    s.selected.choice.key = "comm/exchange/ranks1";
    if constexpr (!alone) {
      std::vector<Setting> table(heddle::detail::comm_table.begin(),
                                 heddle::detail::comm_table.end());
      table.insert(table.end(), {settings::tune_rounds, settings::tune_iters});
      s.settings = detail::settings_of_first_rank(s.comm, table);
      if (s.comm.rank() > 0) s.settings.set({settings::log_level, 0});
      s.options = options;
      select(s.layout);
    }
  }

  void select(const Layout& layout) const {
    State& s = *state_;
    const SettingsScope agreed(s.settings);
    std::vector<TransportFactory<Comm>> offers = detail::transports_of(s.comm, s.place.memory);
    offers.insert(offers.end(), s.options.transports.begin(), s.options.transports.end());
    std::vector<std::string> names;
    names.reserve(offers.size());
    for (const TransportFactory<Comm>& one : offers) names.push_back(one.candidate.formulation);
    const detail::TransportFilter filter(names);
    if (s.comm.size() == 1) return;
    const bool may_time = all_reduce(s.comm, s.options.search ? 0 : 1, Op::max) == 0;
    s.selected = detail::Selection<Comm>(s.comm, layout, s.place, offers, filter).run(may_time);
  }

  /// If the transport cannot grow, another is chosen.
  void widen(std::int64_t item_bytes) const {
    State& s = *state_;
    const Layout layout = detail::widened(s.layout, item_bytes);
    if (s.selected.channel) {
      try {
        const SettingsScope agreed(s.settings);
        s.selected.channel =
            std::make_unique<detail::Channel>(s.comm, layout, s.place, s.selected.offer);
      } catch (const Error&) {
        if constexpr (!alone) select(layout);
      }
    }
    s.layout = layout;
  }

  std::shared_ptr<State> state_;
};

}  // namespace heddle::comm
