// From a case to a simulation.
#pragma once

#include <heddle/backends/mpi.hpp>
#include <heddle/backends/p4est/forest.hpp>
#include <heddle/flow/simulation.hpp>

#include "flow/start.hpp"

namespace solver {

using Ranks = heddle::mpi::Communicator;
using Space = Kokkos::DefaultExecutionSpace;
using Solver = flow::Simulation<Space, double, heddle::p4est::Forest>;

struct Machine {
  Ranks ranks;
  Ranks node;          ///< the ranks that share this one's memory
  bool timed = false;  ///< waits for the device after each phase, so that `seconds` is right
};

/// Collective. Throws, before anything is allocated, if this many blocks do not fit.
void check_memory(const Case& c, const Machine& machine, const flow::BlockShape& shape,
                  double blocks);

flow::Surface read_surface(const Solid& solid);

template <heddle::ExecutionSpace S>
flow::Body<S> body_of(const Solid& solid) {
  flow::Body<S> body{.solid = solid.solid, .name = solid.where};
  if (solid.distance) body.distance = flow::OnHost{*solid.distance};
  if (solid.file.empty()) return body;
  const flow::Surface surface = read_surface(solid);
  body.distance = surface;
  for (int d = 0; d < 3; ++d) {
    if (!solid.has_centre[d]) body.solid.centre[d] = (surface.lower()[d] + surface.upper()[d]) / 2;
  }
  return body;
}

/// Collective.
template <heddle::ExecutionSpace S>
flow::Setup<S, double> setup_of(const Case& c, const Machine& machine) {
  flow::Setup<S, double> setup{
      .domain = c.domain,
      .level = c.first_level,
      .scheme = c.scheme,
      .method = c.method,
      .cfl = c.cfl,
      .initial = flow::OnHost{[c](const Point& x) { return initial_state(c, x); }},
      .boundaries = c.boundaries,
      .wall = c.wall,
      .sweeps = c.sweeps,
      .adaptation = c.adaptation,
      .check_size = std::bind_front(check_memory, c, machine),
      .timed = machine.timed};
  for (int side = 0; side < 6; ++side) {
    if (const std::optional<GasFormula>& inflow = c.inflows.at(side)) {
      setup.sides.at(side) =
          flow::OnHost{[gas = c.scheme.gas, formula = *inflow](const Point& x, double time) {
            const Primitive state = formula(x, time);
            return flow::conserved(gas, state.density, state.velocity, state.pressure);
          }};
    }
  }
  if (c.force.acceleration != Point{} || c.force.force != Point{}) setup.source = c.force;
  heddle::comm::together(machine.ranks, [&] {
    for (const Solid& solid : c.solids) setup.bodies.push_back(body_of<S>(solid));
  });
  return setup;
}

extern template flow::Setup<Space, double> setup_of<Space>(const Case&, const Machine&);

}  // namespace solver

extern template class heddle::flow::Simulation<solver::Space, double, heddle::p4est::Forest>;
