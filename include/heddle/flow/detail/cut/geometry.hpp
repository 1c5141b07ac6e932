// The cut cells in and around one rank's blocks. Every rank finds the same bits for a cell.
#pragma once

#include <deque>

#include <heddle/flow/detail/cut/cell.hpp>
#include <heddle/flow/detail/shapes.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

struct Corner {
  double depth = std::numeric_limits<double>::quiet_NaN();  ///< or NaN where it is not known
  int body = 0;
  int normal = -1;    ///< its place among the gradients, if it is beside a wall
  bool thin = false;  ///< its depth was raised for a thin body
};

struct CutCell : Cut {
  Index at = {};
  int body = 0;
  double slope = 0;  ///< of the distance at the wall, or 0 if the wall does not follow that
  bool thin = false;
};

/// A cell as another sees it.
struct Neighbour {
  Index offset;
  const Cut* cut;

  /// From a place in the other cell to this one's centroid.
  Point from(const Point& place) const {
    const Point& c = cut->centroid;
    return {offset[0] + c[0] - place[0], offset[1] + c[1] - place[1], offset[2] + c[2] - place[2]};
  }
};

class CutGeometry {
 public:
  /// How far beyond its own cells a rank's tables look.
  static constexpr int halo = 10;

  CutGeometry(const Lattice& lattice, const Shapes& shapes, const std::vector<Leaf>& leaves,
              double time)
      : lattice_(lattice), corners_(lattice), cells_(lattice), depths_(lattice) {
    for (int radius = 1; radius <= 2; ++radius) {
      std::vector<Index>& offsets = offsets_[radius - 1];
      lattice.around(radius).for_each([&](const Index& offset) { offsets.push_back(offset); });
      std::ranges::sort(offsets, {}, [](const Index& o) {
        return std::array{std::abs(o[0]) + std::abs(o[1]) + std::abs(o[2]), o[2], o[1], o[0]};
      });
    }
    const std::vector<Index> near = measure(shapes, leaves, time);
    const std::vector<Index> beside = find_gradients(shapes, near, time);
    thicken(shapes, beside, time);
    close_thin_bodies(beside);
    for (const Index& at : near) cut(at);
  }

  const Lattice& lattice() const { return lattice_; }
  const std::deque<CutCell>& cut_cells() const { return cuts_; }

  /// Null for a cell that is solid, or beyond the domain.
  const Cut* operator()(Index at) const {
    static constexpr Cut whole{};
    if (!lattice_.wrap(at)) return nullptr;
    if (const CutCell* const cut = cells_(at)) return cut;
    return corners_(at).depth < 0 ? &whole : nullptr;
  }

  /// Null unless it is cut.
  const CutCell* cut_at(Index at) const { return lattice_.wrap(at) ? cells_(at) : nullptr; }

  /// The cells within a radius of 1 or 2 that gas reaches from this one, through open faces and
  /// without turning back. So nothing is seen through a wall.
  std::vector<Neighbour> visible(const Index& at, int radius) const {
    const auto place = [](const Index& o) { return (o[2] + 2) * 25 + (o[1] + 2) * 5 + o[0] + 2; };
    std::array<const Cut*, 125> reached{};
    reached[place({})] = (*this)(at);
    std::vector<Neighbour> all;
    all.reserve(offsets_[radius - 1].size());
    for (const Index& offset : offsets_[radius - 1]) {
      for (int d = 0; d < 3; ++d) {
        const Cut* const before =
            offset[d] ? reached[place(moved(offset, d, offset[d] > 0 ? -1 : 1))] : nullptr;
        if (!before || before->aperture[2 * d + (offset[d] > 0)] == 0) continue;
        reached[place(offset)] = (*this)(plus(at, offset));
        if (reached[place(offset)]) all.push_back({offset, reached[place(offset)]});
        break;
      }
    }
    return all;
  }

  /// Finds the distances that `depth` gives.
  void measure_centroids(const Shapes& shapes, double time) {
    std::vector<Index> cells;
    std::vector<Point> points;
    for (Index at : band_) {
      const Cut* const cut = lattice_.wrap(at) ? (*this)(at) : nullptr;
      if (!cut) continue;
      cells.push_back(at);
      points.push_back(lattice_.point(at, cut->centroid));
    }
    const std::vector<Nearest> found = shapes(points, time);
    for (std::size_t n = 0; n < cells.size(); ++n) depths_[cells[n]] = found[n].depth;
  }

  /// Of the centroid of a cell within two of a cut one.
  double depth(Index at) const { return lattice_.wrap(at) ? depths_(at) : 0; }

 private:
  Corner corner(Index at, int n = 0) const {
    for (int d = 0; d < 3; ++d) at[d] += lattice_.flat(d) ? 0 : n >> d & 1;
    return lattice_.wrap(at, true) ? corners_(at) : Corner{};
  }

  std::vector<Index> bricks_around(const std::vector<Leaf>& leaves) {
    std::vector<Index> bricks;
    for (const Leaf& leaf : leaves) {
      const IndexBox box = lattice_.box(leaf, halo);
      std::vector<int> rows[3];
      for (int d = 0; d < 3; ++d) {
        for (int n = box.lower[d]; n < box.upper[d] + !lattice_.flat(d); ++n) {
          Index at = moved({}, d, n);
          lattice_.wrap(at, true);
          if (const int row = corners_.brick_of(at)[d]; rows[d].empty() || rows[d].back() != row)
            rows[d].push_back(row);
        }
      }
      const auto count = [&](int d) { return static_cast<int>(rows[d].size()); };
      IndexBox{{}, {count(0), count(1), count(2)}}.for_each([&](const Index& n) {
        const Index brick{rows[0][n[0]], rows[1][n[1]], rows[2][n[2]]};
        if (corners_.fill(brick, {})) bricks.push_back(brick);
      });
    }
    return bricks;
  }

  /// Corners within three cells of a surface get their own distance, and the others their brick's.
  /// Returns those that a cut cell may have.
  std::vector<Index> measure(const Shapes& shapes, const std::vector<Leaf>& leaves, double time) {
    const std::vector<Index> bricks = bricks_around(leaves);
    std::vector<Point> points(bricks.size());
    std::ranges::transform(bricks, points.begin(), [&](const Index& brick) {
      return lattice_.point(corners_.cells_of(brick).lower, {1.5, 1.5, 1.5});
    });
    std::vector<Nearest> found = shapes(points, time);
    const double diagonal = Shapes::slack * lattice_.diagonal();
    std::vector<Index> all;
    for (std::size_t n = 0; n < bricks.size(); ++n) {
      corners_.fill(bricks[n], {found[n].depth});
      if (std::abs(found[n].depth) > 4.5 * diagonal) continue;
      corners_.cells_of(bricks[n]).for_each([&](const Index& at) {
        if (Index same = at; lattice_.wrap(same, true) && same == at) all.push_back(at);
      });
    }
    points.resize(all.size());
    std::ranges::transform(all, points.begin(),
                           [&](const Index& at) { return lattice_.point(at); });
    found = shapes(points, time);
    std::vector<Index> near;
    for (std::size_t n = 0; n < all.size(); ++n) {
      // A wall that follows the grid must not leave slivers of rounding.
      const double depth = std::abs(found[n].depth) < 1e-9 * diagonal ? 0 : found[n].depth;
      corners_[all[n]] = {depth, found[n].body};
      if (depth > -3 * diagonal && depth < diagonal) band_.push_back(all[n]);
      if (depth > -2 * diagonal && depth < diagonal) near.push_back(all[n]);
    }
    return near;
  }

  /// Returns the corners that get one.
  std::vector<Index> find_gradients(const Shapes& shapes, const std::vector<Index>& near,
                                    double time) {
    const double step = 1e-4 * lattice_.diagonal();
    std::vector<Index> beside;
    std::vector<Point> points;
    for (const Index& at : near) {
      if (corners_(at).depth < -1.5 * Shapes::slack * lattice_.diagonal()) continue;
      corners_[at].normal = static_cast<int>(beside.size());
      beside.push_back(at);
      for (int d = 0; d < 3; ++d)
        points.emplace_back(lattice_.point(at))[d] += lattice_.flat(d) ? 0 : step;
      for (int d = 0; d < 3; ++d)
        points.emplace_back(lattice_.point(at))[d] -= lattice_.flat(d) ? 0 : step;
    }
    const std::vector<Nearest> found = shapes(points, time);
    gradients_.resize(beside.size());
    for (std::size_t n = 0; n < 3 * beside.size(); ++n) {
      const std::size_t high = n / 3 * 6 + n % 3;
      gradients_[n / 3][static_cast<int>(n % 3)] =
          (found[high].depth - found[high + 3].depth) / (2 * step);
    }
    return beside;
  }

  Point in_cells(const Point& gradient) const {
    const Triple<double>& h = lattice_.spacing;
    return {gradient[0] * h[0], gradient[1] * h[1], gradient[2] * h[2]};
  }

  /// A cell holds the gas on only one side of a wall. So where a body is thinner than a cell is
  /// wide along its normal, it grows to that on both sides. A probe that far behind the surface
  /// finds what is lacking.
  void thicken(const Shapes& shapes, std::vector<Index> beside, double time) {
    std::erase_if(beside, [&](const Index& at) {
      return !(std::abs(corners_(at).depth) <
               2 * lattice_.diagonal() * length(gradients_[corners_(at).normal]));
    });
    std::vector<Point> probes;
    for (const Index& at : beside) {
      const Point &gradient = gradients_[corners_(at).normal], across = in_cells(gradient);
      const double width =
          1.001 * (std::abs(across[0]) + std::abs(across[1]) + std::abs(across[2]));
      probes.push_back(shifted(lattice_.point(at),
                               (width - corners_(at).depth) / dot(gradient, gradient), gradient));
    }
    const std::vector<Nearest> found = shapes(probes, time);
    for (std::size_t n = 0; n < beside.size(); ++n) {
      if (found[n].depth > -1e-6 * lattice_.diagonal()) continue;
      corners_[beside[n]].depth -= found[n].depth / 2;
      corners_[beside[n]].thin = true;
    }
  }

  /// Where a body still passes between two corners of a cell that are both in the gas, the nearer
  /// one becomes solid. Their normals then face one another, and their tangent planes cross the
  /// line between them.
  void close_thin_bodies(std::vector<Index> beside) {
    std::erase_if(beside, [&](const Index& at) {
      return corners_(at).depth >= 0 ||
             std::ranges::none_of(offsets_[0], [&](const Index& way) { return closes(at, way); });
    });
    for (const Index& at : beside) corners_[at] = {0, corners_(at).body, corners_(at).normal, true};
  }

  bool closes(const Index& at, const Index& way) const {
    const Corner own = corners_(at), other = corner(plus(at, way));
    if (other.normal < 0 || other.depth >= 0) return false;
    const Point &a = gradients_[own.normal], &b = gradients_[other.normal];
    const Triple<double>& h = lattice_.spacing;
    const Point line{way[0] * h[0], way[1] * h[1], way[2] * h[2]};
    if (dot(a, line) <= 0 || dot(b, line) >= 0 || dot(a, b) > -0.5 * length(a) * length(b))
      return false;
    const double here = -own.depth / dot(a, line), there = other.depth / dot(b, line);
    const bool first =
        std::abs(here - there) < 1e-6 ? way[0] + 3 * way[1] + 9 * way[2] > 0 : here < there;
    return here + there < 1 + 1e-6 && first;
  }

  /// The corner of gas that is nearest to the wall names the body.
  void cut(Index at) {
    if (!lattice_.wrap(at)) return;
    Corners all{};
    Corner nearest{-std::numeric_limits<double>::infinity()};
    int gas = 0;
    bool thin = false;
    for (int n = 0; n < 8; ++n) {
      const Corner one = corner(at, n);
      if (std::isnan(one.depth)) return;
      all.depth[n] = one.depth;
      if (one.normal >= 0) all.gradient[n] = in_cells(gradients_[one.normal]);
      gas += one.depth < 0;
      thin |= one.thin;
      if (one.depth < 0 && one.depth > nearest.depth) nearest = one;
    }
    if (gas == 0 || gas == 8) return;
    const double slope = thin || nearest.normal < 0 ? 0 : length(gradients_[nearest.normal]);
    cells_[at] = &cuts_.emplace_back(CutCell{cut_of(all), at, nearest.body, slope, thin});
  }

  Lattice lattice_;
  std::vector<Index> offsets_[2];  ///< by radius, the nearest first
  Sparse<Corner> corners_;
  std::vector<Point> gradients_;
  std::deque<CutCell> cuts_;
  Sparse<const CutCell*> cells_;
  std::vector<Index> band_;  ///< the corners that may be within three cells of a wall
  Sparse<double> depths_;
};

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
