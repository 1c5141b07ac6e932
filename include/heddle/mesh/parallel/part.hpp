// A rank's part of a mesh that no rank holds whole. The part is connected and checked together with
// its halo, as a whole mesh is. Only the elements with a periodic face meet, on rank 0.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <heddle/mesh/parallel/elements.hpp>
#include <heddle/mesh/parallel/numbering.hpp>

namespace heddle::mesh::detail {

/// An element with a periodic face.
struct SkinElement {
  Element element;
  std::int64_t place = 0;      ///< in its owner's part
  std::array<bool, 6> open{};  ///< whether each face has no neighbour, periodic ones aside
  ElementLinks links = {};

  auto members() { return std::tie(element, place, open, links); }
};

/// A part, before it has the numbers of the whole.
struct LoosePart {
  Mesh mesh;
  std::vector<CornerIds> ids;
  std::vector<std::int64_t> positions;
  std::vector<SkinElement> skin;
};

inline bool is_periodic(const NekEntry& entry) { return entry.kind != NekEntry::Kind::label; }

inline bool has_periodic_face(const Element& element) {
  return std::ranges::any_of(element.faces, is_periodic);
}

/// `held` is what send_with_halos gives.
inline LoosePart connect_part(std::vector<Element> held, int rank, Rounding rounding) {
  if (held.empty()) return {};
  std::vector<Shape> shapes;
  std::vector<std::int32_t> marks;
  shapes.reserve(held.size());
  for (const Element& element : held) {
    shapes.push_back(element.shape);
    marks.insert(marks.end(), element.marks.begin(), element.marks.end());
  }
  const std::vector<CornerIds> ids = match_corners(shapes, rounding, marks);
  Builder builder(std::move(shapes), ids, 8 * std::ssize(ids));

  LoosePart part;
  std::vector<std::int64_t> own;
  for (std::int64_t e = 0; e < std::ssize(held); ++e) {
    const Element& element = held[e];
    if (element.owner == rank) {
      if (has_periodic_face(element)) {
        SkinElement& skin = part.skin.emplace_back(SkinElement{element, std::ssize(own)});
        skin.element.shape.curvature = nullptr;
        for (int f = 0; f < 6; ++f) skin.open[f] = builder.is_open({e, f});
      }
      own.push_back(e);
      part.positions.push_back(element.position);
      for (std::int64_t& id : part.ids.emplace_back(ids[e]))
        id = 8 * held[id / 8].position + id % 8;
    }
    for (const NekEntry& entry : element.faces) {
      const int face = static_cast<int>(entry.side);
      if (is_periodic(entry)) builder.close({e, face}, Builder::Kind::periodic);
      if (!is_periodic(entry)) builder.add_label({e, face, entry.label, entry.name, entry.section});
    }
  }
  held = std::vector<Element>();
  part.mesh = std::move(builder).finish(own).subset(own);
  return part;
}

/// Joins the periodic faces of all such elements, which are in the file's order.
inline Mesh join_skin(std::span<const SkinElement> skin, Rounding rounding) {
  std::vector<Shape> shapes;
  std::vector<std::int64_t> labels, vertices;
  for (const SkinElement& one : skin) {
    labels.push_back(shapes.emplace_back(one.element.shape).label);
    for (const Link vertex : one.links.vertices) vertices.push_back(vertex.number());
  }
  sort_uniquely(vertices);
  std::vector<CornerIds> ids(skin.size());
  for (std::size_t n = 0; n < 8 * skin.size(); ++n)
    ids[n / 8][n % 8] = place_in(vertices, skin[n / 8].links.vertices[n % 8].number());

  Builder builder(std::move(shapes), ids, std::ssize(vertices));
  const IdIndex index(labels, "element");
  std::vector<FacePair> pairs;
  for (std::int64_t e = 0; e < std::ssize(skin); ++e) {
    for (int f = 0; f < 6; ++f) {
      if (!skin[e].open[f]) builder.close({e, f}, Builder::Kind::shared);
    }
    for (const NekEntry& entry : skin[e].element.faces) {
      const auto partner = index.find(entry.partner);
      if (entry.kind == NekEntry::Kind::pair && partner)
        pairs.push_back({{e, static_cast<int>(entry.side)}, {*partner, entry.partner_face}, {}});
    }
  }
  join_periodic(builder, std::move(pairs), rounding);
  return std::move(builder).finish_unchecked();
}

/// Collective, for a part that has its numbers.
template <comm::Communicator Comm>
void join_periodic(const Comm& comm, LoosePart& part, Rounding rounding) {
  const Numbering& own = PartNumbering::of(part.mesh);
  for (SkinElement& one : part.skin) one.links = own.elements[one.place];
  Mail<SkinElement> sent;
  sent[0] = std::move(part.skin);
  std::vector<SkinElement> skin = collect(comm, std::move(sent));

  Mail<PeriodicPair> pairs;
  Periodicity periodicity = comm::together(comm, [&] {
    if (skin.empty()) return Periodicity{};
    std::ranges::sort(skin, {}, [](const SkinElement& one) { return one.element.position; });
    const Mesh joined = join_skin(skin, rounding);
    for (const auto& [element, face, partner, partner_face, map] : joined.periodic()) {
      const SkinElement &from = skin[element], &to = skin[partner];
      if (from.element.owner == to.element.owner)
        pairs[from.element.owner].push_back({from.place, face, to.place, partner_face, map});
    }
    Numbering whole{{}, own.vertices, own.edges, own.faces, own.cells};
    for (const SkinElement& one : skin) whole.elements.push_back(one.links);
    return PartNumbering::periodicity_of(joined, whole);
  });
  periodicity = broadcast(comm, std::move(periodicity));
  PartNumbering::join(part.mesh, periodicity, collect(comm, std::move(pairs)));
}

/// Collective. What distribute would give this rank of the solid mesh in the reader's file.
/// Nothing, if more than `most_periodic` of its elements have a periodic face.
template <comm::Communicator Comm, NekReader Reader>
std::optional<Mesh> read_part(const Comm& comm, Reader reader, std::int64_t most_periodic) {
  std::vector<Element> elements = read_to_homes(comm, reader);
  const auto periodic = static_cast<double>(std::ranges::count_if(elements, has_periodic_face));
  if (comm::all_reduce(comm, periodic, comm::Op::add) > static_cast<double>(most_periodic))
    return std::nullopt;
  const Rounding rounding = rounding_of(comm, elements);
  choose_owners(comm, elements, reader.elements());
  elements = send_with_halos(comm, std::move(elements), rounding);
  LoosePart part = comm::together(
      comm, [&] { return connect_part(std::move(elements), comm.rank(), rounding); });
  PartNumbering::number(comm, part.mesh, part.ids, part.positions, reader.elements());
  join_periodic(comm, part, rounding);
  return std::move(part.mesh);
}

}  // namespace heddle::mesh::detail
