// The solids of a case.
#include <heddle/core/log.hpp>

#include "flow/sections.hpp"

namespace solver {
namespace {

void read_shape(const Section& s, flow::Solid& solid) {
  using Shape = flow::Solid::Shape;
  const std::string stem =
      std::array{"sphere_", "circle_", "rectangle_"}.at(static_cast<int>(solid.shape));
  if (solid.shape != Shape::sphere) solid.axis = s[stem + "axis"].choice({"x", "y", "z"});
  if (solid.shape == Shape::rectangle) {
    solid.edges = {s["rectangle_edge_1"].positive(), s["rectangle_edge_2"].positive()};
  } else {
    solid.radius = s[stem + "radius"].positive();
  }
  for (int d = 0; d < 3; ++d) {
    const bool endless = solid.shape != Shape::sphere && d == solid.axis;
    solid.centre[d] =
        s[stem + "center_" + axes[d]].real(endless ? std::optional(0.0) : std::nullopt);
  }
}

/// A file's path counts from the case's folder.
Solid read_solid(const Section& s) {
  const int kind = s["definition"].choice(
      {"analytical_sphere", "analytical_circle", "analytical_rectangle", "formula", "file"});
  Solid one{concat(s.ini.name(), ": [", s.name, ']'),
            {.velocity = point(s, "velocity_", 0),
             .slip = s["bc_type"].integer(1, 2) == 2,
             .hollow = s["hollow"].flag(false),
             .spin = point(s, "spin_", 0),
             .temperature = s["T"].given() ? s["T"].positive() : 0}};
  if (kind < 3) {
    one.solid.shape = flow::Solid::Shape(kind);
    read_shape(s, one.solid);
    return one;
  }
  one.solid.centre = point(s, "center_", 0);
  if (kind == 3) {
    one.distance.emplace(s["distance"], "xyz");
    return one;
  }
  one.file = std::filesystem::path(s.ini.name()).parent_path() / s["file"].text();
  one.scale = s["scale"].positive(1);
  one.shift = point(s, "shift_", 0);
  for (int d = 0; d < 3; ++d) one.has_centre[d] = s[concat("center_", axes[d])].given();
  return one;
}

}  // namespace

void read_solids(const Ini& ini, Case& c) {
  const Section all{ini, "solids"};
  for (int n = 0, count = count_of(ini, "solid", all["number"]); n < count; ++n)
    c.solids.push_back(read_solid(numbered(ini, "solid", n)));
  c.wall = flow::Wall(all["method"].choice({"cut-cells", "eikonal"}, 0));
  c.sweeps = c.solids.empty() ? 1 : all["n_eikonal"].integer(1, 1000, 2);
  for (const Solid& one : c.solids) {
    if (one.solid.temperature > 0 && c.scheme.gas.conductivity == 0)
      heddle::logging::warn(one.where, " T has no effect, since the gas conducts no heat");
  }
  if (!c.solids.empty() && c.wall == flow::Wall::cut_cells && c.scheme.solid_reach > 0)
    heddle::logging::warn(Key(ini, "weno", "ib_reduction_extent").where(),
                          " has no effect, unless [solids] method is eikonal");
}

}  // namespace solver
