// Writes the records of all ranks' elements in order, to one file or several.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstdint>
#include <deque>
#include <filesystem>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <heddle/backends/posix/draft.hpp>
#include <heddle/comm/collectives.hpp>

namespace heddle::files::detail {

/// Each file takes an equal run of the elements, and has one rank that writes it. Records reach
/// that rank a few megabytes at a time. All calls but `count` are collective.
template <comm::Communicator Comm>
class Funnel {
 public:
  /// `ordinals` are the places, from 1, of this rank's elements among all `total`.
  template <std::invocable<int> PathOf>
  Funnel(const Comm& comm, std::span<const std::int64_t> ordinals, std::int64_t total, int files,
         const PathOf& path_of)
      : comm_(comm), total_(total), files_(files) {
    comm::together(comm, [&] {
      for (std::int64_t e = 0; e < std::ssize(ordinals); ++e) {
        const auto file = static_cast<int>((ordinals[e] * files - 1) / total);
        slots_.push_back({ordinals[e] - 1 - first(file), file, e});
      }
      std::ranges::sort(slots_, {}, &Slot::position);
      for (int file = 0; file < files; ++file) {
        if (writer(file) != comm.rank()) continue;
        if (drafts_.empty()) first_own_ = file;
        drafts_.emplace_back(path_of(file), file == 0 ? "it" : path_of(file).string());
      }
    });
  }

  /// The elements in a file.
  std::int64_t count(int file) const { return first(file + 1) - first(file); }

  /// Appends text(file) to each file.
  template <std::invocable<int> Text>
  void write_text(const Text& text) {
    comm::together(comm_, [&] {
      for (int n = 0; n < std::ssize(drafts_); ++n) drafts_[n] << text(first_own_ + n);
    });
  }

  /// Appends a record for each element. encode(e, out) fills that of this rank's element e.
  template <std::invocable<std::int64_t, char*> Encode>
  void write_records(std::int64_t bytes, const Encode& encode) {
    const std::int64_t files_each = (files_ - 1) / comm_.size() + 1;
    const std::int64_t run = std::max<std::int64_t>(1, round_bytes / (bytes + 16) / files_each);
    const std::int64_t words = 2 + (bytes + 7) / 8;  // the file, the position and the record
    auto slot = slots_.begin();
    for (std::int64_t start = 0; start < count(files_ - 1); start += run) {
      const comm::Parcels arrived = comm_.all_to_all(comm::together(comm_, [&] {
        comm::Parcels parcels;
        for (; slot != slots_.end() && slot->position < start + run; ++slot) {
          std::vector<std::int64_t>& parcel = parcels[writer(slot->file)];
          const std::size_t at = parcel.size();
          parcel.resize(at + words);
          parcel[at] = slot->file;
          parcel[at + 1] = slot->position;
          encode(slot->element, reinterpret_cast<char*>(&parcel[at + 2]));
        }
        return parcels;
      }));
      comm::together(comm_, [&] { append(arrived, words, bytes); });
    }
  }

  /// No file takes the place of an earlier one before all are on the disk.
  void commit() {
    comm::together(comm_, [&] { std::ranges::for_each(drafts_, &heddle::detail::Draft::finish); });
    comm::together(comm_, [&] { std::ranges::for_each(drafts_, &heddle::detail::Draft::commit); });
  }

 private:
  static constexpr std::int64_t round_bytes = 1 << 22;

  struct Slot {
    std::int64_t position;  ///< in the file
    int file;
    std::int64_t element;
  };

  /// The last file is never shorter than another.
  std::int64_t first(int file) const { return total_ * file / files_; }
  int writer(int file) const {
    return static_cast<int>(std::int64_t{file} * comm_.size() / files_);
  }

  void append(const comm::Parcels& arrived, std::int64_t words, std::int64_t bytes) {
    std::vector<const std::int64_t*> records;
    for (const auto& [from, parcel] : arrived) {
      for (std::size_t at = 0; at < parcel.size(); at += words) records.push_back(&parcel[at]);
    }
    std::ranges::sort(records, {}, [](const std::int64_t* r) { return std::pair{r[0], r[1]}; });
    for (const std::int64_t* record : records) {
      heddle::detail::Draft& draft = drafts_[record[0] - first_own_];
      if (!draft.write(reinterpret_cast<const char*>(record + 2), bytes)) draft.finish();  // throws
    }
  }

  Comm comm_;
  std::int64_t total_;
  int files_;
  int first_own_ = 0;
  std::vector<Slot> slots_;
  std::deque<heddle::detail::Draft> drafts_;
};

}  // namespace heddle::files::detail
