// Gives each rank's part of a mesh the numbers that it would have as a subset of the whole.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/routing.hpp>

namespace heddle::mesh::detail {

template <std::totally_ordered T>
void sort_uniquely(std::vector<T>& list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

/// How many entries of a sorted list are lower.
template <std::totally_ordered T>
std::int64_t place_in(const std::vector<T>& sorted, const T& value) {
  return std::ranges::lower_bound(sorted, value) - sorted.begin();
}

/// Collective: number_parts, for elements on several ranks. Each rank sorts the signatures whose
/// lowest vertex lies in its stretch of [0, id_limit).
template <auto signature, comm::Communicator Comm, std::size_t Parts>
  requires std::invocable<decltype(signature), CornerIds, int>
std::int64_t number_across(const Comm& comm, std::span<const CornerIds> ids, std::int64_t id_limit,
                           std::vector<ElementLinks>& elements,
                           std::array<Link, Parts> ElementLinks::* links) {
  const auto of = [&](std::size_t p) { return signature(ids[p / Parts], p % Parts); };
  using Key = decltype(of(0).vertices);
  std::vector<Key> own(ids.size() * Parts), held;
  for (std::size_t p = 0; p < own.size(); ++p) own[p] = of(p).vertices;
  sort_uniquely(own);
  Mail<Key> asked;
  for (const Key& key : own)
    asked[static_cast<int>(key[0] * comm.size() / id_limit)].push_back(key);
  asked = deliver(comm, std::move(asked));

  for (const auto& [rank, keys] : asked) held.insert(held.end(), keys.begin(), keys.end());
  sort_uniquely(held);
  std::vector<double> counts(comm.size());
  counts[comm.rank()] = static_cast<double>(held.size());
  comm.all_reduce(counts, comm::Op::add);
  const auto below = [&](int rank) {
    return static_cast<std::int64_t>(std::reduce(counts.begin(), counts.begin() + rank));
  };
  Mail<std::int64_t> answers;
  for (const std::int64_t first = below(comm.rank()); const auto& [rank, keys] : asked) {
    for (const Key& key : keys) answers[rank].push_back(first + place_in(held, key));
  }

  const std::vector<std::int64_t> numbers = collect(comm, std::move(answers));
  for (std::size_t p = 0; p < ids.size() * Parts; ++p) {
    const auto [key, turn] = of(p);
    (elements[p / Parts].*links)[p % Parts] = Link(numbers[place_in(own, key)], turn);
  }
  return below(comm.size());
}

/// The vertices, edges or faces that periodicity makes one with a lower one, their root.
struct Merges {
  std::vector<std::int64_t> numbers;  ///< rising
  std::vector<Link> roots;

  auto members() { return std::tie(numbers, roots); }

  /// The link in the joined numbering, which has no gaps.
  Link join(Link link) const {
    const std::int64_t at = place_in(numbers, link.number());
    if (at == std::ssize(numbers) || numbers[at] != link.number())
      return Link(link.number() - at, link.turn());
    const Link root = roots[at];
    return Link(root.number() - place_in(numbers, root.number()),
                root.turn().after_undoing(Orientation{}.after_undoing(link.turn())));
  }
};

/// What every rank needs to know of a mesh's periodic faces.
struct Periodicity {
  std::vector<RigidMap> maps;
  Merges vertices, edges, faces;
  std::vector<std::int64_t> framed;  ///< rising ids at lx = 3, apart
  std::vector<Matrix> frames;

  auto members() { return std::tie(maps, vertices, edges, faces, framed, frames); }
};

/// Reads and writes the numberings of meshes that are parts of a larger one.
class PartNumbering {
 public:
  static const Numbering& of(const Mesh& part) { return part.apart_; }

  /// Collective. `ids` names each element's vertices by their first corner in the whole mesh.
  template <comm::Communicator Comm>
  static void number(const Comm& comm, Mesh& part, std::span<const CornerIds> ids,
                     std::span<const std::int64_t> positions, std::int64_t elements) {
    Numbering& n = part.apart_;
    const std::int64_t limit = 8 * elements;
    n.vertices =
        number_across<vertex_signature>(comm, ids, limit, n.elements, &ElementLinks::vertices);
    n.edges = number_across<edge_signature>(comm, ids, limit, n.elements, &ElementLinks::edges);
    n.faces = number_across<face_signature>(comm, ids, limit, n.elements, &ElementLinks::faces);
    for (std::size_t e = 0; e < positions.size(); ++e) n.elements[e].cell = positions[e];
    n.cells = elements;
  }

  /// From a mesh of all the elements that have a periodic face. `whole` has their links in the
  /// whole mesh, whose numbers rise with theirs.
  static Periodicity periodicity_of(const Mesh& skin, const Numbering& whole) {
    if (skin.maps_.empty()) return {};
    Periodicity found{skin.maps_,
                      merges_of(skin, whole, &ElementLinks::vertices),
                      merges_of(skin, whole, &ElementLinks::edges),
                      merges_of(skin, whole, &ElementLinks::faces),
                      {},
                      {}};
    std::map<std::int64_t, Matrix> frames;
    for (const auto& [element, part, frame] : skin.frames_)
      frames[whole.part_ids(element)[part]] = frame;
    for (const auto& [id, frame] : frames) {
      found.framed.push_back(id);
      found.frames.push_back(frame);
    }
    return found;
  }

  static void join(Mesh& part, const Periodicity& periodicity, std::vector<PeriodicPair> pairs) {
    if (periodicity.maps.empty()) return;
    part.maps_ = periodicity.maps;
    part.periodic_ = std::move(pairs);
    Numbering& joined = part.joined_ = part.apart_;
    joined.vertices -= std::ssize(periodicity.vertices.numbers);
    joined.edges -= std::ssize(periodicity.edges.numbers);
    joined.faces -= std::ssize(periodicity.faces.numbers);
    for (ElementLinks& links : joined.elements) {
      for (Link& link : links.vertices) link = periodicity.vertices.join(link);
      for (Link& link : links.edges) link = periodicity.edges.join(link);
      for (Link& link : links.faces) link = periodicity.faces.join(link);
    }
    const std::vector<std::int64_t>& framed = periodicity.framed;
    for (std::int64_t e = 0; e < part.elements() && !framed.empty(); ++e) {
      const std::array<std::int64_t, 27> ids = part.apart_.part_ids(e);
      for (int n = 0; n < 27; ++n) {
        if (std::ranges::binary_search(framed, ids[n]))
          part.frames_.push_back({e, n, periodicity.frames[place_in(framed, ids[n])]});
      }
    }
  }

 private:
  template <std::size_t Parts>
  static Merges merges_of(const Mesh& skin, const Numbering& whole,
                          std::array<Link, Parts> ElementLinks::* links) {
    // For each number in the whole mesh, the set that it joins and its turn in that.
    std::map<std::int64_t, Link> sets;
    for (std::int64_t e = 0; e < skin.elements(); ++e) {
      for (std::size_t p = 0; p < Parts; ++p) {
        const Link apart = (whole.elements[e].*links)[p],
                   joined = (skin.joined_.elements[e].*links)[p];
        sets[apart.number()] = Link(joined.number(), joined.turn().after_undoing(apart.turn()));
      }
    }
    Merges merges;
    std::vector<std::int64_t> roots;  // the sets are numbered in the order of their roots
    for (const auto& [number, set] : sets) {
      if (set.number() == std::ssize(roots)) {
        roots.push_back(number);
      } else {
        merges.numbers.push_back(number);
        merges.roots.emplace_back(roots[set.number()], set.turn());
      }
    }
    return merges;
  }
};

}  // namespace heddle::mesh::detail
