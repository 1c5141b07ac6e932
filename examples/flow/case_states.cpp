// The gas at the start of a case, and at its sides.
#include "flow/sections.hpp"

namespace solver {
namespace {

GasFormula gas_formula(const Section& s, const std::string& variables) {
  const GasFormula state{{s["r"], variables},
                         {s["u"], variables, 0},
                         {s["v"], variables, 0},
                         {s["w"], variables, 0},
                         {s["p"], variables}};
  if (!state.density.varies() && state.density({}) <= 0) s["r"].refuse("must be positive");
  if (!state.pressure.varies() && state.pressure({}) <= 0) s["p"].refuse("must be positive");
  return state;
}

Section side_section(const Ini& ini, int side) {
  return {ini, concat("bc_", flow::detail::side_names[side])};
}

void read_side(const Section& s, int side, Case& c) {
  using Kind = flow::Boundary::Kind;
  flow::Boundary& boundary = c.boundaries[side];
  if (boundary.kind == Kind::outlet) boundary.pressure = s["p"].positive();
  if (boundary.kind == Kind::no_slip) {
    boundary.velocity = {s["u"].real(0), s["v"].real(0), s["w"].real(0)};
    if (boundary.velocity[side / 2] != 0)
      s[concat("uvw"[side / 2])].refuse("a wall may only slide along itself");
    if (s["T"].given()) boundary.temperature = s["T"].positive();
  }
  if (!boundary.has_state()) return;
  if (s["s"].real(1) != 1) s["s"].refuse("must be 1, the only species");
  const GasFormula formula = gas_formula(s, "xyzt");
  if (formula.varies() && boundary.kind != Kind::inflow)
    s["type"].refuse("only an inflow may vary");
  if (formula.varies() && flow::detail::is_bounded(c.domain, side)) c.inflows.at(side) = formula;
  Point middle;
  for (int d = 0; d < 3; ++d)
    middle[d] = std::lerp(c.domain.lower[d], c.domain.upper[d], d == side / 2 ? side % 2 : 0.5);
  const Primitive state = formula(middle);
  boundary.state = flow::conserved(c.scheme.gas, state.density, state.velocity, state.pressure);
}

}  // namespace

bool GasFormula::varies() const {
  return density.varies() || u.varies() || v.varies() || w.varies() || pressure.varies();
}

Primitive GasFormula::operator()(const Point& x, double time) const {
  return {density(x, time), {u(x, time), v(x, time), w(x, time)}, pressure(x, time)};
}

void read_boundaries(const Ini& ini, Case& c) {
  for (int side = 0; side < 6; ++side) {
    const int d = side / 2;
    const Section s = side_section(ini, side);
    if (c.domain.block.flat[d] && !s["type"].given()) continue;
    const int type = s["type"].choice(
        {"extrapolation", "inflow", "wall-inviscid", "outlet", "far-field", "wall", "periodic"});
    const bool periodic = type == 6;
    if (side % 2 && periodic != c.domain.periodic[d])
      s["type"].refuse("both sides of ", axes[d], " must be periodic, or neither");
    c.domain.periodic[d] = periodic;
    if (!periodic) c.boundaries[side].kind = flow::Boundary::Kind(type);
    read_side(s, side, c);
  }
  if (const auto side = flow::detail::ill_posed_inflow(c.boundaries, c.scheme.gas, c.domain)) {
    side_section(ini, *side ^ 1)["type"].refuse(
        "the subsonic inflow that faces it needs a side that holds the pressure; make it outlet, "
        "with p, or far-field, with r, u, v, w and p");
  }
}

Start read_start(const Ini& ini, const Case& c) {
  using Kind = Start::Kind;
  const Section all{ini, "initial_conditions"};
  Start start{
      Kind(all["type"].choice({"riemann-problem", "uniform", "isentropic-vortex", "taylor-green"})),
      {}};
  const int count = count_of(ini, "initial_conditions_region", all["regions_number"], 1);
  for (int n = 0; n < (start.kind == Kind::riemann_problem ? count : 1); ++n) {
    const Section s = numbered(ini, "initial_conditions_region", n);
    Region& region = start.regions.emplace_back(Region{gas_formula(s, "xyz")});
    if (region.state.varies() && start.kind > Kind::uniform)
      all["type"].refuse("formulas need uniform or riemann-problem");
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
    if (!region.state.density.varies() && std::abs(region.amplitude) >= region.state.density({}))
      s["r_amplitude"].refuse("must be less than r");
  }
  return start;
}

}  // namespace solver
