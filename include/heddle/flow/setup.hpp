// What a simulation is given, and what it leaves in order to go on later.
#pragma once

#include <array>
#include <string>

#include <heddle/flow/functions.hpp>
#include <heddle/flow/solid.hpp>

namespace heddle::flow {

enum class Wall {
  cut_cells,  ///< conservative, and of second order
  eikonal     ///< NASTO's, which is neither
};

/// It wants a spacing for each block. A block is refined if its own is larger, and coarsened if 2.2
/// times its own is smaller.
struct Marker {
  Quantity quantity = Quantity::density;
  double tolerance = 1;          ///< it is triggered where the quantity's `steepness` is above this
  std::optional<int> body = {};  ///< or, in place of that, near the surface of this body
  double fine = 0;               ///< the spacing if it is triggered
  double coarse = std::numeric_limits<double>::infinity();
  std::optional<int> axis = {};  ///< of the spacing; or else the largest counts
  int margin = 3;                ///< the cells around a block in which a surface triggers it
};

struct Adaptation {
  std::vector<Marker> markers = {};  ///< a block takes the finest wish
  int max_level = 0;
  int interval = 5, rounds = 1;            ///< steps between adaptations, and rounds in each
  std::optional<int> initial_rounds = {};  ///< of adapting and setting the state anew; or max_level
};

/// How a body has moved.
struct Path {
  Point declared;          ///< its centre in the setup
  Point centre, velocity;  ///< of its present motion, traced back to time 0
};

/// All that a simulation needs in order to go on bit for bit.
struct Saved {
  std::int64_t step;
  double time;
  Octree tree;
  std::vector<double> q;  ///< this rank's q(b, v, k, j, i), without ghosts
  int first_level = 0;
  std::vector<Path> paths = {};
  double volume_scale = 0;  ///< of the cells that moving bodies cut
};

inline namespace HEDDLE_BUILD {

template <ExecutionSpace Space>
struct Body {
  Solid solid = {};  ///< its period is set from the domain
  /// Replaces the solid's own shape, by one that is given where it is at time 0. The solid's centre
  /// is then only what it spins around, and what torques refer to.
  Distance<Space> distance = {};
  std::string name = {};  ///< for messages
};

template <ExecutionSpace Space, Real T>
struct Setup {
  Domain domain;
  int level = 0;  ///< of the uniform grid at the start
  Scheme scheme = {};
  RungeKutta method = RungeKutta::order3;
  double cfl = 1;  ///< times the least of `time_steps`; at most 1.5 is taken with cut cells

  StateFunction<Space, T> initial = {};
  Boundaries boundaries = {};
  /// Each replaces its side's Boundary. It gives a ghost's state, and its q is that of the ghost's
  /// mirror image.
  std::array<StateFunction<Space, T>, 6> sides = {};
  StateFunction<Space, T> source = {};  ///< gives what is added to the rates

  std::vector<Body<Space>> bodies = {};
  Wall wall = Wall::cut_cells;
  int sweeps = 2;  ///< in each stage, of the eikonal wall

  Adaptation adaptation = {};

  /// Collective. It is told a grid's blocks before they are allocated, and may refuse by throwing.
  std::function<void(const BlockShape&, double blocks)> check_size = {};
  Space space = Space();  ///< the instance that all work runs on
  bool timed = false;     ///< waits for the device after each phase, so that `seconds` is right
};

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
