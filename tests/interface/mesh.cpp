#include <heddle/mesh.hpp>

#include "interface/support.hpp"

namespace interface::of_mesh {

using namespace heddle::mesh;

static_assert(Partitioner<decltype(&bisect)> && max_elements >= 100'000'000 && max_lx >= 256);

TEST_CASE("a box, and its parts") {
  CHECK_THROWS_AS(read_part(heddle::comm::SingleProcess(), "absent.re2", bisect, 0), heddle::Error);
  const Mesh mesh = distribute(heddle::comm::SingleProcess(), [] {
    return box(BoxOptions{.elements = {2, 1, 1},
                          .lower = {0, 0, 0},
                          .upper = {2, 1, 1},
                          .periodic = {true, false, false},
                          .deformation = 0,
                          .curved = false});
  });
  CHECK((mesh.elements() == 2 && mesh.element_label(1) == 2 && mesh.global_ids(2).size() == 16));
  CHECK((mesh.unique_points(2, Periodic::joined) == 8 &&
         mesh.unique_points(2, Periodic::apart) == 12));
  CHECK((mesh.interfaces().empty() && mesh.labels().size() == 8));
  CHECK(mesh.boundary()[0] ==
        BoundaryFace{.element = 0, .face = 2, .label = 3, .name = "y-", .section = 0});

  const PeriodicPair pair = mesh.periodic()[0];
  CHECK((pair.element + pair.partner == 1 && pair.face + pair.partner_face == 1));
  const RigidMap map = mesh.periodic_maps()[pair.map];
  const Point up{.x = 0, .y = 0, .z = 1};
  CHECK((map.is_translation() && map.rotate(up) == map.rotation[2] &&
         map(up) - up == map.translation));
  CHECK((norm(cross(up, map.translation)) == near(2) &&
         dot(unit(2 * up + up / 2), up) == near(up[2])));

  const Mesh part = mesh.subset(members(bisect(mesh, 2), 2)[1]);
  double middle[] = {0}, x[1], y[1], z[1];
  part.coordinates(0, middle, x, y, z);
  CHECK(x[0] == near(1.5));
}

TEST_CASE("meshes from elsewhere") {
  const Point corners[] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0},
                           {0, 0, 1}, {1, 0, 1}, {1, 1, 1}, {0, 1, 1}};
  const std::array<std::int64_t, 8> cube[] = {{0, 1, 2, 3, 4, 5, 6, 7}};
  CHECK(from_connectivity(corners, cube).boundary().size() == 6);
  const BoundaryFace wall[] = {{.element = 0, .face = 0, .label = 7, .name = "wall"}};
  CHECK(from_connectivity(corners, cube, wall).boundary()[0].label == 7);
  CHECK(heddle::mesh::read(HEDDLE_SOURCE_DIR "/tests/fuzz/cubes2.msh").elements() == 2);
  const Mesh slab = heddle::mesh::read(HEDDLE_SOURCE_DIR "/tests/fuzz/squares2.rea");
  CHECK((slab.dimension() == 2 && slab.thickness() == near(1)));
  CHECK(slab.element_labels() == std::vector<std::int64_t>{1, 2});
}

}  // namespace interface::of_mesh
