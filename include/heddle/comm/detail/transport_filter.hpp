// Which transports the settings ask for.
#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/comm/settings.hpp>

namespace heddle::comm::detail {

/// Rank 0's values, for all: a launcher may pass the environment to its own node only.
template <Communicator Comm>
Settings settings_of_first_rank(const Comm& comm, std::span<const Setting> table) {
  std::string own;
  for (const Setting& setting : table) own += heddle::detail::look_up(setting).text + '\0';
  int from = 0;
  std::istringstream all(first_text(comm, own, from).value_or(""));
  Settings settings;
  for (const Setting& setting : table) {
    std::string value;
    std::getline(all, value, '\0');
    settings.set({setting, value});
  }
  return settings;
}

struct TransportFilter {
  std::string pin;             ///< or empty
  std::set<std::string> only;  ///< in place of the usual ones
  std::set<std::string> added, removed;

  /// `more` are the names of the transports that users have plugged in.
  explicit TransportFilter(std::span<const std::string> more = {}) {
    pin = first_name(read(settings::gs_comm, more).text);
    if (pin == "AUTO") pin.clear();
    const std::string text = read(settings::gs_tune).text;
    const auto refuse = [&](const auto&... why) {
      heddle::detail::fail(settings::gs_tune.name, " is \"", text, "\", but ", why...);
    };
    std::vector<std::string> known(heddle::detail::transport_names.begin() + 1,
                                   heddle::detail::transport_names.end());
    for (const std::string& name : more) {
      if (std::ranges::count(known, name) == 0) known.push_back(name);
    }
    std::string spaced = text;
    std::ranges::replace(spaced, ',', ' ');
    std::istringstream words(spaced);
    for (std::string word; words >> word;) {
      auto& list = word[0] == '+' ? added : word[0] == '-' ? removed : only;
      const std::string name = word.substr(&list != &only);
      const auto found = std::ranges::find_if(
          known, [&](const std::string& one) { return heddle::detail::same_letters(one, name); });
      if (found == known.end()) refuse('"', word, "\" is not one of ", heddle::detail::join(known));
      list.insert(first_name(*found));
    }
    if (!only.empty() && added.size() + removed.size() > 0)
      refuse("it must not mix plain names with those after + or -");
    for (const std::string& name : added) {
      if (removed.contains(name)) refuse("it must not both add and remove ", name);
    }
  }

  /// Whether a transport is asked for by name. A pin leaves no other.
  bool names(const std::string& name) const {
    return pin.empty() ? only.contains(name) || added.contains(name) : pin == name;
  }

  bool lists(const std::string& name, bool usual) const {
    return only.empty() ? added.contains(name) || (usual && !removed.contains(name))
                        : only.contains(name);
  }

 private:
  static std::string first_name(const std::string& name) {
    return name == "NEIGHBOR" ? "NEIGHBOUR" : name == "RMA" ? "MPIRMA" : name;
  }
};

}  // namespace heddle::comm::detail
