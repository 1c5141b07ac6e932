#include "tune/header.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <tuple>
#include <vector>

#include <heddle/batched/detail/shipped.hpp>

namespace tuner {
namespace {

using namespace heddle::batched::detail;
using heddle::detail::concat;
using heddle::tune::Profile;

/// A C++ literal that holds exactly this text.
std::string literal(const std::string& text) {
  std::string quoted = "\"";
  for (const unsigned char c : text) {
    const bool plain = c >= ' ' && c <= '~' && c != '"' && c != '\\' && c != '?';
    quoted += plain ? concat(c) : concat('\\', std::oct, std::setfill('0'), std::setw(3), int{c});
  }
  return quoted + '"';
}

/// Every knob needs a value on hardware that nobody has measured.
void complete_fallbacks(Profile& profile) {
  for (const ShippedTable& built : shipped_tables) {
    const bool general = built.gpu.empty() ? built.cpu == any_hardware && built.isa == any_hardware
                                           : built.gpu == any_hardware;
    if (!general) continue;
    auto& table = profile.table(
        "batched", {std::string(built.cpu), std::string(built.isa), std::string(built.gpu)});
    for (const KnobRow& row : built.rows) {
      for (int bucket = 0; bucket < buckets; ++bucket) {
        const Profile::Entry usual{knob_of(row.member).text(row.values[bucket])};
        const std::string key = knob_of(row.member).key(row.type, bucket);
        Profile::Entry& entry = table.entries.try_emplace(key, usual).first->second;
        if (heddle::detail::same_letters(entry.value, "AUTO")) entry = usual;
      }
    }
  }
}

/// Of two tables that serve one machine, the more general comes first.
auto rank(const Profile::Table& table) {
  const auto& [cpu, isa, gpu] = table.hardware;
  return std::tuple(!gpu.empty(), gpu != any_hardware, cpu != any_hardware, isa != any_hardware,
                    cpu, isa, gpu);
}

struct Written {
  std::string isa;
  std::vector<KnobRow> rows;
};

/// Whether a CPU's table only repeats this row, whichever of the earlier tables serve the CPU.
bool repeats(const KnobRow& row, const Profile::Table& table, const std::vector<Written>& earlier) {
  const std::string& isa = table.hardware.isa;
  return table.hardware.gpu.empty() && !earlier.empty() &&
         std::ranges::all_of(earlier, [&](const Written& other) {
           const bool apart = other.isa != isa && other.isa != any_hardware && isa != any_hardware;
           return apart || std::ranges::all_of(other.rows, [&](const KnobRow& old) {
                    return old.type != row.type || old.member != row.member ||
                           old.values == row.values;
                  });
         });
}

}  // namespace

std::string shipped_header(Profile profile, const std::string& source) {
  std::erase_if(profile.tables, [](const auto& table) { return table.family != "batched"; });
  if (profile.tables.empty()) heddle::detail::fail(source, " has no table of the family batched");
  complete_fallbacks(profile);
  std::ranges::sort(profile.tables, {}, rank);

  std::ostringstream arrays, list;
  std::vector<Written> written;
  for (const Profile::Table& table : profile.tables) {
    std::vector<KnobRow> rows = knob_rows(table, source);
    std::erase_if(rows, [&](const KnobRow& row) { return repeats(row, table, written); });
    if (rows.empty()) continue;
    const std::string name = concat("shipped_rows_", written.size());
    const auto& [cpu, isa, gpu] = table.hardware;
    written.push_back({isa, rows});
    list << "    {" << literal(cpu) << ", " << literal(isa) << ", " << literal(gpu) << ", " << name
         << "},\n";
    if (!table.note.empty()) arrays << "// " << literal(table.note) << '\n';
    arrays << "inline constexpr KnobRow " << name << "[] = {\n";
    for (const KnobRow& row : rows) {
      arrays << "    {ScalarType::" << scalar_names[static_cast<int>(row.type)]
             << ", &Knobs::" << knob_of(row.member).name() << ", {"
             << heddle::detail::join(row.values) << "}},\n";
    }
    arrays << "};\n\n";
  }
  return concat(
      "// Written by `heddle-tune --header`. To change a value, change the profile: "
      "docs/profiles.md.\n"
      "#pragma once\n\n"
      "#include <heddle/batched/detail/knob_table.hpp>\n\n"
      "namespace heddle::batched::detail {\n\n"
      "// clang-format off\n",
      arrays.str(),
      "/// A later table that serves a machine wins, except where it has -1.\n"
      "inline constexpr ShippedTable shipped_tables[] = {\n",
      list.str(),
      "};\n"
      "// clang-format on\n\n"
      "}  // namespace heddle::batched::detail\n");
}

}  // namespace tuner
