#include <cstring>
#include <random>

#include <catch2/catch_test_macros.hpp>

#include "block.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"

using namespace mesh_test;

namespace {

/// A small curved, periodic mesh in each format, solid and plane.
std::vector<std::string> samples() {
  const Block block{{2, 1, 1}, {false, true, false}, sector(0.5)};
  const std::vector<Curve> curves{{2, 2, 'C', {2}}, {1, 1, 'm', {1.25, 0, 0.02}}};
  const Block plane{{2, 1, 1}, {false, true, true}, sector(0.5), 0, 2};
  return {re2_file(plane, {.curves = curves}),
          nmsh_file(plane, curves),
          gmsh_file(plane, {.nodes = 9}),
          re2_file(block, {1, true, 1, curves}),
          re2_file(block, {4, false, 1, curves}),
          nmsh_file(block, curves),
          gmsh_file(block, {2}),
          gmsh_file(block, {2, true}),
          gmsh_file(block, {4}),
          gmsh_file(block, {4, true})};
}

template <std::regular T>
std::string patched(std::string file, std::size_t offset, T value) {
  std::memcpy(&file[offset], &value, sizeof value);
  return file;
}

bool refused(const std::string& file) {
  try {
    load(file).global_ids(3);
    return false;
  } catch (const heddle::Error&) {
    return true;
  }
}

}  // namespace

TEST_CASE("real meshes have the known volumes, points and labels") {
  struct Known {
    const char* name;
    std::int64_t elements, apart, joined;
    double corner_volume, volume, gap;
    Census boundary;
  };
  // Hemi's curved volume and the torus's joined points are regression values; the other volumes and
  // point counts come from an independent reader.
  const std::vector<Known> meshes{
      {"ethier.re2", 32, 997, 997, 3.21034343105, 4.12529370105, 1e-14, {{"1 EXO", 24}}},
      {"eddy_inside.re2", 288, 9130, 8217, 0.0237035016933, 0.02385649705, 1e-14, {{"0 int", 96}}},
      {"conj_ht.re2", 192, 6250, 5625, 16, 16, 1e-14, {{"0 I", 72}, {"0 O", 12}, {"0 v", 12}}},
      {"hemi.re2",
       2042,
       60856,
       60856,
       378.274954317,
       378.258937312,
       2e-7,
       {{"0 O", 38}, {"0 SYM", 736}, {"0 W", 428}, {"0 v", 30}}},
      {"tgv512.nmsh", 512, 15625, 13824, 512, 512, 1e-14, {}},
      {"periodic-torus-sector.msh",
       36,
       1210,
       1089,
       5.80427430353,
       6.58267725032,
       1e-8,
       {{"3 ", 24}}}};
  for (const Known& known : meshes) {
    CAPTURE(known.name);
    const Mesh mesh = load_file(test_mesh(known.name));
    CHECK(mesh.elements() == known.elements);
    CHECK(mesh.unique_points(4, Periodic::apart) == known.apart);
    CHECK(mesh.unique_points(4) == known.joined);
    CHECK(std::abs(volume(mesh) / known.volume - 1) < 1e-10);
    CHECK(largest_gap(mesh, 5) < known.gap);
    CHECK(largest_periodic_gap(mesh, 5) < known.gap);
    CHECK(census(mesh.boundary()) == known.boundary);
    CHECK(std::abs(corner_volume(mesh) / known.corner_volume - 1) < 1e-10);
  }
}

TEST_CASE("the wall between fluid and solid is an interface") {
  const Mesh mesh = load_file(test_mesh("conj_ht.re2"));
  CHECK(census(mesh.interfaces()) == Census{{"0 W", 48}});
}

TEST_CASE("a real field file is refused as a mesh") {
  const auto fields = test_mesh("m12io_test0.f00001");
  CHECK_ERROR(load_file(fields), "field file");
}

TEST_CASE("a path that holds no mesh is refused by name") {
  CHECK_ERROR(load_file("nowhere/a.re2"), "'nowhere/a.re2': the file does not exist");
  CHECK_ERROR(load_file(std::filesystem::temp_directory_path()), "directory");
  CHECK_ERROR(load("", ".re2"), "empty");
  CHECK_ERROR(load("some notes\n", ".msh"), "format is unknown");
  CHECK_ERROR(load("#std 4  6  6  6", ".f00001"), "not a mesh");
}

TEST_CASE("damage to a Nek file is named") {
  const std::string re2 = re2_file({{2, 1, 1}, {true}});
  constexpr std::size_t first_x = 92, curves = 484, first_record = 500;
  CHECK_ERROR(load(patched(re2, 4, '7')), "'#v007'");
  CHECK_ERROR(load(patched(re2, 16, '1')), "declares 1 dimensions");
  CHECK_ERROR(load(patched(re2, 13, '0')), "no hexahedra");
  CHECK_ERROR(load("#v002999999999" + re2.substr(14)), "too short for the 999999999 elements");
  CHECK_ERROR(load(patched(re2, 80, 1.0F)), "byte-order mark");
  CHECK_ERROR(load(patched(re2, first_x, HUGE_VAL)), "element 1 has a coordinate");
  CHECK_ERROR(load(patched(re2, first_x, -0.3)), "differ in shape");
  CHECK_ERROR(load(patched(re2, curves, 1e15)), "too short");
  CHECK_ERROR(load(patched(re2, curves, 0.5)), "0.5 in the place of a count");
  CHECK_ERROR(load(patched(re2, first_record, 3.0)), "element 3, which does not exist");
  CHECK_ERROR(load(patched(re2, first_record + 8, 7.0)), "side 7 of element 1");
  CHECK_ERROR(load(re2_file({}, {.curves = {{1, 1, 'e', {}}}})), "curve of type 'e'");
  CHECK_ERROR(load(re2_file({}, {.curves = {{1, 1, 'm', {0.5, 2, 0}}}})), "element 1 is inverted");

  const std::string nmsh = nmsh_file({});
  CHECK_ERROR(load(patched(nmsh, 0, 2000000000)), "too short");
  CHECK_ERROR(load(patched(nmsh, 0, -1)), "declares -1 elements");
  CHECK_ERROR(load(patched(nmsh, 4, 4), ".nmsh"), "declares 4 dimensions");
}

TEST_CASE("an inverted element is named as its file names it") {
  const Block folded{.size = {2, 1, 1},
                     .map = [](Point u) { return Point{u.x == 1 ? 0.25 : u.x, u.y, u.z}; }};
  CHECK_ERROR(load(re2_file(folded)), "element 2 is inverted");
  CHECK_ERROR(load(nmsh_file(folded)), "element 997 is inverted");
  CHECK_ERROR(load(gmsh_file(folded)), "element 997 overlaps");  // once it is turned over
}

TEST_CASE("every truncation is refused") {
  for (const std::string& file : samples()) {
    REQUIRE(!refused(file));
    for (std::size_t size = 0; size < file.size(); ++size) {
      const std::string start = file.substr(0, size);
      const std::string_view text = heddle::detail::trim(start);
      if (text.ends_with("$EndElements") || text.ends_with("$EndPeriodic")) continue;
      if (!refused(start)) FAIL("read " << size << " bytes of " << file.size());
    }
  }
}

TEST_CASE("a corrupt file is read or refused, and nothing else") {
  std::minstd_rand random(1);
  for (const std::string& file : samples()) {
    int refusals = 0;
    for (int trial = 0; trial < 1500; ++trial) {
      std::string damaged = file;
      for (int n = 0; n <= trial % 3; ++n) {
        const auto byte = trial % 2 == 0 ? random() : '0' + random() % 10;
        damaged[random() % file.size()] = static_cast<char>(byte);
      }
      refusals += refused(damaged);
    }
    CHECK(refusals > 100);
  }
}
