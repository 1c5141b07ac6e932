#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/periodic.hpp>
#include <heddle/mesh/detail/vertex_matching.hpp>
#include <heddle/mesh/formats/id_index.hpp>
#include <heddle/mesh/formats/nek.hpp>

namespace heddle::mesh::detail {

/// Neko's .nmsh: elements with numbered vertices, zone records, then curve records, in int32 and
/// float64. Records name an element by its id.
class NmshReader {
 public:
  explicit NmshReader(Input& input) : input_(input) {}

  Mesh read() {
    const IdIndex index(read_elements(), "element");
    read_zones(index);
    read_curves(index);
    Builder builder = connect_by_position(std::move(shapes_), vertex_ids_);
    for (BoundaryFace& label : labels_) builder.add_label(std::move(label));
    join_periodic(builder, std::move(pairs_));
    return std::move(builder).finish();
  }

 private:
  std::int32_t integer() { return input_.binary<std::int32_t>(); }
  double real() { return input_.binary<double>(); }

  static std::int64_t position(const IdIndex& index, std::int32_t id) {
    const auto element = index.find(id);
    if (!element) fail("a record refers to element ", id, ", which does not exist");
    return *element;
  }

  /// Returns the elements' ids.
  std::vector<std::int64_t> read_elements() {
    const std::int32_t count = integer();
    const std::int32_t dimension = integer();
    input_.swapped = swap_bytes(dimension) == 2 || swap_bytes(dimension) == 3;
    const auto native = [&](std::int32_t n) { return input_.swapped ? swap_bytes(n) : n; };
    check_dimension(native(dimension));
    check_element_count(input_.checked_count(native(count), 228, "elements"));

    std::vector<std::int64_t> ids;
    shapes_.resize(native(count));
    for (Shape& shape : shapes_) {
      shape.label = ids.emplace_back(integer());
      std::array<std::int32_t, 8> vertices{};
      for (const int c : corner_from_file) {
        vertices[c] = integer();
        shape.corners[c] = {real(), real(), real()};
      }
      vertex_ids_.insert(vertex_ids_.end(), vertices.begin(), vertices.end());
    }
    return ids;
  }

  void read_zones(const IdIndex& index) {
    constexpr int periodic = 5, labelled = 7;
    constexpr std::array names{"", "wall", "inlet", "outlet", "symmetry", "", "normal outlet", ""};
    const auto side = [&](std::int32_t id, std::int32_t face) {
      return Side{position(index, id), checked_side(face, 6, id)};
    };
    for (auto n = input_.checked_count(integer(), 36, "zones"); n > 0; --n) {
      // Element, face, partner, partner's face or label, four joined vertex ids, type.
      std::array<std::int32_t, 9> record{};
      for (std::int32_t& value : record) value = integer();
      const Side here = side(record[0], record[1]);
      const int type = record[8];
      if (type < 1 || type > labelled) fail("element ", record[0], " has unknown zone type ", type);
      if (type == periodic) {
        pairs_.push_back({here, side(record[2], record[3]), {}});
      } else {
        labels_.push_back({here.element, here.face, type == labelled ? record[3] : 0, names[type]});
      }
    }
  }

  void read_curves(const IdIndex& index) {
    constexpr int straight = 0, arc = 3, midpoint = 4;
    CurveRecords curves(shapes_);
    for (auto n = input_.checked_count(integer(), 532, "curves"); n > 0; --n) {
      const std::int32_t id = integer();
      std::array<NekParameters, 12> parameters{};
      for (NekParameters& edge : parameters) edge = {real(), real(), real(), real(), real()};
      for (int edge = 0; edge < 12; ++edge) {
        const int type = integer();
        if (type == straight) continue;
        if (type != arc && type != midpoint) {
          fail("element ", id, " has a curve of type ", type, ", and only 3 and 4 are supported");
        }
        curves.add(position(index, id), type == arc ? 'C' : 'm', edge + 1, parameters[edge]);
      }
    }
    std::move(curves).apply();
  }

  Input& input_;
  std::vector<Shape> shapes_;
  std::vector<std::int32_t> vertex_ids_;
  std::vector<BoundaryFace> labels_;
  std::vector<FacePair> pairs_;
};

}  // namespace heddle::mesh::detail
