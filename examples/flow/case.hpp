// What a case file asks for.
#pragma once

#include <array>
#include <filesystem>

#include <heddle/flow/setup.hpp>

#include "flow/formula.hpp"

namespace solver {

namespace flow = heddle::flow;
using flow::Point;
using flow::Triple;

struct Box {
  Point lower, upper;
};

struct Primitive {
  double density;
  Triple<double> velocity;
  double pressure;
};

/// The keys r, u, v, w and p of a section.
struct GasFormula {
  Formula density, u, v, w, pressure;

  bool varies() const;
  Primitive operator()(const Point& x, double time = 0) const;
};

struct Region {
  GasFormula state;
  double s = 0;  ///< the noise of a uniform flow, or the length of a vortex
  Box box = {};
  double amplitude = 0, wavenumber = 0;  ///< of a sine along x in the density
};

struct Start {
  enum class Kind { riemann_problem, uniform, isentropic_vortex, taylor_green };

  Kind kind;
  std::vector<Region> regions;
};

struct Solid {
  std::string where;
  flow::Solid solid;
  std::optional<Formula> distance = {};
  std::filesystem::path file = {};  ///< of a surface
  double scale = 1;
  Point shift = {};
  Triple<bool> has_centre = {true, true, true};  ///< or else that of the surface's box counts
};

/// Every so many steps, and at each multiple of a time. 0 turns either off.
struct Interval {
  int steps = 0;
  double time = 0;

  bool is_due(std::int64_t step, double now) const;
  /// The next multiple, or `end` if that is about as soon.
  double next(double now, double end) const;
};

struct Slice {
  Triple<int> points;
  Box box;
  Interval interval;
};

struct Output {
  std::string name, restart_name;
  Interval snapshots, restarts, history, loads, probes;
  bool last_snapshot, resume, memory, orders, single;
  std::vector<std::string> variables;
  std::vector<Slice> slices;
  std::vector<Point> probe_points;
};

struct Case {
  std::string name;
  flow::Domain domain;
  int first_level;  ///< as all levels, counted from the domain's roots
  int ghosts;       ///< that the file names, which a geometric marker looks through
  flow::Scheme scheme;
  flow::RungeKutta method;
  double cfl, end_time;
  int max_steps;  ///< if it is positive, it replaces the end time
  Start start;
  flow::Boundaries boundaries;
  std::array<std::optional<GasFormula>, 6> inflows;  ///< those that vary
  flow::BodyForce force;
  std::vector<Solid> solids;
  flow::Wall wall;
  int sweeps;
  flow::Adaptation adaptation;
  Output output;
};

/// Warns of keys that mean nothing. A change is "section.key=value".
Case parse_case(const std::string& name, const std::string& text,
                const std::vector<std::string>& changes = {});

Case read_case(const std::string& path, const std::vector<std::string>& changes = {});

}  // namespace solver
