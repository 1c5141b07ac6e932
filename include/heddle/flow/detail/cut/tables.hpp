// The lists over which the kernels of the cut cells gather. Places are in cells, but where a
// comment says otherwise.
#pragma once

#include <heddle/flow/detail/cut/cell.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// Some entries of another list.
struct Run {
  int first = 0, end = 0;
};

/// A cell that the kernels read.
struct Node {
  At at;  ///< with a block of -1 if another rank has it
  double volume;
  Values<int, 6> faces = {-1, -1, -1, -1, -1, -1};  ///< those that are done again
  int wall = -1;
};

/// A node or a group, with its weight in a slope.
struct Term {
  int source;
  Point weight;
};

/// The same in a mean. A member of a group lies at `offset` from the group's centroid.
struct Share {
  int source;
  double weight;
  Point offset = {0, 0, 0};
};

struct SlopeOf {
  int node;
  Run terms;
  Values<Triple<float>, 7> places;  ///< from the centroid to those of the faces and of the wall
};

struct FaceOf {
  int axis;
  double aperture;
  Values<int, 2> slopes;     ///< below and above, or -1 beyond the domain
  Values<Point, 2> offsets;  ///< from their centroids to the face's
  At ghost;                  ///< that stands for a cell beyond the domain
};

struct WallOf {
  int slope, body;
  Point area;  ///< in the user's units, over the volume of a whole cell
  Point offset;
  Point arm;  ///< from the body's centre, in the user's units
  Point translation, velocity;
  bool slip, thin;
  double temperature;
  Run fit = {};               ///< the shares that give a derivative along the normal
  Point turning = {0, 0, 0};  ///< what those give for the body's own spin
  double stiffness =
      0;  ///< about the largest eigenvalue of diffusion there, for a diffusivity of 1
};

struct GroupOf {
  Run members, terms = {};
};

/// A cell whose value is a sum of shares.
struct Blend {
  At at;
  Run shares;
};

/// In `List`s, which are vectors on the host and pointers in a kernel.
template <template <class> class List>
struct CutLists {
  List<Node> nodes;
  List<Term> terms;
  List<Share> shares;
  List<SlopeOf> slopes;
  List<FaceOf> faces;
  List<WallOf> walls;
  List<GroupOf> groups;
  List<Blend> merged;  ///< cells of gas, from groups
  List<Blend> lining;  ///< the first layer of solid cells, from nodes
};

template <class Item>
using HostList = std::vector<Item>;

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
