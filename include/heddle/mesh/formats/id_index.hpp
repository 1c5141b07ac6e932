#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/hexahedron.hpp>

namespace heddle::mesh::detail {

/// Finds the position of an id in a file's list of nodes or elements, which may be sparse and in
/// any order.
class IdIndex {
 public:
  IdIndex(std::span<const std::int64_t> ids, std::string_view what) {
    sorted_.reserve(ids.size());
    for (const std::int64_t id : ids) sorted_.emplace_back(id, std::ssize(sorted_));
    std::sort(sorted_.begin(), sorted_.end());
    for (std::size_t n = 1; n < sorted_.size(); ++n) {
      if (sorted_[n].first == sorted_[n - 1].first) {
        fail(what, " ", sorted_[n].first, " is defined twice");
      }
    }
  }

  std::optional<std::int64_t> find(std::int64_t id) const {
    const bool dense = id >= 1 && id <= std::ssize(sorted_) && sorted_[id - 1].first == id;
    const auto entry = dense ? sorted_.begin() + (id - 1)
                             : std::lower_bound(sorted_.begin(), sorted_.end(), Entry{id, 0});
    if (entry == sorted_.end() || entry->first != id) return std::nullopt;
    return entry->second;
  }

 private:
  using Entry = std::pair<std::int64_t, std::int64_t>;
  std::vector<Entry> sorted_;
};

}  // namespace heddle::mesh::detail
