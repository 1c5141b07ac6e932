#include "flow/keys.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>
#include <vector>

#include <heddle/core/log.hpp>

namespace solver {
namespace {

using heddle::detail::lower_case;

/// In a name, # stands for a number and * for each of x, y and z.
struct Known {
  const char* section;
  const char* keys;
  const char* count_section = "";
  const char* count_key = "";
};

constexpr Known known[] = {
    {"IO",
     "output_basename it_save restart_save residuals_save restart restart_basename "
     "save_memory_status dt_save loads_save probes_save variables precision"},
    {"time", "it_max time_max CFL"},
    {"runge_kutta", "scheme"},
    {"weno",
     "S scheme ror_number ror_scheme_# ror_threshold ror_vars_number ror_ivar_# enable_ror_stats "
     "ib_reduction_extent ib_reduced_order weights shock_threshold"},
    {"grid", "ni nj nk ngc emin_* emax_* null_*"},
    {"initial_conditions", "type regions_number amr_iterations"},
    {"initial_conditions_region_#", "r u v w p s emin_* emax_* r_amplitude r_wavenumber",
     "initial_conditions", "regions_number"},
    {"physics", "ns"},
    {"physics_specie_#", "cp cv mu kd Pr T_ref T_sutherland dha", "physics", "ns"},
    {"body_force", "acceleration_* force_*"},
    {"amr",
     "max_level iu_ref_levels i_prune j_prune k_prune l_prune frequency iters markers_number"},
    {"amr_marker_#", "mode delta_fine delta_coarse delta_type solid field var tol", "amr",
     "markers_number"},
    {"bc_*_min", "type r u v w p s T"},
    {"bc_*_max", "type r u v w p s T"},
    {"solids", "number method n_eikonal"},
    {"solid_#",
     "name bc_type definition velocity_* sphere_center_* sphere_radius circle_center_* "
     "circle_radius circle_axis rectangle_center_* rectangle_edge_1 rectangle_edge_2 "
     "rectangle_axis distance file scale shift_* center_* hollow spin_* T",
     "solids", "number"},
    {"slices", "slices_number"},
    {"slice_#", "itype n_save dt_save ni nj nk emin_* emax_*", "slices", "slices_number"},
    {"probes", "number"},
    {"probe_#", "x y z", "probes", "number"},
    {"cuda", "block_*"}};

/// The number at the end of a name, or 1.
long number_in(const std::string& name) {
  const auto digits = name.find_last_not_of("0123456789") + 1;
  return digits < name.size() ? std::max(1L, std::strtol(&name[digits], nullptr, 10)) : 1;
}

/// The names that the patterns stand for, with the number that `name` has.
std::vector<std::string> names_like(const std::string& name, const char* patterns) {
  std::vector<std::string> names;
  std::istringstream words(patterns);
  for (std::string pattern; words >> pattern;) {
    if (pattern.ends_with('#'))
      pattern.replace(pattern.size() - 1, 1, std::to_string(number_in(name)));
    for (const char axis : {'x', 'y', 'z'}) {
      std::ranges::replace(names.emplace_back(pattern), '*', axis);
      if (names.back() == pattern) break;
    }
  }
  return names;
}

bool is_among(const std::string& name, const char* patterns) {
  return std::ranges::any_of(names_like(name, patterns), [&](const std::string& word) {
    return heddle::detail::same_letters(name, word);
  });
}

struct Match {
  std::size_t distance = std::string::npos;
  std::string name;
};

Match nearest(const std::string& name, const char* patterns) {
  const std::string wanted = lower_case(name.substr(0, 100));
  Match best;
  for (const std::string& word : names_like(name, patterns)) {
    const std::size_t distance = heddle::detail::edit_distance(wanted, lower_case(word));
    if (distance < best.distance) best = {distance, word};
  }
  return best;
}

std::string nearest_section(const std::string& section) {
  Match best;
  for (const Known& one : known)
    if (const Match match = nearest(section, one.section); match.distance < best.distance)
      best = match;
  return best.name;
}

bool is_beyond_count(const Ini& ini, const std::string& section, const Known& kind) {
  if (*kind.count_key == '\0') return false;
  const Key count(ini, kind.count_section, kind.count_key);
  return count.given() && number_in(section) > std::strtol(count.text().c_str(), nullptr, 10);
}

}  // namespace

void warn_of_unknown_keys(const Ini& ini) {
  using heddle::logging::warn;
  for (const auto& [name, keys] : ini.sections()) {
    const std::string& section = name;
    const auto kind = std::ranges::find_if(
        known, [&](const Known& one) { return is_among(section, one.section); });
    if (kind == std::end(known)) {
      warn(ini.name(), ": [", section, "] is not a section, and is ignored; the nearest is [",
           nearest_section(section), ']');
      continue;
    }
    const bool skipped = is_beyond_count(ini, section, *kind);
    for (const auto& entry : keys) {
      const std::string& key = entry.first;
      const std::string where = Key(ini, section, key).where();
      if (skipped && entry.second.from_command)
        warn(where, " is ignored, since [", kind->count_section, "] ", kind->count_key,
             " does not reach that section");
      if (skipped || is_among(key, kind->keys)) continue;
      const auto elsewhere =
          std::ranges::find_if(known, [&](const Known& one) { return is_among(key, one.keys); });
      warn(where, " is not a key, and is ignored; the nearest is ", nearest(key, kind->keys).name,
           elsewhere == std::end(known)
               ? ""
               : ", and [" + nearest(section, elsewhere->section).name + "] has one of that name");
    }
  }
}

}  // namespace solver
