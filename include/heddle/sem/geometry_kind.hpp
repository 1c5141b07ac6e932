#pragma once

#include <concepts>
#include <string_view>

namespace heddle::sem {

/// How the operators get their geometric factors, from the cheapest to the most general.
enum class GeometryKind {
  affine,     ///< constants for each element; exact for parallelepipeds
  trilinear,  ///< recomputed from the corners; exact for straight-sided elements
  stored      ///< read from an array for each point; exact for any mesh
};

constexpr std::string_view to_string(GeometryKind kind) {
  constexpr std::string_view names[] = {"affine", "trilinear", "stored"};
  return names[static_cast<int>(kind)];
}

/// A geometry policy: Heddle takes the first of these kinds that is exact for the mesh, and
/// compiles kernels for no others.
template <GeometryKind... Kinds>
struct GeometryKinds {
  static constexpr bool allows(GeometryKind kind) { return ((kind == Kinds) || ...); }
};

using Affine = GeometryKinds<GeometryKind::affine>;
using Trilinear = GeometryKinds<GeometryKind::trilinear>;
using Stored = GeometryKinds<GeometryKind::stored>;
using Cheapest = GeometryKinds<GeometryKind::affine, GeometryKind::trilinear, GeometryKind::stored>;

template <class P>
concept GeometryPolicy = requires(GeometryKind kind) {
  { P::allows(kind) } -> std::same_as<bool>;
};

}  // namespace heddle::sem
