#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/mesh/formats/nek.hpp>

namespace heddle::mesh::detail {

/// A .nmsh file has no signature, only its dimension in the second word.
inline bool has_nmsh_dimension(std::string_view head) {
  if (head.size() < 8) return false;
  std::int32_t word = 0;
  std::memcpy(&word, &head[4], sizeof word);
  return word == 2 || word == 3 || swap_bytes(word) == 2 || swap_bytes(word) == 3;
}

/// Neko's .nmsh: elements with numbered vertices, zone records, then curve records, in int32 and
/// float64. Records name an element by its id.
class NmshReader {
 public:
  explicit NmshReader(Input& input) : input_(input) {
    const std::int32_t count = integer();
    const std::int32_t dimension = integer();
    input_.swapped = swap_bytes(dimension) == 2 || swap_bytes(dimension) == 3;
    const auto native = [&](std::int32_t n) { return input_.swapped ? swap_bytes(n) : n; };
    dimension_ = checked_dimension(native(dimension));
    elements_ = input_.checked_count(native(count), element_size(), "elements");
    check_element_count(elements_);
  }

  std::int64_t elements() const { return elements_; }
  int dimension() const { return dimension_; }

  NekElements read_elements(Share share) {
    const auto corners = std::span(corner_from_file).first(std::size_t{1} << dimension_);
    NekElements found{dimension_, {}};
    found.shapes.reserve(share.end(elements_) - share.first(elements_));
    input_.each_record(share, elements_, element_size(), "elements", [&](std::int64_t) {
      Shape& shape = found.shapes.emplace_back();
      shape.label = integer();
      std::array<std::int32_t, 8> vertices{};
      for (const int c : corners) {
        vertices[c] = integer();
        shape.corners[c] = {real(), real(), real()};
      }
      if (dimension_ == 2) std::copy_n(vertices.begin(), 4, vertices.begin() + 4);
      found.marks.insert(found.marks.end(), vertices.begin(), vertices.end());
    });
    return found;
  }

  template <NekSink Sink>
  void read_entries(Share share, Sink& add) {
    input_.each_record(share, integer(), 36, "zones", [&](std::int64_t) { add(read_zone()); });
    input_.each_record(share, integer(), 532, "curves", [&](std::int64_t) { read_curves(add); });
  }

 private:
  int element_size() const { return 4 + (28 << dimension_); }
  std::int32_t integer() { return input_.binary<std::int32_t>(); }
  double real() { return input_.binary<double>(); }

  NekEntry read_zone() {
    constexpr int periodic = 5, labelled = 7;
    constexpr std::array names{"", "wall", "inlet", "outlet", "symmetry", "", "normal outlet", ""};
    // Element, face, partner, partner's face or label, four joined vertex ids, type.
    std::array<std::int32_t, 9> record{};
    for (std::int32_t& value : record) value = integer();
    const int face = checked_side(record[1], 2 * dimension_, record[0]), type = record[8];
    if (type < 1 || type > labelled) fail("element ", record[0], " has unknown zone type ", type);
    NekEntry entry{NekEntry::Kind::label, record[0], face, names[type]};
    if (type == labelled) entry.label = record[3];
    if (type == periodic) {
      entry.kind = NekEntry::Kind::pair;
      entry.partner = record[2];
      entry.partner_face = checked_side(record[3], 2 * dimension_, record[2]);
    }
    return entry;
  }

  template <NekSink Sink>
  void read_curves(Sink& add) {
    constexpr int straight = 0, arc = 3, midpoint = 4;
    const std::int32_t id = integer();
    std::array<NekParameters, 12> parameters{};
    for (NekParameters& edge : parameters) edge = {real(), real(), real(), real(), real()};
    for (int edge = 0; edge < 12; ++edge) {
      const int type = integer();
      if (type == straight || (dimension_ == 2 && edge >= 4)) continue;
      if (type != arc && type != midpoint) {
        fail("element ", id, " has a curve of type ", type, ", and only 3 and 4 are supported");
      }
      add({NekEntry::Kind::curve, id, edge + 1, type == arc ? "C" : "m", parameters[edge]});
    }
  }

  Input& input_;
  int dimension_ = 0;
  std::int64_t elements_ = 0;
};

}  // namespace heddle::mesh::detail
