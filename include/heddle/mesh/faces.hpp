#pragma once

#include <cstdint>
#include <string>

#include <heddle/mesh/point.hpp>

namespace heddle::mesh {

/// A face of an element, with what the mesh's source calls it.
struct BoundaryFace {
  std::int64_t element = 0;
  int face = 0;      ///< 0 to 5 for r-, r+, s-, s+, t-, t+
  int label = 0;     ///< 0 if it has no number
  std::string name;  ///< empty if it has no name
  int section = 0;   ///< which boundary section of a .re2 or .rea holds the label, from 0

  friend bool operator==(const BoundaryFace&, const BoundaryFace&) = default;
};

/// Two faces that periodicity joins.
struct PeriodicPair {
  std::int64_t element = 0;
  int face = 0;
  std::int64_t partner = 0;
  int partner_face = 0;
  int map = 0;  ///< the entry of Mesh::periodic_maps() that takes the face to its partner

  friend bool operator==(const PeriodicPair&, const PeriodicPair&) = default;
};

/// A point that a rotation joins to others. `frame` times a vector is the same at all its copies.
/// On the rotation's axis, it also projects the vector onto that.
struct PeriodicFrame {
  std::int64_t point = 0;
  Matrix frame = {};
};

}  // namespace heddle::mesh
