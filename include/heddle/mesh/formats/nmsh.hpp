#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/mesh/formats/id_index.hpp>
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
  explicit NmshReader(Input& input) : input_(input) {}

  Mesh read() {
    const IdIndex index(read_elements(), "element");
    NekMesh mesh(dimension_, std::move(shapes_));
    read_zones(index, mesh);
    read_curves(index, mesh);
    return std::move(mesh).finish(vertex_ids_);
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
    dimension_ = checked_dimension(native(dimension));
    const auto corners = std::span(corner_from_file).first(std::size_t{1} << dimension_);
    check_element_count(
        input_.checked_count(native(count), 4 + 28 * std::ssize(corners), "elements"));

    std::vector<std::int64_t> ids;
    shapes_.resize(native(count));
    for (Shape& shape : shapes_) {
      shape.label = ids.emplace_back(integer());
      std::array<std::int32_t, 8> vertices{};
      for (const int c : corners) {
        vertices[c] = integer();
        shape.corners[c] = {real(), real(), real()};
      }
      if (dimension_ == 2) std::copy_n(vertices.begin(), 4, vertices.begin() + 4);
      vertex_ids_.insert(vertex_ids_.end(), vertices.begin(), vertices.end());
    }
    return ids;
  }

  void read_zones(const IdIndex& index, NekMesh& mesh) {
    constexpr int periodic = 5, labelled = 7;
    constexpr std::array names{"", "wall", "inlet", "outlet", "symmetry", "", "normal outlet", ""};
    const auto side = [&](std::int32_t id, std::int32_t face) {
      return Side{position(index, id), checked_side(face, mesh.faces(), id)};
    };
    for (auto n = input_.checked_count(integer(), 36, "zones"); n > 0; --n) {
      // Element, face, partner, partner's face or label, four joined vertex ids, type.
      std::array<std::int32_t, 9> record{};
      for (std::int32_t& value : record) value = integer();
      const Side here = side(record[0], record[1]);
      const int type = record[8];
      if (type < 1 || type > labelled) fail("element ", record[0], " has unknown zone type ", type);
      if (type == periodic) {
        mesh.add_pair(here, side(record[2], record[3]));
      } else {
        mesh.add_label({here.element, here.face, type == labelled ? record[3] : 0, names[type]});
      }
    }
  }

  void read_curves(const IdIndex& index, NekMesh& mesh) {
    constexpr int straight = 0, arc = 3, midpoint = 4;
    for (auto n = input_.checked_count(integer(), 532, "curves"); n > 0; --n) {
      const std::int32_t id = integer();
      std::array<NekParameters, 12> parameters{};
      for (NekParameters& edge : parameters) edge = {real(), real(), real(), real(), real()};
      for (int edge = 0; edge < 12; ++edge) {
        const int type = integer();
        if (type == straight || edge >= mesh.edges()) continue;
        if (type != arc && type != midpoint) {
          fail("element ", id, " has a curve of type ", type, ", and only 3 and 4 are supported");
        }
        mesh.add_curve(position(index, id), type == arc ? 'C' : 'm', edge + 1, parameters[edge]);
      }
    }
  }

  Input& input_;
  int dimension_ = 0;
  std::vector<Shape> shapes_;
  std::vector<std::int32_t> vertex_ids_;
};

}  // namespace heddle::mesh::detail
