// The search for a transport. Every step is collective, and ends alike on all ranks.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include <heddle/comm/detail/channel.hpp>
#include <heddle/comm/detail/transport_filter.hpp>
#include <heddle/core/integers.hpp>
#include <heddle/tune/dispatch.hpp>
#include <heddle/tune/search.hpp>

namespace heddle::comm::detail {

/// Rounds with known contents.
class Trial {
 public:
  template <Communicator Comm>
  Trial(const Comm& comm, const Layout& layout, const Place& place)
      : rank_(comm.rank()),
        layout_(layout),
        place_(place),
        on_host_(comm, layout, Memory()),
        in_space_(comm, layout, place.memory) {}

  void round(Channel& channel, std::int64_t size) const {
    const auto& peers = layout_.peers;
    channel.start(size, [&](std::byte* to, int first, int end) {
      for (const auto& peer : std::span(peers).subspan(first, end - first))
        place_.memory.copy(to + peer.send_at * size, &in_space_.out[peer.send_at * size],
                           peer.send * size);
    });
    channel.finish([&](const std::byte* from, int first, int end) {
      for (int n = first; n < end && n < std::ssize(peers); ++n) {
        const std::int64_t at = peers[n].receive_at * size;
        place_.memory.copy(&in_space_.in[at], from + at, peers[n].receive * size);
      }
    });
  }

  /// Three rounds, since a transport may alternate between two buffers.
  std::optional<std::string> check(Channel& channel) {
    std::optional<std::string> fault;
    for (const std::int64_t size : {layout_.item_bytes, std::int64_t{1}, std::int64_t{8}}) {
      ++rounds_;
      for (const Layout::Peer& peer : layout_.peers) {
        for (std::int64_t n = 0; n < peer.send * size; ++n)
          on_host_.out[peer.send_at * size + n] = content(rank_, peer.rank, n);
      }
      place_.upload(in_space_.out.get(), on_host_.out.get(), layout_.send * size);
      round(channel, size);
      place_.download(on_host_.in.get(), in_space_.in.get(), layout_.receive * size);
      place_.memory.fence();
      for (const Layout::Peer& peer : layout_.peers) {
        for (std::int64_t n = 0; n < peer.receive * size && !fault; ++n) {
          if (on_host_.in[peer.receive_at * size + n] != content(peer.rank, rank_, n))
            fault = heddle::detail::concat("the message from rank ", peer.rank, " was wrong");
        }
      }
    }
    return fault;
  }

 private:
  std::byte content(std::int64_t from, std::int64_t to, std::int64_t at) const {
    const std::uint64_t seed = 1009 * from + 100'003 * to + rounds_;
    return static_cast<std::byte>(heddle::detail::random_bits(seed, at));
  }

  int rank_;
  const Layout& layout_;
  const Place& place_;
  BufferPair on_host_, in_space_;
  std::int64_t rounds_ = 0;
};

template <Communicator Comm>
struct Selected {
  TransportFactory<Comm> offer;
  std::unique_ptr<Channel> channel;
  tune::Choice choice;
};

template <Communicator Comm>
class Selection {
  using Contenders = tune::detail::Contenders;
  using Origin = tune::Choice::Origin;

 public:
  Selection(const Comm& comm, const Layout& layout, const Place& place,
            const std::vector<TransportFactory<Comm>>& offers, const TransportFilter& filter)
      : comm_(comm),
        layout_(layout),
        place_(place),
        offers_(offers),
        filter_(filter),
        trial_(comm, layout, place),
        channels_(offers.size()) {
    search_.key = heddle::detail::concat("comm/exchange/ranks", comm.size(), "/peers",
                                         tune::size_bucket(layout.most_peers), "/items",
                                         tune::size_bucket(layout.most_items), '/', place.name);
    for (const TransportFactory<Comm>& one : offers) {
      int from = 0;
      search_.candidates.push_back(one.candidate);
      search_.candidates.back().unsupported_reason =
          first_text(comm, one.candidate.unsupported_reason, from);
    }
    search_.agree = [this](std::span<double> values) { comm_.all_reduce(values, Op::max); };
    search_.check = [this](std::size_t c) { return check(c); };
    search_.time = [this](std::size_t c, int calls) {
      barrier(comm_);
      return tune::seconds_of([&] {
        for (int call = 0; call < calls; ++call) trial_.round(*channels_[c], sizeof(double));
        place_.memory.fence();
      });
    };
  }

  /// A transport that fails is left out, and the choice is made again without it.
  Selected<Comm> run(bool may_time) {
    report_unavailable();
    if (!may_time) search_.time = {};
    for (;;) {
      const auto [contenders, origin] = wanted();
      try {
        const tune::Choice choice =
            tune::detail::report(search_, decide(contenders, origin), logging::Level::verbose);
        Selected<Comm> selected{offers_[choice.index], std::move(channels_[choice.index]), choice};
        for (auto& loser : channels_) loser.reset();
        return selected;
      } catch (const Error&) {
        if (std::ranges::count_if(contenders, [&](std::size_t c) { return !runs(c); }) == 0) throw;
      }
    }
  }

 private:
  /// Unlike a kernel, a transport is built and checked however it was chosen.
  tune::Choice decide(const Contenders& contenders, Origin origin) const {
    const auto known = contenders.size() == 1 ? contenders[0] : recalled(contenders);
    const tune::Choice choice =
        known
            ? tune::detail::pick(search_, *known, contenders.size() == 1 ? origin : Origin::profile)
            : tune::detail::decide_among(search_, contenders);
    if (choice.origin != Origin::search) tune::detail::verify_and_race(search_, {choice.index});
    return choice;
  }

  bool runs(std::size_t c) const { return !search_.candidates[c].unsupported_reason; }

  template <std::predicate<const std::string&, bool> Keep>
  Contenders those(const Keep& keep) const {
    Contenders contenders;
    for (std::size_t c = 0; c < offers_.size(); ++c) {
      if (runs(c) && keep(offers_[c].candidate.formulation, offers_[c].usual))
        contenders.push_back(c);
    }
    return contenders;
  }

  /// Those that are pinned, else those that are listed, else the usual ones.
  std::pair<Contenders, Origin> wanted() const {
    Contenders contenders =
        those([&](const std::string& name, bool) { return name == filter_.pin; });
    if (!contenders.empty()) return {contenders, Origin::pin};
    contenders =
        those([&](const std::string& name, bool usual) { return filter_.lists(name, usual); });
    if (!contenders.empty()) return {contenders, Origin::only};
    logging::warn(settings::gs_tune.name,
                  " leaves no transport that can run, so the usual ones are searched");
    contenders = those([](const std::string&, bool usual) { return usual; });
    if (!contenders.empty()) return {contenders, Origin::fallback};
    heddle::detail::fail("no transport can run; ",
                         heddle::detail::join(tune::detail::left_out(search_), "; "));
  }

  void report_unavailable() const {
    for (const std::string_view word : heddle::detail::transport_names) {
      const std::string name(word);
      if (filter_.names(name) &&
          std::ranges::count(search_.candidates, name, &tune::Candidate::formulation) == 0)
        logging::warn("the transport ", name,
                      " cannot run, because this program was built without it");
    }
    for (const tune::Candidate& one : search_.candidates) {
      if (one.unsupported_reason && filter_.names(one.formulation))
        logging::warn("the transport ", one.formulation, " cannot run, because ",
                      *one.unsupported_reason);
    }
  }

  /// What rank 0's profile names.
  std::optional<std::size_t> recalled(const Contenders& contenders) const {
    const double own = together(comm_, [&] {
      if (comm_.rank() > 0) return -1.0;
      const auto table = tune::detail::table_in_force("comm", search_.isa, {});
      const auto choice = tune::detail::recall(search_, contenders, table);
      return choice ? static_cast<double>(choice->index) : -1.0;
    });
    const double index = all_reduce(comm_, own, Op::max);
    return index < 0 ? std::nullopt : std::optional(static_cast<std::size_t>(index));
  }

  std::optional<std::string> check(std::size_t c) {
    try {
      channels_[c] = std::make_unique<Channel>(comm_, layout_, place_, offers_[c]);
    } catch (const Error& error) {
      return search_.candidates[c].unsupported_reason = error.what();
    }
    int from = 0;
    return search_.candidates[c].unsupported_reason =
               first_text(comm_, trial_.check(*channels_[c]), from);
  }

  const Comm& comm_;
  const Layout& layout_;
  const Place& place_;
  const std::vector<TransportFactory<Comm>>& offers_;
  const TransportFilter& filter_;
  Trial trial_;
  std::vector<std::unique_ptr<Channel>> channels_;
  tune::Search search_;
};

}  // namespace heddle::comm::detail
