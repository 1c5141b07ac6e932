// Walls that do not follow the grid. The fluid's state is carried into the solid cells, and
// mirrored there while the fluxes are taken.
#pragma once

#include <heddle/flow/solid.hpp>
#include <heddle/flow/variables.hpp>

namespace heddle::flow {
namespace detail::inline HEDDLE_BUILD {

template <Real T>
struct Geometry {
  const Solid* solids;
  int count;
  double time;
  Triple<bool> flat;
  const Placement* placements;
  Field<T> distance;

  /// The solid that the cell is deepest in, or nearest to.
  HEDDLE_INLINE const Solid& nearest(const At& at, double& depth) const {
    const Triple<double> x = placements[at.block].centre(at.cell);
    int best = 0;
    for (int n = 0; n < count; ++n) {
      const double here = solids[n].distance(x, time);
      if (n == 0 || here > depth) depth = here, best = n;
    }
    return solids[best];
  }

  /// Twice the gradient of the distance. It points into the solid.
  HEDDLE_INLINE Triple<T> inward(const At& at) const {
    Triple<T> n;
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d)
      n[d] = flat[d] ? 0
                     : (distance(at.moved(d, 1)) - distance(at.moved(d, -1))) /
                           T(placements[at.block].spacing[d]);
    return n;
  }
};

template <Real T>
struct Locate : Geometry<T> {
  HEDDLE_INLINE void operator()(const At& at) const {
    double depth = 0;
    this->nearest(at, depth);
    this->distance(at) = static_cast<T>(depth);
  }
};

/// One upwind step of dq/ds = -n . grad q. It runs over places in the list of blocks, and writes
/// into a field of its own, from which a second launch takes the result.
template <Real T>
struct Sweep : Geometry<T> {
  const int* blocks;
  Field<T> q, swept;
  bool taking;

  HEDDLE_INLINE void operator()(const At& slot) const {
    const At at{blocks[slot.block], slot.cell};
    if (!(this->distance(at) > 0)) return;
    if (taking) return q.set(at, swept.state(slot));
    Triple<T> n = this->inward(at);
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) n[d] /= T(this->placements[at.block].spacing[d]);
    const T length = simd::abs(n[0]) + simd::abs(n[1]) + simd::abs(n[2]);
    const State<T> own = q.state(at);
    State<T> result = own;
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) {
      if (n[d] == 0) continue;
      const State<T> upwind = q.state(at.moved(d, n[d] > 0 ? -1 : 1));
      HEDDLE_UNROLL
      for (int v = 0; v < variables; ++v)
        result[v] = mad(T(0.9) * simd::abs(n[d]) / length, upwind[v] - own[v], result[v]);
    }
    swept.set(slot, result);
  }
};

template <Real T>
struct Mirror : Geometry<T> {
  Field<T> q;

  HEDDLE_INLINE void operator()(const At& at) const {
    if (!(this->distance(at) > 0)) return;
    double depth = 0;
    const Solid& solid = this->nearest(at, depth);
    State<T> s = q.state(at);
    Triple<T> wall, relative;
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d)
      wall[d] = T(solid.velocity[d]), relative[d] = mad(-s[0], wall[d], s[1 + d]);
    if (solid.slip) {
      const Triple<T> n = this->inward(at);
      const T normal = dot(n, n) > 0 ? dot(relative, n) / dot(n, n) : 0;
      relative = {normal * n[0], normal * n[1], normal * n[2]};
    }
    HEDDLE_UNROLL
    for (int d = 0; d < 3; ++d) s[1 + d] = mad(T(-2), relative[d], s[1 + d]);
    s[4] = mad(T(-2), dot(relative, wall), s[4]);  // which leaves the pressure as it is
    q.set(at, s);
  }
};

inline void check(const Solid& solid, std::ptrdiff_t index) {
  const bool round = solid.shape != Solid::Shape::rectangle;
  if (!(round ? solid.radius > 0 : solid.edges[0] > 0 && solid.edges[1] > 0))
    fail("solid ", index, " must have ", round ? "a positive radius" : "positive edges");
  if (solid.axis < 0 || solid.axis > 2)
    fail("the axis of solid ", index, " must be 0, 1 or 2, but is ", solid.axis);
  if (!std::isfinite(solid.distance({}, 1)))
    fail("solid ", index, " must have a finite size, centre and velocity");
}

}  // namespace detail::inline HEDDLE_BUILD

/// Whether a block may have cells inside a solid.
inline bool touches(std::span<const Solid> solids, const BlockShape& shape, const Placement& block,
                    double time) {
  const Triple<double> upper = block.corner(shape.cells);
  return std::ranges::any_of(
      solids, [&](const Solid& solid) { return solid.touches(block.origin, upper, time); });
}

inline namespace HEDDLE_BUILD {

/// A stage goes: `sweep` a few times, each after filling one ghost layer; `mirror`; fill the
/// ghosts; take the residual with `distance()`; and `mirror` back.
template <ExecutionSpace Space, Real T>
class Immersed {
 public:
  /// The distance gets max(1, solid_reach) ghost layers.
  Immersed(const Grid<Space, T>& grid, const std::vector<Solid>& solids, double time = 0,
           int solid_reach = 0)
      : grid_(grid),
        solids_(solids),
        listed_(detail::listed(grid.space(), solids)),
        ghosts_(std::max(1, solid_reach)),
        distance_(grid.make_field(ghosts_, 1)) {
    if (solids.empty()) detail::fail("solids must hold at least one solid");
    for (const Solid& solid : solids) detail::check(solid, &solid - solids.data());
    move_to(time);
  }

  // A copy would share the distance, but not the time.
  Immersed(const Immersed&) = delete;
  Immersed& operator=(const Immersed&) = delete;
  Immersed(Immersed&&) noexcept = default;
  Immersed& operator=(Immersed&&) noexcept = default;
  ~Immersed() = default;

  /// Puts the solids where they are at this time. It allocates if they come to other blocks.
  void move_to(double time) {
    const heddle::detail::ProfilingRegion region("flow", "move_solids");
    using namespace detail;
    time_ = time;
    const BlockShape& shape = grid_.shape();
    const Range all{
        shape.extents(ghosts_),
        grid_.blocks(),
        nullptr,
        {-shape.ghosts(0, ghosts_), -shape.ghosts(1, ghosts_), -shape.ghosts(2, ghosts_)}};
    for_cells(grid_.space(), all, {}, Locate<T>{geometry()});
    std::vector<int> near;
    for (int b = 0; b < grid_.blocks(); ++b) {
      if (touches(solids_, shape, grid_.placement(b), time)) near.push_back(b);
    }
    if (near == near_) return;
    near_ = near, blocks_ = listed(grid_.space(), near);
    swept_ = heddle::detail::uninitialised<T>(grid_.space(), "heddle::flow sweep",
                                              std::ssize(near) * shape.size() * variables);
  }

  /// To the nearest surface, and positive inside.
  const typename Grid<Space, T>::Field& distance() const { return distance_; }

  /// Carries the state about one cell further in, along the normals. Every cell reads the old
  /// state.
  void sweep(const ViewRef<Space, T>& q) const {
    const heddle::detail::ProfilingRegion region("flow", "sweep");
    using namespace detail;
    const auto call = one_call_.enter("this set of solids");
    const Range slots{grid_.shape().cells, static_cast<int>(near_.size())};
    Sweep<T> body{geometry(), blocks_.data(), field_of(grid_, q, "q", variables, 1),
                  packed(swept_.data(), slots.size, variables), false};
    for_cells(grid_.space(), slots, access(body.q), body);
    body.taking = true;
    for_cells(grid_.space(), slots, access(body.q), body);
  }

  /// In solid cells, reverses the velocity against the wall: all of it, or with slip its normal
  /// part. A second call undoes the first.
  void mirror(const ViewRef<Space, T>& q) const {
    const heddle::detail::ProfilingRegion region("flow", "mirror");
    using namespace detail;
    const Mirror<T> body{geometry(), field_of(grid_, q, "q")};
    for_cells(grid_.space(), {grid_.shape().cells, static_cast<int>(near_.size()), blocks_.data()},
              access(body.q), body);
  }

 private:
  detail::Geometry<T> geometry() const {
    return {listed_.data(),
            static_cast<int>(solids_.size()),
            time_,
            grid_.shape().flat,
            grid_.device_placements(),
            detail::field_of(grid_, ViewRef<Space, T>(distance_), "distance", 1)};
  }

  Grid<Space, T> grid_;
  std::vector<Solid> solids_;
  detail::Array<Space, Solid> listed_;
  int ghosts_;
  typename Grid<Space, T>::Field distance_;
  double time_ = 0;
  std::vector<int> near_;
  detail::Array<Space, int> blocks_;
  detail::Array<Space, T> swept_;
  heddle::detail::OneCall one_call_;
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
