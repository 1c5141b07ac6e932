#include "flow/case.hpp"

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <limits>
#include <system_error>

#include <heddle/core/log.hpp>

#include "flow/keys.hpp"

namespace solver {
namespace {

using heddle::detail::concat;
using heddle::detail::fail;

constexpr int any = std::numeric_limits<int>::max(), most_sections = 10000;
constexpr std::int64_t most_slice_points = 1 << 24;
constexpr char axes[] = "xyz", indices[] = "ijk";

Section numbered(const Ini& ini, const char* name, int n) {
  return {ini, concat(name, '_', n + 1)};
}

/// Without its key, the count is that of the sections that are there.
int count_of(const Ini& ini, const char* name, const Key& key, int least = 0) {
  int present = 0;
  while (present <= most_sections && ini.sections().contains(numbered(ini, name, present).name))
    ++present;
  if (present > most_sections && !key.given())
    fail(ini.name(), " has more than ", most_sections, " sections of the kind [", name, "_N]");
  for (const auto& entry : ini.sections()) {
    const std::string section = heddle::detail::lower_case(entry.first), stem = concat(name, '_');
    if (key.given() || !section.starts_with(stem)) continue;
    if (std::strtol(section.c_str() + stem.size(), nullptr, 10) > present)
      fail(ini.name(), " has [", entry.first, "] but no [", numbered(ini, name, present).name,
           "]; number them from 1, without a gap");
  }
  return key.integer(least, most_sections, std::clamp(present, least, most_sections));
}

Triple<double> point(const Section& section, const std::string& stem,
                     std::optional<double> fallback = {}) {
  return {section[stem + 'x'].real(fallback), section[stem + 'y'].real(fallback),
          section[stem + 'z'].real(fallback)};
}

Triple<int> counts(const Section& section, int most, std::int64_t most_in_all) {
  Triple<int> n{};
  for (int d = 0; d < 3; ++d) n[d] = section[concat('n', indices[d])].integer(1, most);
  if (flow::BlockShape{n}.size() > most_in_all)
    section["ni"].refuse("ni x nj x nk must be at most ", most_in_all);
  return n;
}

/// An interval that is not positive turns its output off.
int interval(const Key& key, int fallback = 0) {
  return std::max(0, key.integer(-any, any, fallback));
}

Region primitive(const Section& s) {
  return {s["r"].positive(), {s["u"].real(0), s["v"].real(0), s["w"].real(0)}, s["p"].positive()};
}

flow::Gas read_gas(const Ini& ini) {
  const Key species(ini, "physics", "ns");
  if (count_of(ini, "physics_specie", species, 1) > 1)
    species.refuse("must be 1, since mixtures are not supported");
  const Section s = numbered(ini, "physics_specie", 0);
  const double cp = s["cp"].positive(), cv = s["cv"].positive();
  if (cp <= cv) s["cp"].refuse("must be more than cv");
  if (s["dha"].real(0) != 0)
    heddle::logging::warn(s["dha"].where(),
                          " has no effect on a single species, and is left out of the energy");
  constexpr double prandtl_of_air = 0.72;
  const double viscosity = s["mu"].not_negative(0);
  return {cp / cv, cp - cv, viscosity, s["kd"].not_negative(viscosity * cp / prandtl_of_air)};
}

int read_order(const Section& weno) {
  const Key half = weno["S"], name = weno["scheme"];
  const auto by_half = [&] { return 2 * half.integer(1, flow::reach(flow::max_order), 3) - 1; };
  if (!name.given() || (half.from_command() && !name.from_command())) return by_half();
  const int order = 1 + name.choice({"weno-u-1", "weno-c-2", "weno-u-3", "weno-c-4", "weno-u-5",
                                     "weno-c-6", "weno-u-7", "weno-c-8", "weno-u-9"});
  if (half.given() && half.from_command() == name.from_command() &&
      (order + 1) / 2 != (by_half() + 1) / 2)
    half.refuse("must be ", (order + 1) / 2, " for the scheme ", name.text(), ", or be left out");
  return order;
}

flow::Scheme read_scheme(const Ini& ini) {
  const Section weno{ini, "weno"};
  flow::Scheme scheme{read_gas(ini), read_order(weno)};
  const int steps = weno["ror_number"].integer(0, 100, 0), half = (scheme.order + 1) / 2;
  for (int n = 2; n <= steps; ++n)
    scheme.reduced_orders.push_back(2 * weno[concat("ror_scheme_", n)].integer(1, half) - 1);
  if (steps > 1) {
    scheme.watch.threshold = weno["ror_threshold"].not_negative(0.9);
    for (int n = weno["ror_vars_number"].integer(1, 100); n > 0; --n)
      scheme.watch.fields |= 1U << (weno[concat("ror_ivar_", n)].integer(1, flow::variables) - 1);
  }
  scheme.solid_reach = weno["ib_reduction_extent"].integer(0, flow::max_ghosts, 0);
  if (scheme.solid_reach > 0)
    scheme.solid_order =
        2 * weno["ib_reduced_order"].integer(1, flow::reach(flow::max_order), 2) - 1;
  return scheme;
}

/// Pruning keeps the blocks of one level up to some indices, which count from 0. They become the
/// roots.
void read_grid(const Ini& ini, Case& c) {
  const Section grid{ini, "grid"}, amr{ini, "amr"};
  const int pruned = std::max(0, amr["l_prune"].integer(-any, flow::max_level, 0));
  flow::Domain& domain = c.domain;
  domain.block.cells = counts(grid, flow::max_side, flow::max_block_cells);
  domain.lower = point(grid, "emin_"), domain.upper = point(grid, "emax_");
  for (int d = 0; d < 3; ++d) {
    domain.block.flat[d] = grid[concat("null_", axes[d])].flag(false);
    const double length = domain.upper[d] - domain.lower[d];
    if (!(length > 0 && std::isfinite(length)))
      grid[concat("emax_", axes[d])].refuse("must be more than emin_", axes[d]);
    if (pruned == 0) continue;
    domain.roots[d] = 1 + amr[concat(indices[d], "_prune")].integer(0, (1 << pruned) - 1);
    if (domain.roots[d] < 1 << pruned)
      domain.upper[d] = domain.lower[d] + std::ldexp(length * domain.roots[d], -pruned);
  }
  if (domain.block.flat == Triple<bool>{true, true, true})
    grid["null_x"].refuse("one axis must be left to flow along");
  const int reach = flow::reach(c.scheme.order);
  c.ghosts = grid["ngc"].integer(reach, flow::max_ghosts, reach);
  c.adaptation.first_level =
      std::max(0, amr["iu_ref_levels"].integer(-1, flow::max_level, 0) - pruned);
  c.adaptation.max_level = std::max(0, amr["max_level"].integer(0, flow::max_level, 0) - pruned);
}

void read_boundaries(const Ini& ini, Case& c) {
  for (int side = 0; side < 6; ++side) {
    const int d = side / 2;
    const Section s{ini, concat("bc_", axes[d], side % 2 ? "_max" : "_min")};
    if (c.domain.block.flat[d] && !s["type"].given()) continue;
    const int type = s["type"].choice({"extrapolation", "inflow", "wall-inviscid", "periodic"});
    const bool periodic = type == 3;
    if (side % 2 && periodic != c.domain.periodic[d])
      s["type"].refuse("both sides of ", axes[d], " must be periodic, or neither");
    c.domain.periodic[d] = periodic;
    flow::Boundary& boundary = c.boundaries[side];
    if (!periodic) boundary.kind = flow::Boundary::Kind(type);
    if (boundary.kind != flow::Boundary::Kind::inflow) continue;
    const Region state = primitive(s);
    if (s["s"].real(1) != 1) s["s"].refuse("must be 1, the only species");
    boundary.state = flow::conserved(c.scheme.gas, state.density, state.velocity, state.pressure);
  }
}

Start read_start(const Ini& ini, const Case& c) {
  using Kind = Start::Kind;
  const Section all{ini, "initial_conditions"};
  Start start{
      Kind(all["type"].choice({"riemann-problem", "uniform", "isentropic-vortex", "taylor-green"})),
      {},
      all["amr_iterations"].integer(0, any, c.adaptation.max_level)};
  const int count = count_of(ini, "initial_conditions_region", all["regions_number"], 1);
  for (int n = 0; n < (start.kind == Kind::riemann_problem ? count : 1); ++n) {
    const Section s = numbered(ini, "initial_conditions_region", n);
    Region& region = start.regions.emplace_back(primitive(s));
    if (start.kind == Kind::uniform) region.s = s["s"].real(0);
    if (start.kind == Kind::taylor_green) region.s = s["s"].positive(1);
    if (start.kind == Kind::isentropic_vortex)
      region.s = s["s"].positive(), region.box.lower = {s["emin_x"].real(), s["emin_y"].real(), 0};
    if (start.kind != Kind::riemann_problem) continue;
    if (s["s"].real(1) != 1) s["s"].refuse("must be 1, the only species");
    for (int d = 0; d < 3; ++d) {
      region.box.lower[d] = s[concat("emin_", axes[d])].real(c.domain.lower[d]);
      region.box.upper[d] = s[concat("emax_", axes[d])].real(c.domain.upper[d]);
    }
    region.amplitude = s["r_amplitude"].real(0), region.wavenumber = s["r_wavenumber"].real(0);
    if (std::abs(region.amplitude) >= region.density)
      s["r_amplitude"].refuse("must be less than r");
  }
  return start;
}

flow::Solid read_solid(const Section& s, const flow::Domain& domain) {
  using Shape = flow::Solid::Shape;
  const int shape =
      s["definition"].choice({"analytical_sphere", "analytical_circle", "analytical_rectangle"});
  const std::string stem = std::array{"sphere_", "circle_", "rectangle_"}.at(shape);
  flow::Solid solid{.shape = Shape(shape),
                    .velocity = point(s, "velocity_", 0),
                    .slip = s["bc_type"].integer(1, 2) == 2};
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
    if (domain.periodic[d]) solid.period[d] = domain.upper[d] - domain.lower[d];
  }
  return solid;
}

Marker read_marker(const Section& s, int solids) {
  Marker marker{{}, {}, 0, s["delta_fine"].positive(), s["delta_coarse"].positive(), {}};
  if (const int axis = s["delta_type"].choice({"x", "y", "z", "max"}, 3); axis < 3)
    marker.axis = axis;
  if (s["mode"].integer(1, 2) == 1) {
    if (solids == 0) s["mode"].refuse("a geometric marker needs a solid, and [solids] number is 0");
    marker.solid = s["solid"].integer(1, solids, 1) - 1;
  } else {
    const bool auxiliary = s["field"].integer(1, 2) == 2;
    const int variable =
        s["var"].integer(1, auxiliary ? flow::auxiliary_variables : flow::variables) - 1;
    marker.quantity = flow::Quantity(auxiliary ? flow::variables + variable : variable);
    marker.tolerance = s["tol"].not_negative();
  }
  return marker;
}

void read_adaptation(const Ini& ini, Case& c) {
  const Section amr{ini, "amr"};
  Adaptation& a = c.adaptation;
  a.interval = interval(amr["frequency"], 5), a.rounds = amr["iters"].integer(0, any, 1);
  for (int n = 0, count = count_of(ini, "amr_marker", amr["markers_number"]); n < count; ++n)
    a.markers.push_back(
        read_marker(numbered(ini, "amr_marker", n), static_cast<int>(c.solids.size())));
  if (!a.markers.empty() && !amr["max_level"].given())
    amr["max_level"].refuse("the markers need a level to refine to");
  if (!a.markers.empty() && std::max(a.first_level, a.max_level) == 0) {
    heddle::logging::warn(amr["max_level"].where(), " leaves the markers no level to refine to");
    a.markers.clear();
  }

  const bool adapts = !a.markers.empty();
  for (int d = 0; d < 3; ++d) {
    const Key key(ini, "grid", concat('n', indices[d]));
    const int cells = c.domain.block.cells[d],
              least = (adapts ? 2 : 1) * c.domain.block.ghosts(d, flow::reach(c.scheme.order));
    if (adapts && cells % 2) key.refuse("must be even on a grid that adapts");
    if (cells < least)
      key.refuse("must be at least ", least, " at order ", c.scheme.order,
                 adapts ? " on a grid that adapts" : "", ", unless null_", axes[d], " is set");
  }
}

Slice read_slice(const Section& s, const flow::Domain& domain) {
  s["itype"].choice({"trilinear"}, 0);
  const Slice slice{counts(s, flow::max_side, most_slice_points),
                    {point(s, "emin_"), point(s, "emax_")},
                    interval(s["n_save"])};
  for (int d = 0; d < 3; ++d) {
    for (const char* end : {"emin_", "emax_"}) {
      const Key key = s[concat(end, axes[d])];
      if (key.real() < domain.lower[d] || key.real() > domain.upper[d])
        key.refuse("must be in the domain, from ", domain.lower[d], " to ", domain.upper[d]);
    }
  }
  return slice;
}

Output read_output(const Ini& ini, const Case& c) {
  const Section io{ini, "IO"};
  const std::string name =
      io["output_basename"].text(std::filesystem::path(ini.name()).stem().string());
  Output output{name,
                io["restart_basename"].text(name + "-restart"),
                interval(io["it_save"]),
                !io["it_save"].given(),
                interval(io["restart_save"]),
                interval(io["residuals_save"]),
                io["restart"].flag(false),
                io["save_memory_status"].flag(false),
                Key(ini, "weno", "enable_ror_stats").flag(false),
                {}};
  if ((output.memory || output.orders) && output.history_interval == 0)
    heddle::logging::warn(io["residuals_save"].where(),
                          " is off, and so are the histories of memory and of orders");
  output.last_snapshot |= output.snapshot_interval > 0;
  const std::string leaf = std::filesystem::path(name).filename();
  const auto is_unfit = [](unsigned char letter) { return letter == ':' || letter < ' '; };
  if (output.last_snapshot &&
      (std::ranges::any_of(leaf, is_unfit) || boost::locale::conv::utf_to_utf<char>(leaf) != leaf))
    io["output_basename"].refuse(
        "XDMF needs a name in UTF-8, without a colon or a control character");
  for (int n = 0, count = count_of(ini, "slice", Key(ini, "slices", "slices_number")); n < count;
       ++n)
    output.slices.push_back(read_slice(numbered(ini, "slice", n), c.domain));
  return output;
}

}  // namespace

Case parse_case(const std::string& name, const std::string& text,
                const std::vector<std::string>& changes) {
  const Ini ini(name, text, changes);
  if (const auto old = ini.sections().find("schemes"); old != ini.sections().end())
    Key(ini, old->first, old->second.begin()->first)
        .refuse("that older section is not supported; use [weno] and [runge_kutta]");
  warn_of_unknown_keys(ini);

  Case c{};
  c.name = name;
  c.scheme = read_scheme(ini);
  c.method = flow::RungeKutta(
      Key(ini, "runge_kutta", "scheme")
          .choice({"runge-kutta-1", "runge-kutta-2", "runge-kutta-3", "runge-kutta-ssp-22",
                   "runge-kutta-ssp-33", "runge-kutta-ssp-54"},
                  2));
  read_grid(ini, c);
  const Section time{ini, "time"}, solids{ini, "solids"};
  c.cfl = time["CFL"].positive(0.5);
  c.max_steps = time["it_max"].integer(-any, any, 0);
  c.end_time =
      c.max_steps > 0 ? std::numeric_limits<double>::infinity() : time["time_max"].not_negative();
  read_boundaries(ini, c);
  c.start = read_start(ini, c);
  for (int n = 0, count = count_of(ini, "solid", solids["number"]); n < count; ++n)
    c.solids.push_back(read_solid(numbered(ini, "solid", n), c.domain));
  if (!c.solids.empty()) c.sweeps = solids["n_eikonal"].integer(1, 1000, 2);
  read_adaptation(ini, c);
  c.output = read_output(ini, c);
  return c;
}

Case read_case(const std::string& path, const std::vector<std::string>& changes) {
  std::ifstream file(path, std::ios::binary);
  std::string text;
  for (std::array<char, 1 << 16> part{}; text.size() <= max_case_bytes && file;)
    text.append(part.data(), file.read(part.data(), part.size()).gcount());
  if (text.size() > max_case_bytes)
    fail(path, " is longer than the ", max_case_bytes >> 20, " MiB that a case file may have");
  if (!file.eof()) fail(path, " cannot be read: ", std::generic_category().message(errno));
  return parse_case(path, text, changes);
}

}  // namespace solver
