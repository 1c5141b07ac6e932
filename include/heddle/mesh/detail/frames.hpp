// How vectors turn between the copies of a point that rotational periodicity joins.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/numbering.hpp>

namespace heddle::mesh::detail {

/// A vertex, edge or face of an element: point i + 3 (j + 3 k) of the element at lx = 3.
struct FramedPart {
  std::int64_t element;
  int part;
  Matrix frame;
};

/// Spreads a frame from one part through all that the seams join to it.
class FrameFinder {
 public:
  FrameFinder(const Numbering& apart, std::span<const Seam> seams, std::span<const RigidMap> maps)
      : apart_(apart) {
    for (const Seam& seam : seams) add(seam, maps[seam.map].rotation);
    for (auto& [id, node] : nodes_) {
      if (!node.reached) spread(node);
    }
  }

  /// Those of which some copy turns, by element.
  std::vector<FramedPart> parts() const {
    std::vector<FramedPart> all;
    for (std::int64_t e = 0; e < std::ssize(apart_.elements); ++e) {
      const auto ids = apart_.part_ids(e);
      for (int part = 0; part < 27; ++part) {
        const auto node = nodes_.find(ids[part]);
        if (node != nodes_.end() && node->second.turns)
          all.push_back({e, part, node->second.frame});
      }
    }
    return all;
  }

 private:
  struct Node {
    /// A neighbour, and the rotation that takes its vectors here.
    std::vector<std::pair<Node*, Matrix>> links;
    Matrix frame = identity;
    bool reached = false;
    bool turns = false;
  };

  void add(const Seam& seam, const Matrix& rotation) {
    const auto node_at = [&](Side side, std::array<int, 2> at) {
      constexpr std::array stride{1, 3, 9};
      const auto [a, b] = other_axes(side.face / 2);
      const int part =
          2 * (side.face % 2) * stride[side.face / 2] + at[0] * stride[a] + at[1] * stride[b];
      return &nodes_[apart_.part_ids(side.element)[part]];
    };
    for (int n = 0; n < 9; ++n) {
      Node* const from = node_at(seam.from, {n % 3, n / 3});
      Node* const to = node_at(seam.to, seam.turn(n % 3, n / 3, 2));
      from->links.emplace_back(to, transposed(rotation));
      to->links.emplace_back(from, rotation);
    }
  }

  /// A loop of seams that does not end in the frame it began in goes round an axis. A vector on
  /// the axis must lie along it.
  static void spread(Node& root) {
    std::vector<Node*> group{&root};
    root.reached = true;
    Matrix allowed = identity;
    bool turns = false;
    for (std::size_t n = 0; n < group.size(); ++n) {
      for (const auto& [other, rotation] : group[n]->links) {
        const Matrix frame = product(group[n]->frame, rotation);
        turns |= rotation != identity;
        if (!std::exchange(other->reached, true)) {
          other->frame = frame;
          group.push_back(other);
        } else if (const auto axis = onto_axis(product(frame, transposed(other->frame)))) {
          allowed = trace_of(product(allowed, *axis)) > 0.999 ? *axis : Matrix{};
        }
      }
    }
    for (Node* node : group) {
      node->frame = product(allowed, node->frame);
      node->turns = turns;
    }
  }

  static double trace_of(const Matrix& m) { return m[0].x + m[1].y + m[2].z; }

  /// The projection onto a rotation's axis, unless it turns by less than 0.001 radians.
  static std::optional<Matrix> onto_axis(const Matrix& rotation) {
    const double trace = trace_of(rotation);
    if (3 - trace < 1e-6) return std::nullopt;
    Matrix m = transposed(rotation);
    for (int row = 0; row < 3; ++row)
      m[row] = (m[row] + rotation[row] + (1 - trace) * identity[row]) / (3 - trace);
    return m;
  }

  const Numbering& apart_;
  std::map<std::int64_t, Node> nodes_;
};

}  // namespace heddle::mesh::detail
