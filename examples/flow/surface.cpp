#include <heddle/backends/assimp/surface.hpp>

#include "flow/case.hpp"

namespace solver {

flow::Surface read_surface(const Solid& solid) try {
  return heddle::assimp::read_surface(solid.file, solid.scale, solid.shift);
} catch (const heddle::Error& error) {
  heddle::detail::fail(solid.where, " file: ", error.what());
}

}  // namespace solver
