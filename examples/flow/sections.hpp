// What the readers of a case's parts share.
#pragma once

#include <limits>

#include "flow/case.hpp"

namespace solver {

using heddle::detail::concat;
using heddle::detail::fail;

inline constexpr int any = std::numeric_limits<int>::max(), most_sections = 10000;
inline constexpr char axes[] = "xyz", indices[] = "ijk";

Section numbered(const Ini& ini, const char* name, int n);

/// Without its key, the count is that of the sections that are there.
int count_of(const Ini& ini, const char* name, const Key& key, int least = 0);

Point point(const Section& section, const std::string& stem, std::optional<double> fallback = {});
Triple<int> counts(const Section& section, int most, std::int64_t most_in_all);

/// An interval that is not positive turns its output off.
int interval(const Key& key, int fallback = 0);

// Each needs those before it.
flow::Scheme read_scheme(const Ini& ini);
void read_grid(const Ini& ini, Case& c);
void read_boundaries(const Ini& ini, Case& c);
Start read_start(const Ini& ini, const Case& c);
void read_solids(const Ini& ini, Case& c);
void read_adaptation(const Ini& ini, Case& c);
Output read_output(const Ini& ini, const Case& c);

}  // namespace solver
