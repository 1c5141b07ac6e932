// What a simulation refuses, and what it makes of its setup.
#pragma once

#include <heddle/core/log.hpp>
#include <heddle/flow/detail/cut/tables.hpp>
#include <heddle/flow/detail/shapes.hpp>
#include <heddle/flow/immersed.hpp>
#include <heddle/flow/reductions.hpp>
#include <heddle/flow/setup.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

inline void check(const Adaptation& adaptation, int bodies, bool can_adapt) {
  if (!adaptation.markers.empty() && !can_adapt)
    fail("markers need a forest that adapts, such as heddle::p4est::Forest");
  if (adaptation.max_level < 0 || adaptation.max_level > max_level)
    fail("max_level must be from 0 to ", max_level, ", but is ", adaptation.max_level);
  for (const Marker& marker : adaptation.markers) {
    const std::ptrdiff_t n = &marker - adaptation.markers.data();
    if (marker.body && (*marker.body < 0 || *marker.body >= bodies))
      fail("marker ", n, " names body ", *marker.body, ", but there are ", bodies, ", from 0");
    if (!(marker.fine >= 0 && marker.coarse >= 0 && marker.tolerance >= 0 && marker.margin >= 0))
      fail("marker ", n, " needs fine, coarse, tolerance and margin of at least 0");
    if (marker.axis && (*marker.axis < 0 || *marker.axis > 2))
      fail("the axis of marker ", n, " must be 0, 1 or 2, but is ", *marker.axis);
  }
}

/// A saved run keeps its own cells along the flat axes, which older releases refined.
inline Domain continued(Domain domain, const Domain& saved) {
  for (int d = 0; d < 3; ++d) {
    if (!domain.block.flat[d]) continue;
    domain.block.cells[d] = saved.block.cells[d];
    domain.roots[d] = saved.roots[d];
  }
  domain.halves_flat_axes = saved.halves_flat_axes;
  return domain;
}

template <ExecutionSpace Space, Real T>
Setup<Space, T> completed(Setup<Space, T> setup, const Saved* saved, bool can_adapt, int highest) {
  rules_of(setup.scheme, highest);
  checked(setup.domain.block);
  if (saved) {
    setup.domain = continued(setup.domain, saved->tree.domain());
    if (setup.domain != saved->tree.domain())
      fail("the setup must have the domain of the saved state");
  } else if (!setup.initial) {
    fail("a setup needs an initial state");
  }
  if (setup.domain.block.flat == Triple<bool>{true, true, true}) fail("one axis must not be flat");
  if (!(setup.cfl > 0 && std::isfinite(setup.cfl)))
    fail("cfl must be positive, but is ", setup.cfl);
  check(setup.adaptation, static_cast<int>(setup.bodies.size()), can_adapt);
  for (int side = 0; side < 6; ++side) {
    if (setup.sides[side] && !is_bounded(setup.domain, side))
      fail("the side ", side_names[side], " has a function, but its axis is flat or periodic");
    if (setup.sides[side]) setup.boundaries[side].kind = Boundary::Kind::mirror;
  }
  check_sides(setup.boundaries, setup.scheme.gas, setup.domain);
  if (const auto side = ill_posed_inflow(setup.boundaries, setup.scheme.gas, setup.domain))
    fail("the inflow at ", side_names[*side],
         " is subsonic and faces only extrapolation, so nothing holds the pressure; make ",
         side_names[*side ^ 1], " an outlet or a far field");
  if (!setup.bodies.empty() && setup.wall == Wall::cut_cells) setup.cfl = std::min(setup.cfl, 1.5);
  if (setup.sweeps < 1) fail("sweeps must be at least 1, but is ", setup.sweeps);
  return setup;
}

/// Each moves on from where it was saved, unless the setup now gives another centre.
template <ExecutionSpace Space, Real T>
Shapes shapes_of(const Setup<Space, T>& setup, const Saved* saved) {
  std::vector<Shape> all;
  for (const Body<Space>& body : setup.bodies) {
    const std::size_t n = all.size();
    Shape& shape = all.emplace_back(Shape{body.name.empty() ? concat("body ", n) : body.name,
                                          body.solid, body.distance.of_many(), body.solid.centre});
    Solid& solid = shape.solid;
    if (shape.custom) {
      solid.shape = Solid::Shape::sphere;
      solid.radius = 1;
    }
    for (int d = 0; d < 3; ++d)
      solid.period[d] =
          setup.domain.periodic[d] ? setup.domain.upper[d] - setup.domain.lower[d] : 0;
    check(solid, static_cast<std::ptrdiff_t>(n));
    if (!(solid.temperature >= 0 && std::isfinite(solid.temperature + length(solid.spin))))
      fail(shape.name, " needs a finite spin, and a temperature of at least 0");
    if (setup.wall == Wall::eikonal &&
        (shape.custom || solid.temperature > 0 || solid.spin != Point{}))
      fail(shape.name, " needs cut cells for a shape of its own, a temperature or a spin");
    if (!saved || n >= saved->paths.size() || saved->paths[n].declared != solid.centre) continue;
    const Path& path = saved->paths[n];
    solid.centre = shifted(path.centre, saved->time, shifted(path.velocity, -1, solid.velocity));
  }
  return {setup.domain, std::move(all)};
}

/// Collective. A body that the grid cannot see is refused, unless it is outside and on the move.
/// `walls` are this rank's, if there are cut cells.
template <comm::Communicator Comm>
void check_bodies(const Shapes& shapes, const std::vector<WallOf>& walls, const Octree& tree,
                  const Comm& comm, double time) {
  const Domain& domain = tree.domain();
  const int count = static_cast<int>(shapes.all().size());
  std::vector<double> seen(count), thin(count);
  for (const WallOf& wall : walls) {
    const Shape& shape = shapes.all()[wall.body];
    if (shape.custom || shape.solid.shape == Solid::Shape::rectangle) seen[wall.body] = 1;
    if (wall.thin) thin[wall.body] = 1;
  }
  comm::together(comm, [&] {
    for (int body = 0; body < count; ++body) {
      const Shape& shape = shapes.all()[body];
      for (int d = 0; d < 3; ++d) {
        const double x = shape.solid.centre[d] + shape.solid.velocity[d] * time;
        if (shape.solid.velocity[d] != 0 && !domain.periodic[d] &&
            (shape.custom || x <= domain.lower[d] || x >= domain.upper[d]))
          seen[body] = 1;
      }
      for (int leaf = tree.first(comm.rank());
           leaf < tree.first(comm.rank() + 1) && seen[body] == 0; ++leaf) {
        const Placement block = tree.placement(leaf);
        const Lattice lattice(domain, tree.leaves()[leaf].level);
        if (shapes.classify(lattice, {lattice.box(tree.leaves()[leaf])}, time, body)[0] < 0)
          continue;
        std::vector<Point> centres(domain.block.size());
        for (int n = 0; n < domain.block.size(); ++n)
          centres[n] = block.centre(domain.block.cell(n));
        seen[body] = std::ranges::max(shapes(centres, time, body), {}, &Nearest::depth).depth > 0;
      }
    }
  });
  comm.all_reduce(seen, comm::Op::max);
  comm.all_reduce(thin, comm::Op::max);
  for (int body = 0; body < count; ++body) {
    if (seen[body] == 0)
      fail(shapes.all()[body].name,
           " holds no cell's centre; refine the grid there, or move it. Along a null axis, put it "
           "in the middle of the domain");
    if (thin[body] > 0)
      logging::warn(shapes.all()[body].name,
                    " has parts thinner than a cell, which are made a cell thick; its loads "
                    "converge as the grid is refined");
  }
}

/// Collective. A spin moves only the surface, so it must run along that.
template <comm::Communicator Comm>
void check_spins(const Shapes& shapes, const std::vector<WallOf>& walls, const Comm& comm) {
  std::vector<double> most(2 * shapes.all().size());  // through the wall, and in all
  for (const WallOf& wall : walls) {
    const Point turning = shifted(wall.velocity, -1, wall.translation);
    most[2 * wall.body] = std::max(most[2 * wall.body], std::abs(dot(turning, wall.area)));
    most[2 * wall.body + 1] =
        std::max(most[2 * wall.body + 1], length(turning) * length(wall.area));
  }
  comm.all_reduce(most, comm::Op::max);
  for (std::size_t n = 0; n < most.size(); n += 2) {
    if (most[n] > 0.3 * most[n + 1])
      fail(shapes.all()[n / 2].name,
           " spins, so it must be round about the axis through its centre");
  }
}

/// Of the eikonal wall. A solid cell can stand for only one side of it, so a thinner solid leaks.
inline void warn_of_thin_solids(const Shapes& shapes, const Octree& tree, double time) {
  const BlockShape& shape = tree.domain().block;
  for (const Shape& body : shapes.all()) {
    const Solid& solid = body.solid;
    const auto is_thin = [&](const Leaf& leaf) {
      const Placement block = placement(tree.domain(), leaf);
      bool thin = false;
      for (int d = 0; d < 3; ++d) {
        if (shape.flat[d] || (solid.shape != Solid::Shape::sphere && d == solid.axis)) continue;
        thin = thin ||
               (solid.shape == Solid::Shape::rectangle ? solid.edges[d - (d > solid.axis)]
                                                       : 2 * solid.radius) < 2 * block.spacing[d];
      }
      return thin && touches({&solid, 1}, shape, block, time);
    };
    if (std::ranges::any_of(tree.leaves(), is_thin))
      logging::warn(
          body.name,
          " is under two cells thick, so gas will leak through it; refine the grid there");
  }
}

/// Names this rank's first cell of gas that is not physical. The second has a NaN, which it has
/// often caught from a neighbour. `gas` is positive for the cells that count, or empty.
inline std::array<std::optional<std::string>, 2> bad_cells(const Gas& air, const Octree& tree,
                                                           int rank, const std::vector<double>& q,
                                                           const std::vector<double>& gas) {
  const BlockShape& shape = tree.domain().block;
  std::array<std::optional<std::string>, 2> found;
  for (std::int64_t n = 0; n < std::ssize(q) / variables && !found[0]; ++n) {
    const auto block = static_cast<int>(n / shape.size()),
               place = static_cast<int>(n % shape.size());
    State<double> state;
    for (int v = 0; v < variables; ++v)
      state[v] = q[(block * variables + v) * shape.size() + place];
    const Cell<double> cell = cell_of(air, state);
    std::optional<std::string>& text = found[std::isnan(cell.pressure) ? 1 : 0];
    if (is_physical(cell) || text || (!gas.empty() && gas[n] == 0)) continue;
    const int leaf = tree.first(rank) + block;
    const Point x = tree.placement(leaf).centre(shape.cell(place));
    text = concat("the cell at (", x[0], ", ", x[1], ", ", x[2], "), in block ", leaf,
                  ", has density ", state[0], " and pressure ", cell.pressure);
  }
  return found;
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
