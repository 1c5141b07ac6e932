// Turns the geometry into one rank's lists.
#pragma once

#include <heddle/flow/detail/cut/fit.hpp>
#include <heddle/flow/detail/cut/merging.hpp>
#include <heddle/flow/detail/cut/tables.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// A cell's places in the lists.
struct Slot {
  int node = -1, slope = -1, group = -1;
};

class CutBuilder {
 public:
  CutLists<HostList> lists;
  std::vector<std::int64_t> ids;  ///< of the nodes, which all ranks agree on

  CutBuilder(const CutGeometry& geometry, Merging& merging, const Shapes& shapes,
             const Scheme& scheme, const Octree& tree, int rank, double time)
      : geometry_(geometry),
        lattice_(geometry.lattice()),
        merging_(merging),
        shapes_(shapes),
        scheme_(scheme),
        tree_(tree),
        rank_(rank),
        time_(time),
        marks_(lattice_),
        slots_(lattice_) {
    for (const CutCell& cut : geometry.cut_cells()) mark_around(cut.at);
  }

  /// Lists what one of this rank's cells needs. Returns its byte for ResidualOptions::closed.
  std::uint8_t add(const Index& at, const At& place) {
    const unsigned marks = marks_(at);
    const Cut* const cut = geometry_(at);
    if (!cut) {
      if (marks & beside) add_lining(at, place);
      return all_faces;
    }
    if (marks == 0) return 0;
    node(at);
    for (int side = 0; side < 6; ++side) {
      if ((marks >> side & 1) && cut->aperture[side] > 0) add_face(at, place, side);
    }
    if (const CutCell* const own = geometry_.cut_at(at); own && length(own->area()) > 0)
      add_wall(*own);
    if (marks & beside) add_merged(at, place);
    return marks & all_faces;
  }

  int node(const Index& given) {
    const Index at = wrapped(given);
    int& slot = slots_[at].node;
    if (slot >= 0) return slot;
    const Triple<int>& n = lattice_.domain.block.cells;
    const auto leaf = tree_.find({lattice_.level, {at[0] / n[0], at[1] / n[1], at[2] / n[2]}});
    if (!leaf) {
      const Point x = lattice_.point(at);
      fail("the cut cells near (", x[0], ", ", x[1], ", ", x[2],
           ") are on several levels, so a body's distance changes too fast there");
    }
    const Index cell{at[0] % n[0], at[1] % n[1], at[2] % n[2]};
    ids.push_back(1 + ((std::int64_t{*leaf} * n[2] + cell[2]) * n[1] + cell[1]) * n[0] + cell[0]);
    slot =
        append(lists.nodes, {{tree_.owner(*leaf) == rank_ ? *leaf - tree_.first(rank_) : -1, cell},
                             merging_.volume(at)});
    return slot;
  }

 private:
  /// Beside the faces' bits: whether a cell touches a cut one, and whether another rank may read
  /// it.
  static constexpr unsigned all_faces = 63, beside = 64, wanted = 128;

  template <std::semiregular Item>
  static int append(std::vector<Item>& list, const Item& item) {
    if (list.size() == std::numeric_limits<int>::max())
      fail("a rank has too many cut cells; use more ranks");
    list.push_back(item);
    return static_cast<int>(list.size()) - 1;
  }

  template <std::semiregular Item>
  static Run append_all(std::vector<Item>& list, const std::vector<Item>& items) {
    Run run{static_cast<int>(list.size()), static_cast<int>(list.size())};
    for (const Item& item : items) run.end = append(list, item) + 1;
    return run;
  }

  Index wrapped(Index at) const {
    lattice_.wrap(at);
    return at;
  }

  void mark(Index at, unsigned bits) {
    if (lattice_.wrap(at)) marks_[at] |= bits;
  }

  void mark_face_below(const Index& at, int axis) {
    mark(at, 1U << 2 * axis);
    mark(moved(at, axis, -1), 2U << 2 * axis);
  }

  /// A face is done again if its stencil has a cut cell.
  void mark_around(const Index& at) {
    const int r = reach(scheme_.order);
    const bool shared = tree_.ranks() > 1;
    lattice_.around(1).for_each([&](const Index& offset) { mark(plus(at, offset), beside); });
    if (shared)
      lattice_.around(2).for_each([&](const Index& offset) { mark(plus(at, offset), wanted); });
    for (int d = 0; d < 3; ++d) {
      if (lattice_.flat(d)) continue;
      for (int n = 1 - r; n <= r; ++n) mark_face_below(moved(at, d, n), d);
      for (int n = -r; n <= r && shared; ++n)
        lattice_.around(1).for_each(
            [&](const Index& offset) { mark(plus(moved(at, d, n), offset), wanted); });
      for (int n = 0; n < 8 && scheme_.gas.diffuses(); ++n) {
        const int other = after(d, 1 + n / 4);
        if (!lattice_.flat(other))
          mark_face_below(moved(moved(at, d, n % 2), other, (n & 2) - 1), d);
      }
    }
  }

  /// Central differences among whole cells, and least squares over all neighbours otherwise.
  int slope(const Index& at) {
    int& slot = slots_[wrapped(at)].slope;
    if (slot >= 0) return slot;
    const Cut& cut = *geometry_(at);
    std::vector<Neighbour> around;
    bool whole = !geometry_.cut_at(at);
    for (int side = 0; side < 6 && whole; ++side) {
      if (lattice_.flat(side / 2)) continue;
      const Index offset = moved({}, side / 2, side % 2 * 2 - 1);
      around.push_back({offset, geometry_(plus(at, offset))});
      whole = around.back().cut && !geometry_.cut_at(plus(at, offset));
    }
    if (!whole) around = geometry_.visible(at, 1);
    std::vector<Point> rows(around.size());
    std::ranges::transform(around, rows.begin(),
                           [&](const Neighbour& cell) { return cell.from(cut.centroid); });
    SlopeOf entry{node(at),
                  add_terms(rows, [&](std::size_t n) { return node(plus(at, around[n].offset)); }),
                  {}};
    for (int n = 0; n < 7; ++n) {
      if (n < 6 && (cut.aperture[n] == 0 || lattice_.flat(n / 2))) continue;
      for (int d = 0; d < 3; ++d)
        entry.places[n][d] =
            static_cast<float>((n < 6 ? cut.face[n] : cut.wall)[d] - cut.centroid[d]);
    }
    slot = append(lists.slopes, entry);
    return slot;
  }

  template <std::invocable<std::size_t> Source>
  Run add_terms(const std::vector<Point>& offsets, const Source& source) {
    const std::vector<Point> weights = least_squares(offsets, {}, 0.1);
    std::vector<Term> terms(offsets.size());
    for (std::size_t n = 0; n < terms.size(); ++n) terms[n] = {source(n), weights[n]};
    return append_all(lists.terms, terms);
  }

  void add_face(const Index& at, const At& place, int side) {
    const int own = node(at), axis = side / 2, high = side % 2;
    if (lists.nodes[own].faces[side] >= 0) return;
    const Cut& cut = *geometry_(at);
    const Index next = moved(at, axis, 2 * high - 1);
    FaceOf face{axis, cut.aperture[side], {-1, -1}, {}, place.moved(axis, 2 * high - 1)};
    face.slopes[!high] = slope(at);
    face.offsets[!high] = face.offsets[high] = shifted(cut.face[side], -1, cut.centroid);
    face.offsets[high][axis] *= -1;
    const Cut* const other = geometry_(next);
    if (other) {
      face.slopes[high] = slope(next);
      face.offsets[high] = shifted(other->face[side ^ 1], -1, other->centroid);
    }
    const int number = append(lists.faces, face);
    lists.nodes[own].faces[side] = number;
    if (other) lists.nodes[lists.slopes[face.slopes[high]].node].faces[side ^ 1] = number;
  }

  Point in_units(const Point& cells) const {
    const Triple<double>& h = lattice_.spacing;
    return {cells[0] * h[0], cells[1] * h[1], cells[2] * h[2]};
  }

  void add_wall(const CutCell& cut) {
    const Solid& solid = shapes_.all()[cut.body].solid;
    Point area = cut.area();
    Point arm = solid.offset(lattice_.point(cut.at, cut.wall), time_);
    for (int d = 0; d < 3; ++d) {
      area[d] /= lattice_.spacing[d];
      if (lattice_.flat(d)) arm[d] = 0;
    }
    WallOf wall{slope(cut.at),
                cut.body,
                area,
                shifted(cut.wall, -1, cut.centroid),
                arm,
                solid.velocity,
                shifted(solid.velocity, 1, cross(solid.spin, arm)),
                solid.slip,
                cut.thin,
                solid.temperature};
    if (scheme_.gas.diffuses() && (!solid.slip || solid.temperature > 0))
      fit_wall(cut, solid, wall);
    const int own = node(cut.at);
    lists.nodes[own].wall = append(lists.walls, wall);
  }

  /// The first coefficient of a fit to d, d^2 and d t, with d the distance and t the offset along
  /// the wall. Where the cells are too few for that, it is a fit to d alone.
  void fit_wall(const CutCell& cut, const Solid& solid, WallOf& wall) {
    const Point normal = shifted({}, -1 / length(wall.area), wall.area);
    const double unit = length(in_units(normal));
    std::vector<Neighbour> cells = geometry_.visible(cut.at, 2);
    cells.push_back({{}, &cut});
    std::vector<Values<double, 5>> rows;
    std::vector<double> weights;
    double squares = 0, total = 0;
    for (const Neighbour& cell : cells) {
      const Point r = cell.from(cut.wall), x = in_units(r);
      const double height = dot(x, normal);
      const double d =
          std::max(0.0, cut.slope > 0 ? -geometry_.depth(plus(cut.at, cell.offset)) / cut.slope
                                      : height) /
          unit;
      Point t = shifted(x, -height, normal);
      for (int axis = 0; axis < 3; ++axis) t[axis] *= d / lattice_.spacing[axis];
      rows.push_back({d, d * d, t[0], t[1], t[2]});
      const double squared = (1 + dot(r, r)) * (1 + dot(r, r));
      weights.push_back(cell.cut->volume / (squared * squared));
      squares += weights.back() * d * d;
      total += weights.back();
    }
    const auto fit = least_squares(rows, weights, 1e-5 * total);
    double size = 0;
    for (const auto& row : fit) size += std::abs(row[0]);
    std::vector<Share> shares(cells.size());
    for (std::size_t n = 0; n < cells.size(); ++n) {
      const double weight = size > 0 && size < 8
                                ? fit[n][0]
                                : weights[n] * rows[n][0] / std::max(squares, total / 16);
      shares[n] = {node(plus(cut.at, cells[n].offset)), weight / unit};
      wall.stiffness += std::max(weight, 0.0) / unit * length(wall.area);
      wall.turning = shifted(wall.turning, weight / unit,
                             cross(solid.spin, in_units(cells[n].from(cut.wall))));
    }
    wall.fit = append_all(lists.shares, shares);
    double beyond = 0;
    for (int side = 0; side < 6; ++side) {
      const double h = lattice_.spacing[side / 2],
                   coupling = lattice_.flat(side / 2) ? 0 : 1 / (h * h);
      wall.stiffness += cut.aperture[side] * coupling;
      beyond += coupling;
    }
    wall.stiffness = wall.stiffness / std::max(cut.volume, Merging::enough) + beyond;
  }

  /// With its mean, but yet without a slope.
  int group(const Index& at) {
    int& slot = slots_[wrapped(at)].group;
    if (slot >= 0) return slot;
    std::vector<Neighbour> cells = merging_.partners(at);
    cells.insert(cells.begin(), {{}, geometry_(at)});
    std::vector<Share> members;
    double volume = 0;
    Point centroid{};
    for (const Neighbour& cell : cells) {
      const Index member = plus(at, cell.offset),
                  back{-cell.offset[0], -cell.offset[1], -cell.offset[2]};
      double weight = 1;
      if (cells.size() > 1) {
        const auto groups = merging_.memberships(member);
        weight = std::ranges::find(groups, back, &Merging::Membership::centre)->weight *
                 merging_.volume(member);
      }
      members.push_back({node(member), weight, cell.from({})});
      volume += weight;
      centroid = shifted(centroid, weight, cell.from({}));
    }
    centroid = shifted({}, 1 / volume, centroid);
    for (Share& member : members)
      member = {member.source, member.weight / volume, shifted(member.offset, -1, centroid)};
    centroids_.push_back(centroid);
    slot = append(lists.groups, {append_all(lists.shares, members)});
    return slot;
  }

  /// From the groups around it, and from those two cells away if the former span under half a cell.
  int sloped_group(const Index& at) {
    const int own = group(at);
    if (merging_.partners(at).empty() || lists.groups[own].terms.end > 0) return own;
    std::vector<int> others;
    std::vector<Point> offsets;
    for (int radius = 1; radius <= 2; ++radius) {
      others.clear();
      offsets.clear();
      Triple<bool> spans = lattice_.domain.block.flat;
      for (const Neighbour& cell : geometry_.visible(at, radius)) {
        others.push_back(group(plus(at, cell.offset)));
        Point& offset =
            offsets.emplace_back(shifted(centroids_[others.back()], -1, centroids_[own]));
        for (int d = 0; d < 3; ++d) {
          offset[d] += cell.offset[d];
          spans[d] |= std::abs(offset[d]) > 0.5 + 1e-6;
        }
      }
      if (spans[0] && spans[1] && spans[2]) break;
    }
    const Run terms = add_terms(offsets, [&](std::size_t n) { return others[n]; });
    lists.groups[own].terms = terms;
    return own;
  }

  void add_merged(const Index& at, const At& place) {
    const auto groups = merging_.memberships(at);
    if (groups.size() == 1 && merging_.partners(at).empty()) return;
    std::vector<Share> shares;
    for (const auto& [centre, weight] : groups) {
      const int number = sloped_group(plus(at, centre));
      shares.push_back({number, weight,
                        Neighbour{{-centre[0], -centre[1], -centre[2]}, geometry_(at)}.from(
                            centroids_[number])});
    }
    append(lists.merged, {place, append_all(lists.shares, shares)});
  }

  /// So a value between cells, or on a coarser level, is the gas's right up to the wall.
  void add_lining(const Index& at, const At& place) {
    std::vector<Share> shares;
    double total = 0;
    lattice_.around(1).for_each([&](const Index& offset) {
      if (!geometry_(plus(at, offset))) return;
      shares.push_back(
          {node(plus(at, offset)),
           std::pow(0.1, std::abs(offset[0]) + std::abs(offset[1]) + std::abs(offset[2]))});
      total += shares.back().weight;
    });
    for (Share& share : shares) share.weight /= total;
    append(lists.lining, {place, append_all(lists.shares, shares)});
  }

  const CutGeometry& geometry_;
  const Lattice& lattice_;
  Merging& merging_;
  const Shapes& shapes_;
  const Scheme& scheme_;
  const Octree& tree_;
  int rank_;
  double time_;
  Sparse<std::uint8_t> marks_;
  Sparse<Slot> slots_;
  std::vector<Point> centroids_;  ///< of the groups, in their own cells
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
