// A table of elements that no rank holds whole.
#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/core/error.hpp>

namespace heddle::files::detail {

/// A value for each label. Each rank keeps an equal share of the labels' range, sorted. The
/// constructor and the look-ups are collective.
template <comm::Communicator Comm>
class ElementDirectory {
 public:
  static constexpr std::int64_t absent = -1;

  /// Refuses a label that comes twice, from any ranks. Without `values`, they are 0.
  ElementDirectory(const Comm& comm, std::span<const std::int64_t> labels,
                   std::span<const std::int64_t> values = {})
      : comm_(comm) {
    for (const std::int64_t label : labels) {
      lowest_ = std::min(lowest_, static_cast<double>(label));
      highest_ = std::max(highest_, static_cast<double>(label));
    }
    lowest_ = comm::all_reduce(comm, lowest_, comm::Op::min);
    highest_ = comm::all_reduce(comm, highest_, comm::Op::max);

    const comm::Parcels arrived = comm.all_to_all(comm::together(comm, [&] {
      comm::Parcels parcels;
      for (std::size_t n = 0; n < labels.size(); ++n) {
        std::vector<std::int64_t>& words = parcels[home(labels[n])];
        words.insert(words.end(), {labels[n], values.empty() ? 0 : values[n]});
      }
      return parcels;
    }));
    comm::together(comm, [&] { keep(arrived); });

    std::vector<double> counts(comm.size());
    counts[comm.rank()] = static_cast<double>(entries_.size());
    comm.all_reduce(counts, comm::Op::add);
    below_ = std::llround(std::reduce(counts.begin(), counts.begin() + comm.rank()));
    size_ = std::llround(std::reduce(counts.begin(), counts.end()));
  }

  /// The count on all ranks.
  std::int64_t size() const { return size_; }

  /// Each label's value, or `absent`.
  std::vector<std::int64_t> values(std::span<const std::int64_t> labels) const {
    return look_up(labels, [&](std::int64_t entry) { return entries_[entry].second; });
  }

  /// Each label's place among all in ascending order, from 1, or `absent`.
  std::vector<std::int64_t> ordinals(std::span<const std::int64_t> labels) const {
    return look_up(labels, [&](std::int64_t entry) { return below_ + entry + 1; });
  }

 private:
  using Entry = std::pair<std::int64_t, std::int64_t>;

  int home(std::int64_t label) const {
    const double share = (static_cast<double>(label) - lowest_) / (highest_ - lowest_ + 1);
    return share > 0 ? static_cast<int>(std::min(share * comm_.size(), comm_.size() - 1.0)) : 0;
  }

  void keep(const comm::Parcels& arrived) {
    for (const auto& [from, words] : arrived) {
      for (std::size_t n = 0; n < words.size(); n += 2)
        entries_.emplace_back(words[n], words[n + 1]);
    }
    std::ranges::sort(entries_);
    const auto twice = std::ranges::adjacent_find(entries_, {}, &Entry::first);
    if (twice != entries_.end()) heddle::detail::fail("element ", twice->first, " comes twice");
  }

  template <std::invocable<std::int64_t> Answer>
  std::vector<std::int64_t> look_up(std::span<const std::int64_t> labels,
                                    const Answer& answer) const {
    comm::Parcels parcels = comm_.all_to_all(comm::together(comm_, [&] {
      comm::Parcels questions;
      for (const std::int64_t label : labels) questions[home(label)].push_back(label);
      return questions;
    }));
    for (auto& [from, words] : parcels) {
      for (std::int64_t& word : words) {
        const auto entry = std::ranges::lower_bound(entries_, word, {}, &Entry::first);
        const bool found = entry != entries_.end() && entry->first == word;
        word = found ? answer(entry - entries_.begin()) : absent;
      }
    }
    parcels = comm_.all_to_all(parcels);
    return comm::together(comm_, [&] {
      std::vector<std::int64_t> answers;
      answers.reserve(labels.size());
      std::map<int, std::size_t> taken;
      for (const std::int64_t label : labels)
        answers.push_back(parcels[home(label)][taken[home(label)]++]);
      return answers;
    });
  }

  Comm comm_;
  double lowest_ = HUGE_VAL, highest_ = -HUGE_VAL;
  std::vector<Entry> entries_;
  std::int64_t below_ = 0, size_ = 0;
};

}  // namespace heddle::files::detail
