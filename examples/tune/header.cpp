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

}  // namespace

std::string shipped_header(Profile profile, const std::string& source) {
  std::erase_if(profile.tables, [](const auto& table) { return table.family != "batched"; });
  if (profile.tables.empty()) heddle::detail::fail(source, " has no table of the family batched");
  complete_fallbacks(profile);
  std::ranges::sort(profile.tables, {}, rank);

  std::ostringstream arrays, list;
  int count = 0;
  for (const Profile::Table& table : profile.tables) {
    const std::vector<KnobRow> rows = knob_rows(table, source);
    if (rows.empty()) continue;
    const std::string name = concat("shipped_rows_", count++);
    const auto& [cpu, isa, gpu] = table.hardware;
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
