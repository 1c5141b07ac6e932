// The choices that make up a discretisation.
#pragma once

#include <cmath>
#include <vector>

#include <heddle/flow/block.hpp>
#include <heddle/flow/fluxes.hpp>

namespace heddle::flow {

struct Scheme {
  Gas gas = {};
  int order = 5;  ///< odd for upwind WENO, and even for its centred form

  /// A face that `watch` finds suspect is done again at the first of these that is below its order.
  std::vector<int> reduced_orders = {};
  Watch watch = {};

  /// A face with a solid cell among the `solid_reach` on either side starts at `solid_order`.
  int solid_reach = 0;
  int solid_order = 3;

  Weights weights = Weights::jiang_shu;

  /// With 4 or 6, smooth faces take a central flux of that order, and only the rest WENO, whose
  /// order must then be at least 5. A face is rough where the density's or the pressure's second
  /// difference is over `shock_threshold` times four times its value, or where the gas is squeezed.
  int central = 0;
  double shock_threshold = 0.005;

  /// Whether the residual reads the ghosts on a block's edges.
  bool reads_edges() const { return gas.diffuses() || central > 0; }
};

/// The first three keep one field of rates. The others keep one for each stage, and are named for
/// their stages and their order.
enum class RungeKutta { order1, order2, order3, ssp22, ssp33, ssp54 };

namespace detail {

inline Gas checked(const Gas& gas) {
  if (!(gas.gamma > 1 && gas.constant > 0 && gas.viscosity >= 0 && gas.conductivity >= 0 &&
        std::isfinite(gas.gamma + gas.constant + gas.viscosity + gas.conductivity))) {
    fail("a gas needs gamma > 1, constant > 0, viscosity >= 0 and conductivity >= 0, but has ",
         gas.gamma, ", ", gas.constant, ", ", gas.viscosity, " and ", gas.conductivity);
  }
  const double reference = gas.reference_temperature, sutherland = gas.sutherland_temperature;
  if (!(sutherland >= 0 && (sutherland > 0 ? reference > 0 : reference >= 0) &&
        std::isfinite(reference + sutherland))) {
    fail(
        "Sutherland's law needs reference_temperature > 0 and sutherland_temperature >= 0, but "
        "they are ",
        reference, " and ", sutherland);
  }
  return gas;
}

/// A scheme as plain data. A face only ever moves to a lower order, so kernels go through the
/// orders from the top, and each takes the faces that are waiting for it.
struct Rules {
  Gas gas;
  Watch watch;
  int order, solid_reach, solid_order;
  Weights weights;
  int central;
  double shock_threshold;
  bool reads_edges;

  int next[max_order + 1];  ///< where a suspect face goes from each order

  HEDDLE_INLINE Watch watch_at(int current) const {
    return next[current] < current ? watch : Watch{};
  }
};

inline Rules rules_of(const Scheme& scheme, int highest) {
  const auto check = [](const char* name, int value, int least, int most) {
    if (value < least || value > most)
      fail(name, " must be from ", least, " to ", most, ", but is ", value);
  };
  check("order", scheme.order, 1, highest);
  check("solid_reach", scheme.solid_reach, 0, max_ghosts);
  check("solid_order", scheme.solid_order, 1, max_order);
  for (const int order : scheme.reduced_orders) check("a reduced order", order, 1, scheme.order);
  if (scheme.watch.fields >> variables || !(scheme.watch.threshold >= 0))
    fail("watch needs fields below 32 and a threshold of at least 0, but has ", scheme.watch.fields,
         " and ", scheme.watch.threshold);
  if (scheme.central != 0 && ((scheme.central != 4 && scheme.central != 6) || scheme.order < 5))
    fail("central must be 0, or 4 or 6 with an order of at least 5, but is ", scheme.central,
         " with order ", scheme.order);
  if (!(scheme.shock_threshold >= 0))
    fail("shock_threshold must be at least 0, but is ", scheme.shock_threshold);
  Rules rules{checked(scheme.gas),
              scheme.watch,
              scheme.order,
              scheme.solid_reach,
              std::min(scheme.solid_order, scheme.order),
              scheme.weights,
              scheme.central,
              scheme.shock_threshold,
              scheme.reads_edges(),
              {}};
  for (int order = 1; order <= max_order; ++order) {
    const auto lower =
        std::ranges::find_if(scheme.reduced_orders, [=](int other) { return other < order; });
    rules.next[order] =
        lower == scheme.reduced_orders.end() || !scheme.watch.fields ? order : *lower;
  }
  return rules;
}

/// Bit n is set if a face can come to order n.
inline unsigned orders_in_use(const Rules& rules, bool near_solid) {
  unsigned used = 1U << rules.order;
  if (near_solid && rules.solid_reach > 0) used |= 1U << rules.solid_order;
  for (int order = rules.order; order > 0; --order)
    used |= (used >> order & 1) << rules.next[order];
  return used;
}

}  // namespace detail
}  // namespace heddle::flow
