#pragma once

// Synthetic mesh files, whose right reading is known from formulas.

#include <array>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "measures.hpp"

namespace mesh_test {

/// A lattice of elements, mapped from the unit cube. Each is turned in one of the 24 ways.
struct Block {
  std::array<int, 3> size{1, 1, 1};
  std::array<bool, 3> periodic{};
  std::function<Point(Point)> map = [](Point u) { return u; };
  unsigned seed = 0;  ///< 0 turns no element
  /// A plane block has one periodic layer, in which elements turn only about z. Its files hold its
  /// bottom.
  int dimension = 3;

  int elements() const { return size[0] * size[1] * size[2]; }
  /// Where reference point q of an element lies in the lattice, in elements.
  Point lattice(int element, Point q) const;
  Point position(int element, Point q) const;
  /// A number from 0 for a point of the lattice with `steps` intervals in an element.
  std::int64_t node(int element, Point q, int steps, bool joined = false) const;
  /// The side of the block (0 to 5) on which a face lies, or -1.
  int side(int element, int face) const;
  /// The element and face that lie across the block from one on its side.
  std::array<int, 2> opposite(int element, int face) const;
};

/// The map to a sector about the z axis: radius, angle and height grow with u.x, u.y and u.z.
std::function<Point(Point)> sector(double angle, double inner = 1, double rise = 0);
/// A rotation about a slanted axis, then a shift.
Point askew(Point p);

/// A curve record in Nek's numbering, from 1.
struct Curve {
  int element, side;
  char kind;
  std::array<double, 5> parameters;
};

struct Re2Options {
  int version = 2;
  bool swapped = false;
  int sections = 1;
  std::vector<Curve> curves{};
  double noise = 0;  ///< the most by which each copy of a coordinate is off
};

struct ReaOptions {
  int sections = 1;
  int fluid_elements = 0;  ///< that the first section covers; 0 for all
  std::vector<Curve> curves{};
  const char* real = "%14.6E";
};

struct GmshOptions {
  int version = 4;
  bool binary = false;
  bool swapped = false;
  int nodes = 8;
  bool quadrilaterals = true;
  bool parametric = false;
  bool list_copied_nodes = true;
  std::vector<heddle::mesh::RigidMap> affine{};  ///< for each periodic axis, or none
  bool revised = false;                          ///< version 4.2 in the place of 4.1
  bool clockwise = false;                        ///< whether a plane's quadrilaterals are
  bool closed = false;                           ///< periodic sides share their nodes
};

/// The sides have the code EXO and the ids 1 to 6; in later sections, the code t.
std::string re2_file(const Block& block, const Re2Options& options = {});
/// The same, in Nek5000's columns.
std::string rea_file(const Block& block, const ReaOptions& options = {});
/// Side 0 is a wall and the others have the labels 2 to 6. Element e has the id 1000 - 3 e.
std::string nmsh_file(const Block& block, const std::vector<Curve>& curves = {},
                      bool swapped = false);
/// The sides are the groups 1 to 6, of which 1 is named. Element e has the tag 1000 - 3 e.
std::string gmsh_file(const Block& block, const GmshOptions& options = {});

/// With every `from` replaced.
std::string replaced_all(std::string text, const std::string& from, const std::string& to);

/// A file that exists as long as this object.
struct TemporaryFile {
  std::filesystem::path path;

  TemporaryFile(const std::string& content, const std::string& extension);
  TemporaryFile(const TemporaryFile&) = delete;
  ~TemporaryFile();
};

Mesh load_file(const std::filesystem::path& path);
Mesh load(const std::string& content, const std::string& extension = ".mesh");

/// Whether points have one id exactly if they are one point of the lattice, and ids leave no gaps.
bool numbered_like(const Mesh& mesh, const Block& block, int lx, Periodic periodic);
/// The largest distance between the mesh's points and the block's.
double distance(const Mesh& mesh, const Block& block, int lx);

}  // namespace mesh_test
