// Which cells share their updates: the groups of state redistribution (Berger and Giuliani 2021),
// with the weights of Giuliani and others (2022).
#pragma once

#include <heddle/flow/detail/cut/geometry.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

class Merging {
 public:
  /// A group has at least this volume.
  static constexpr double enough = 0.5;

  /// The cells that moving bodies cut hold 1 + `scale` times their volume.
  Merging(const CutGeometry& geometry, const Shapes& shapes, double scale)
      : geometry_(geometry), shapes_(shapes), scale_(scale), known_(geometry.lattice()) {}

  /// A cell in a gap that is too narrow for a group holds as much as keeps it stable.
  double volume(const Index& at) {
    const CutCell* const cut = geometry_.cut_at(at);
    if (!cut) return geometry_(at) ? 1 : 0;
    const bool alone = cut->volume < enough && partners(at).empty();
    const double own =
        alone ? std::max(cut->volume, enough * std::ranges::max(cut->aperture.at)) : cut->volume;
    return is_scaled(at) ? own * (1 + scale_) : own;
  }

  bool is_scaled(const Index& at) const {
    const CutCell* const cut = geometry_.cut_at(at);
    return cut && shapes_.all()[cut->body].solid.moves();
  }

  /// The other members of a cell's own group.
  const std::vector<Neighbour>& partners(const Index& at) {
    const CutCell* const cut = geometry_.cut_at(at);
    if (!cut || cut->volume >= enough) return none_;
    std::optional<std::vector<Neighbour>>& known = known_[cut->at];
    if (!known) known = choose(*cut);
    return *known;
  }

  struct Membership {
    Index centre;  ///< of the group, from the member
    double weight;
  };

  /// The groups that hold a cell, with its own last. The weights add up to 1.
  std::vector<Membership> memberships(const Index& at) {
    std::vector<Membership> all;
    geometry_.lattice().around(1).for_each([&](const Index& centre) {
      const std::vector<Neighbour>& group = partners(plus(at, centre));
      const Index back{-centre[0], -centre[1], -centre[2]};
      if (std::ranges::find(group, back, &Neighbour::offset) != group.end())
        all.push_back({centre, (enough - geometry_(plus(at, centre))->volume) / volume_of(group)});
    });
    double rest = 1;
    for (Membership& one : all) {
      one.weight /= static_cast<double>(all.size() + 1);
      rest -= one.weight;
    }
    all.push_back({{}, rest});
    return all;
  }

 private:
  static double volume_of(const std::vector<Neighbour>& cells) {
    double sum = 0;
    for (const Neighbour& cell : cells) sum += cell.cut->volume;
    return sum;
  }

  /// The neighbour along the normal's largest part; or, on a tie or if that is too little, the
  /// corner that the normal points to; or all around.
  std::vector<Neighbour> choose(const CutCell& cut) const {
    const std::vector<Neighbour> around = geometry_.visible(cut.at, 1);
    const Point area = cut.area();
    const double most = std::max({std::abs(area[0]), std::abs(area[1]), std::abs(area[2])});
    for (const double part : {1 - 1e-6, 1e-6}) {
      std::vector<Neighbour> some = around;
      std::erase_if(some, [&](const Neighbour& cell) {
        const auto strays = [&](int d) {
          return cell.offset[d] != 0 && -cell.offset[d] * area[d] <= part * most;
        };
        return strays(0) || strays(1) || strays(2);
      });
      if (cut.volume + volume_of(some) >= enough) return some;
    }
    return cut.volume + volume_of(around) >= enough ? around : none_;
  }

  const CutGeometry& geometry_;
  const Shapes& shapes_;
  double scale_;
  std::vector<Neighbour> none_;
  Sparse<std::optional<std::vector<Neighbour>>> known_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
