#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "flow/keys.hpp"
#include "flow/sections.hpp"

namespace solver {

Section numbered(const Ini& ini, const char* name, int n) {
  return {ini, concat(name, '_', n + 1)};
}

int count_of(const Ini& ini, const char* name, const Key& key, int least) {
  int present = 0;
  while (present <= most_sections && ini.sections().contains(numbered(ini, name, present).name))
    ++present;
  if (present > most_sections && !key.given())
    fail(ini.name(), " has more than ", most_sections, " sections of the kind [", name, "_N]");
  for (const auto& entry : ini.sections()) {
    const std::string section = heddle::detail::lower_case(entry.first), stem = concat(name, '_');
    if (key.given() || !section.starts_with(stem)) continue;
    if (std::strtol(section.c_str() + stem.size(), nullptr, 10) > present)
      fail(ini.name(), " has [", entry.first, "] but no [", numbered(ini, name, present).name,
           "]; number them from 1, without a gap");
  }
  return key.integer(least, most_sections, std::clamp(present, least, most_sections));
}

Triple<double> point(const Section& section, const std::string& stem,
                     std::optional<double> fallback) {
  return {section[stem + 'x'].real(fallback), section[stem + 'y'].real(fallback),
          section[stem + 'z'].real(fallback)};
}

Triple<int> counts(const Section& section, int most, std::int64_t most_in_all) {
  Triple<int> n{};
  for (int d = 0; d < 3; ++d) n[d] = section[concat('n', indices[d])].integer(1, most);
  if (flow::BlockShape{n}.size() > most_in_all)
    section["ni"].refuse("ni x nj x nk must be at most ", most_in_all);
  return n;
}

int interval(const Key& key, int fallback) { return std::max(0, key.integer(-any, any, fallback)); }

Case parse_case(const std::string& name, const std::string& text,
                const std::vector<std::string>& changes) {
  const Ini ini(name, text, changes);
  if (const auto old = ini.sections().find("schemes"); old != ini.sections().end())
    Key(ini, old->first, old->second.begin()->first)
        .refuse("that older section is not supported; use [weno] and [runge_kutta]");
  warn_of_unknown_keys(ini);

  Case c{};
  c.name = name;
  c.scheme = read_scheme(ini);
  c.method = flow::RungeKutta(
      Key(ini, "runge_kutta", "scheme")
          .choice({"runge-kutta-1", "runge-kutta-2", "runge-kutta-3", "runge-kutta-ssp-22",
                   "runge-kutta-ssp-33", "runge-kutta-ssp-54"},
                  2));
  read_grid(ini, c);
  const Section time{ini, "time"}, force{ini, "body_force"};
  c.cfl = time["CFL"].positive(1);
  c.max_steps = time["it_max"].integer(-any, any, 0);
  c.end_time =
      c.max_steps > 0 ? std::numeric_limits<double>::infinity() : time["time_max"].not_negative();
  read_boundaries(ini, c);
  c.start = read_start(ini, c);
  c.force = {point(force, "acceleration_", 0), point(force, "force_", 0)};
  for (int d = 0; d < 3; ++d) {
    for (const char* stem : {"acceleration_", "force_"}) {
      if (const Key key = force[concat(stem, axes[d])]; c.domain.block.flat[d] && key.real(0) != 0)
        key.refuse("nothing flows along a null axis");
    }
  }
  read_solids(ini, c);
  read_adaptation(ini, c);
  c.output = read_output(ini, c);
  return c;
}

Case read_case(const std::string& path, const std::vector<std::string>& changes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> part{}; text.size() <= max_case_bytes && file;)
    text.append(part.data(), file.read(part.data(), part.size()).gcount());
  if (text.size() > max_case_bytes)
    fail(path, " is longer than the ", max_case_bytes >> 20, " MiB that a case file may have");
  if (!file.eof()) fail(path, " cannot be read: ", std::generic_category().message(errno));
  return parse_case(path, text, changes);
}

}  // namespace solver
