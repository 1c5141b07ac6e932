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
};

/// The first three keep one field of rates. The others keep one for each stage, and are named for
/// their stages and their order.
enum class RungeKutta { order1, order2, order3, ssp22, ssp33, ssp54 };

/// What lies beyond a side of the domain.
struct Boundary {
  enum class Kind {
    extrapolation,  ///< ghosts copy the last cell
    inflow,         ///< ghosts hold `state`
    wall            ///< inviscid: ghosts mirror the cells, with the normal momentum reversed
  };

  Kind kind = Kind::extrapolation;
  State<double> state = {};
};

/// The low and the high side of x, then those of y and z. A periodic axis has no use for its own.
using Boundaries = Values<Boundary, 6>;

namespace detail {

inline Gas checked(const Gas& gas) {
  if (!(gas.gamma > 1 && gas.constant > 0 && gas.viscosity >= 0 && gas.conductivity >= 0 &&
        std::isfinite(gas.gamma + gas.constant + gas.viscosity + gas.conductivity))) {
    fail("a gas needs gamma > 1, constant > 0, viscosity >= 0 and conductivity >= 0, but has ",
         gas.gamma, ", ", gas.constant, ", ", gas.viscosity, " and ", gas.conductivity);
  }
  return gas;
}

/// A scheme as plain data. A face only ever moves to a lower order, so kernels go through the
/// orders from the top, and each takes the faces that are waiting for it.
struct Rules {
  Gas gas;
  Watch watch;
  int order, solid_reach, solid_order;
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
  Rules rules{checked(scheme.gas),
              scheme.watch,
              scheme.order,
              scheme.solid_reach,
              std::min(scheme.solid_order, scheme.order),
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
