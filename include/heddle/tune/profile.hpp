// The outcome of earlier searches, as plain data. The component heddle::json keeps it in files.
#pragma once

#include <algorithm>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include <heddle/tune/candidate.hpp>
#include <heddle/tune/hardware.hpp>

namespace heddle::tune {

struct Profile {
  /// Of the files that this release writes. It reads all up to this one.
  static constexpr int version = 1;

  struct Entry {
    std::string value;
    /// What a call took with each value that was tried; infinity where its result was wrong.
    std::map<std::string, double, heddle::detail::AnyCase> seconds = {};

    bool operator==(const Entry&) const = default;
  };

  /// One family's entries for one kind of hardware. Their keys start with the family's name.
  struct Table {
    std::string family;
    Hardware hardware = {};
    std::string compiler = {};
    std::string note = {};
    std::map<std::string, Entry, heddle::detail::AnyCase> entries = {};

    bool operator==(const Table&) const = default;
  };

  std::vector<Table> tables = {};

  /// The table of this family and hardware, which is added if there is none.
  Table& table(const std::string& family, const Hardware& hardware) {
    const auto found = std::ranges::find_if(
        tables, [&](const Table& one) { return one.family == family && one.hardware == hardware; });
    if (found != tables.end()) return *found;
    return tables.emplace_back(Table{family, hardware});
  }

  /// Adds a plan's choice, so that plans like it need not search.
  Entry& record(const Choice& choice) {
    Entry entry{choice.name};
    for (const Score& score : choice.scores) {
      entry.seconds[score.name] =
          score.fault ? std::numeric_limits<double>::infinity() : score.seconds;
    }
    Table& into = table(detail::family_of(choice.key), choice.hardware);
    into.compiler = detail::this_compiler();
    return into.entries[choice.key] = entry;
  }

  bool operator==(const Profile&) const = default;
};

}  // namespace heddle::tune
