// The gas and the fluxes of a case.
#include <heddle/core/log.hpp>

#include "flow/sections.hpp"

namespace solver {
namespace {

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
  const Key given = s["kd"], prandtl = s["Pr"];
  if (given.given() && prandtl.given() && given.from_command() == prandtl.from_command())
    prandtl.refuse("kd is given too; leave one of them out");
  const bool by_prandtl = !given.given() || prandtl.from_command();
  flow::Gas gas{
      cp / cv, cp - cv, viscosity,
      by_prandtl ? viscosity * cp / prandtl.positive(prandtl_of_air) : given.not_negative()};
  if (s["T_sutherland"].given() || s["T_ref"].given()) {
    gas.reference_temperature = s["T_ref"].positive();
    gas.sutherland_temperature = s["T_sutherland"].not_negative();
  }
  return gas;
}

void read_order(const Section& weno, flow::Scheme& scheme) {
  const Key half = weno["S"], name = weno["scheme"];
  const auto by_half = [&](int least) {
    return 2 * half.integer(least, flow::reach(flow::max_order), 3) - 1;
  };
  if (!name.given() || (half.from_command() && !name.from_command())) {
    scheme.order = by_half(1);
    return;
  }
  const int choice = name.choice({"weno-u-1", "weno-c-2", "weno-u-3", "weno-c-4", "weno-u-5",
                                  "weno-c-6", "weno-u-7", "weno-c-8", "weno-u-9", "weno-z-3",
                                  "weno-z-5", "weno-z-7", "weno-z-9", "hybrid-4", "hybrid-6"});
  const bool both = half.given() && half.from_command() == name.from_command();
  if (choice >= 9) scheme.weights = flow::Weights::z;
  if (choice >= 13) {
    scheme.central = 2 * choice - 22;
    scheme.order = both ? by_half(3) : 5;
    return;
  }
  scheme.order = choice < 9 ? choice + 1 : 2 * choice - 15;
  if (both && (scheme.order + 1) / 2 != (by_half(1) + 1) / 2)
    half.refuse("must be ", (scheme.order + 1) / 2, " for the scheme ", name.text(),
                ", or be left out");
}

}  // namespace

flow::Scheme read_scheme(const Ini& ini) {
  const Section weno{ini, "weno"};
  flow::Scheme scheme{read_gas(ini)};
  read_order(weno, scheme);
  scheme.weights =
      flow::Weights(weno["weights"].choice({"jiang-shu", "z"}, static_cast<int>(scheme.weights)));
  scheme.shock_threshold = weno["shock_threshold"].not_negative(scheme.shock_threshold);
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

}  // namespace solver
