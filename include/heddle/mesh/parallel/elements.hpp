// A binary file's elements, from each rank's stretch of the file to the ranks that need them.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <tuple>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/bisection.hpp>
#include <heddle/mesh/detail/routing.hpp>
#include <heddle/mesh/formats/nek.hpp>

namespace heddle::mesh::detail {

/// An element with all that the file says of it.
struct Element {
  Shape shape;
  std::int64_t position = 0;  ///< in the file
  std::vector<std::int32_t> marks = {};
  std::vector<NekEntry> faces = {};  ///< its labels, pairs and partners, in the file's order
  int owner = 0;

  auto members() { return std::tie(shape, position, marks, faces, owner); }
};

/// The rank at which an element meets its entries. Labels may have any pattern, so they are hashed.
inline int home_of(std::int64_t label, int ranks) {
  return static_cast<int>((static_cast<std::uint64_t>(label) * 0x9E3779B97F4A7C15 >> 32) % ranks);
}

/// Bends the elements, checks them and gives them the entries of their faces.
inline void apply_entries(std::vector<Element>& elements, std::vector<NekEntry> entries) {
  NekElements bare{3, {}};
  for (const Element& element : elements) bare.shapes.push_back(element.shape);
  NekMesh curves(std::move(bare));
  for (NekEntry& entry : entries) {
    if (entry.kind == NekEntry::Kind::curve) {
      curves(std::move(entry));
    } else {
      // Entries come by readers, each of which has a stretch of every section.
      std::vector<NekEntry>& faces = elements[curves.position(entry.element)].faces;
      const auto place = std::ranges::upper_bound(faces, entry.section, {}, &NekEntry::section);
      faces.insert(place, std::move(entry));
    }
  }
  auto element = elements.begin();
  for (Shape& shape : curves.take_shapes()) {
    check_shape(shape);
    element++->shape = std::move(shape);
  }
}

/// Collective. The elements whose home is this rank, in the file's order.
template <comm::Communicator Comm, NekReader Reader>
std::vector<Element> read_to_homes(const Comm& comm, Reader& reader) {
  const Share share{comm.rank(), comm.size()};
  std::vector<Element> elements =
      collect(comm, comm::together(comm, [&] {
                const NekElements found = reader.read_elements(share);
                Mail<Element> mail;
                for (std::int64_t n = 0; n < std::ssize(found.shapes); ++n) {
                  Element element{found.shapes[n], share.first(reader.elements()) + n};
                  if (!found.marks.empty())
                    element.marks.assign(&found.marks[8 * n], &found.marks[8 * n] + 8);
                  mail[home_of(element.shape.label, comm.size())].push_back(std::move(element));
                }
                return mail;
              }));
  std::vector<NekEntry> entries =
      collect(comm, comm::together(comm, [&] {
                Mail<NekEntry> mail;
                auto post = [&](NekEntry entry) {
                  if (entry.kind == NekEntry::Kind::pair) {
                    mail[home_of(entry.partner, comm.size())].push_back(
                        {NekEntry::Kind::partner, entry.partner, entry.partner_face});
                  }
                  mail[home_of(entry.element, comm.size())].push_back(std::move(entry));
                };
                reader.read_entries(share, post);
                return mail;
              }));
  comm::together(comm, [&] { apply_entries(elements, std::move(entries)); });
  return elements;
}

/// Collective. Makes each box that of all ranks' boxes in its place.
template <comm::Communicator Comm>
void unite(const Comm& comm, std::span<Bounds> boxes) {
  std::vector<double> most;
  for (const auto& [lower, upper] : boxes)
    most.insert(most.end(), {-lower.x, -lower.y, -lower.z, upper.x, upper.y, upper.z});
  comm.all_reduce(most, comm::Op::max);
  for (const double* at = most.data(); Bounds & box : boxes) {
    box = {{-at[0], -at[1], -at[2]}, {at[3], at[4], at[5]}};
    at += 6;
  }
}

/// Collective.
template <comm::Communicator Comm>
Rounding rounding_of(const Comm& comm, std::span<const Element> elements) {
  std::array<Bounds, 1> mesh;
  for (const Element& element : elements) {
    for (const Point& p : element.shape.corners) mesh[0].include(p);
  }
  unite(comm, mesh);
  return Rounding(mesh[0]);
}

/// Collective. `elements` is in the file's order.
template <comm::Communicator Comm>
void choose_owners(const Comm& comm, std::span<Element> elements, std::int64_t total) {
  std::vector<Cell> cells;
  cells.reserve(elements.size());
  for (const Element& element : elements)
    cells.emplace_back(element.shape.corners, element.position);
  Bisection(comm, total, comm.size()).cut(cells);
  std::ranges::sort(cells, {}, &Cell::element);
  for (std::size_t n = 0; n < cells.size(); ++n) elements[n].owner = cells[n].part;
}

/// The box that holds an element, every copy of its corners, and what Conformity probes around it.
inline Bounds reach_of(const Shape& shape, Rounding rounding) {
  Bounds box = bounds_of({&shape, 1});
  const double margin = Hull(shape).margin + 4 * rounding.within(norm(box.upper - box.lower));
  return {box.lower - margin * Point{1, 1, 1}, box.upper + margin * Point{1, 1, 1}};
}

/// Collective. This rank's own elements and all that may touch them, in the file's order.
template <comm::Communicator Comm>
std::vector<Element> send_with_halos(const Comm& comm, std::vector<Element> elements,
                                     Rounding rounding) {
  // A binary tree of boxes: rank r's is at ranks + r, and n holds 2 n and 2 n + 1.
  const std::size_t ranks = comm.size();
  std::vector<Bounds> tree(2 * ranks), reaches;
  for (const Element& element : elements) {
    const Bounds& reach = reaches.emplace_back(reach_of(element.shape, rounding));
    for (std::size_t node = ranks + element.owner; node > 0; node /= 2) {
      tree[node].include(reach.lower);
      tree[node].include(reach.upper);
    }
  }
  unite(comm, tree);

  Mail<Element> mail;
  std::vector<std::size_t> open;
  for (auto reach = reaches.begin(); const Element& element : std::exchange(elements, {})) {
    for (open = {1}; !open.empty();) {
      const std::size_t node = open.back();
      open.pop_back();
      if (!tree[node].meet(*reach)) continue;
      if (node >= ranks) mail[static_cast<int>(node - ranks)].push_back(element);
      if (node < ranks) open.insert(open.end(), {2 * node, 2 * node + 1});
    }
    ++reach;
  }
  elements = collect(comm, std::move(mail));
  std::ranges::sort(elements, {}, &Element::position);
  return elements;
}

}  // namespace heddle::mesh::detail
