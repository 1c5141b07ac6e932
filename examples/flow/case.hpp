// What a case file asks for.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <heddle/flow/gas.hpp>
#include <heddle/flow/octree.hpp>
#include <heddle/flow/scheme.hpp>
#include <heddle/flow/solid.hpp>

namespace solver {

namespace flow = heddle::flow;
using flow::Triple;

struct Box {
  Triple<double> lower, upper;
};

struct Region {
  double density;
  Triple<double> velocity;
  double pressure;
  double s = 0;  ///< the noise of a uniform flow, or the length of a vortex
  Box box = {};
  double amplitude = 0, wavenumber = 0;  ///< of a sine along x in the density
};

struct Start {
  enum class Kind { riemann_problem, uniform, isentropic_vortex, taylor_green };

  Kind kind;
  std::vector<Region> regions;
  int adaptations;
};

struct Marker {
  std::optional<int> solid;  ///< whose surface triggers it; or else a gradient does
  flow::Quantity quantity;
  double tolerance;
  double fine, coarse;      ///< the spacings that it wants, if it is triggered and if not
  std::optional<int> axis;  ///< of the spacing; or else the largest counts
};

/// Its levels count from the domain's roots.
struct Adaptation {
  int first_level, max_level;
  int interval, rounds;
  std::vector<Marker> markers;
};

struct Slice {
  Triple<int> points;
  Box box;
  int interval;
};

/// An interval of 0 turns its output off.
struct Output {
  std::string name, restart_name;
  int snapshot_interval;
  bool last_snapshot;
  int restart_interval, history_interval;
  bool resume, memory, orders;
  std::vector<Slice> slices;
};

struct Case {
  std::string name;
  flow::Domain domain;
  int ghosts;  ///< that the file names, which a geometric marker looks through
  flow::Scheme scheme;
  flow::RungeKutta method;
  double cfl, end_time;
  int max_steps;  ///< if it is positive, it replaces the end time
  Start start;
  flow::Boundaries boundaries;
  std::vector<flow::Solid> solids;
  int sweeps;
  Adaptation adaptation;
  Output output;
};

/// Warns of keys that mean nothing. A change is "section.key=value".
Case parse_case(const std::string& name, const std::string& text,
                const std::vector<std::string>& changes = {});

Case read_case(const std::string& path, const std::vector<std::string>& changes = {});

}  // namespace solver
