// What the settings mean for an operator's search.
#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <heddle/sem/detail/forms.hpp>
#include <heddle/sem/settings.hpp>
#include <heddle/tune/search.hpp>

namespace heddle::sem::detail {

/// HEDDLE_AUTOTUNE may also name a formulation that a user's policy offers.
inline std::string pinned_formulation(const Signature& form, const tune::Search& search) {
  std::vector<std::string> offered;
  offered.reserve(search.candidates.size());
  for (const tune::Candidate& one : search.candidates) offered.push_back(one.formulation);
  const std::string name = read(settings::autotune, offered).text;
  if (name == "1D" && form.name == HelmholtzForm<3>::signature.name) return "KSTEP";
  return name == "AUTO" ? "" : name;
}

inline std::vector<tune::Knob> pinned_knobs() {
  constexpr std::pair<const char*, Setting> keywords[] = {
      {"rows", settings::simd_rows},        {"prefetch", settings::simd_prefetch},
      {"threads", settings::chunks},        {"warps", settings::dmma_nw},
      {"tma_warps", settings::dmma_tma_nw}, {"wavefronts", settings::mfma_nwf},
      {"tile", settings::mfma_tile}};
  std::vector<tune::Knob> knobs;
  for (const auto& [knob, setting] : keywords) {
    if (const auto value = read(setting).text; value != "AUTO") knobs.push_back({knob, value});
  }
  const int elements = std::max(read(settings::eb).integer, 1 - read(settings::eb_tune).integer);
  if (elements > 0) knobs.push_back({"elements", std::to_string(elements)});
  return knobs;
}

inline void apply_settings(const Signature& form, tune::Search& search) {
  search.pins = {pinned_formulation(form, search), pinned_knobs()};

  // A policy that has nothing but MFMA pins it too.
  const auto is_rival = [](const tune::Candidate& candidate) {
    return candidate.formulation != "MFMA" && !candidate.fallback && !candidate.unsupported_reason;
  };
  if (read(settings::mfma_tune).integer == 1 || search.pins.formulation == "MFMA" ||
      std::ranges::none_of(search.candidates, is_rival)) {
    return;
  }
  for (tune::Candidate& candidate : search.candidates) {
    if (candidate.formulation != "MFMA" || candidate.unsupported_reason) continue;
    candidate.unsupported_reason = heddle::detail::concat(settings::mfma_tune.name, " is 0");
  }
}

}  // namespace heddle::sem::detail
