#include <algorithm>
#include <array>
#include <set>
#include <vector>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <heddle/mesh.hpp>

#include "block.hpp"
#include "common/partitioner.hpp"
#include "support/data.hpp"
#include "support/errors.hpp"
#include "support/thread_communicator.hpp"

using namespace mesh_test;
using heddle::mesh::bisect;
using heddle::mesh::box;
using heddle::mesh::distribute;
using heddle::mesh::members;

namespace {

/// At lx = 3, the neighbours of point 13 are the middles of the faces.
int faces_cut(const Mesh& mesh, const std::vector<int>& owners) {
  const auto ids = mesh.global_ids(3);
  std::set<std::int64_t> faces;
  std::set<std::array<std::int64_t, 2>> held;
  for (std::int64_t e = 0; e < mesh.elements(); ++e) {
    for (const int step : {-9, -3, -1, 1, 3, 9}) {
      faces.insert(ids[27 * e + 13 + step]), held.insert({ids[27 * e + 13 + step], owners[e]});
    }
  }
  return static_cast<int>(held.size() - faces.size());
}

std::vector<double> all_coordinates(const Mesh& mesh) {
  std::vector<double> all(81 * mesh.elements());
  for (std::int64_t e = 0; e < mesh.elements(); ++e) {
    const auto axis = [&](int a) { return std::span(all).subspan(81 * e + 27 * a, 27); };
    mesh.coordinates(e, std::array{-1.0, 0.3, 0.9}, axis(0), axis(1), axis(2));
  }
  return all;
}

/// Each rank's get_part(comm) must be its subset of the bisected mesh.
template <class GetPart>
void check_parts(const Mesh& whole, int ranks, const GetPart& get_part) {
  const auto lists = members(bisect(whole, ranks), ranks);
  ThreadCommunicator::run(ranks, [&](const ThreadCommunicator& comm) {
    const Mesh wanted = whole.subset(lists[comm.rank()]);
    const Mesh part = get_part(comm);
    CHECK((all_coordinates(part) == all_coordinates(wanted)));
    for (const Periodic periodic : {Periodic::joined, Periodic::apart}) {
      CHECK((part.global_ids(4, periodic) == wanted.global_ids(4, periodic)));
      CHECK(part.unique_points(4, periodic) == whole.unique_points(4, periodic));
    }
    CHECK(std::ranges::equal(part.boundary(), wanted.boundary()));
    CHECK(std::ranges::equal(part.interfaces(), wanted.interfaces()));
    CHECK(std::ranges::equal(part.labels(), wanted.labels()));
    CHECK(std::ranges::equal(part.periodic(), wanted.periodic()));
    CHECK(std::ranges::equal(part.periodic_maps(), whole.periodic_maps(),
                             [](const auto& a, const auto& b) {
                               return a.rotation == b.rotation && a.translation == b.translation;
                             }));
    CHECK(std::ranges::equal(
        part.periodic_frames(4), wanted.periodic_frames(4),
        [](const auto& a, const auto& b) { return a.point == b.point && a.frame == b.frame; }));
    CHECK(part.element_labels() == wanted.element_labels());
  });
}

void check_distribution(const Mesh& whole, int ranks) {
  check_parts(whole, ranks, [&](const ThreadCommunicator& comm) {
    return distribute(comm, [&] {
      CHECK(comm.rank() == 0);
      return whole;
    });
  });
}

std::vector<int> never_called(const Mesh&, int) { throw heddle::Error("a rank held the mesh"); }

Mesh read_together(const ThreadCommunicator& comm, const std::filesystem::path& path) {
  return heddle::mesh::read_part(comm, path, never_called, 0);
}

void check_read_together(const std::filesystem::path& path) {
  const Mesh whole = load_file(path);
  for (const int ranks : {2, 7}) {
    CAPTURE(ranks);
    check_parts(whole, ranks, [&](const auto& comm) { return read_together(comm, path); });
  }
}

}  // namespace

TEST_CASE("bisection balances any number of parts") {
  const Mesh mesh = box({.elements = {5, 3, 4}, .deformation = 0.1});
  for (const int parts : {1, 2, 3, 7, 59, 60, 61, 1000}) {
    const auto lists = members(bisect(mesh, parts), parts);
    CHECK(std::ssize(lists[0]) == (60 + parts - 1) / parts);
    CHECK(std::ranges::all_of(lists, [&](const auto& list) {
      return std::ssize(list) >= 60 / parts && list.size() <= lists[0].size();
    }));
  }
  CHECK(bisect(mesh.subset({}), 3).empty());
  CHECK_ERROR(bisect(mesh, 0), "parts must be at least 1");
  CHECK_ERROR(members(std::vector{0, 2}, 2), "that of element 1 is 2");
}

TEST_CASE("bisection cuts a box along its planes, however its elements are stretched") {
  const Mesh cube = box({.elements = {8, 8, 8}, .upper = {1, 100, 0.01}});
  CHECK(faces_cut(cube, bisect(cube, 64)) == 9 * 64);
  const Mesh rod = box({.elements = {2, 2, 12}, .upper = {9, 9, 1}});
  CHECK(faces_cut(rod, bisect(rod, 3)) == 2 * 4);
}

TEST_CASE("METIS balances its parts, cuts few faces, and repeats itself") {
  if (examples::partitioner == &bisect) SKIP("METIS was not found");
  // Along x an element is its own neighbour, or the same one's twice.
  const Mesh mesh = box({.elements = {GENERATE(1, 2, 6), 12, 12}, .periodic = {true, false, true}});
  for (const int parts : {1, 2, 5, 16, 2000}) {
    const auto owners = examples::partitioner(mesh, parts);
    CHECK((owners == examples::partitioner(mesh, parts)));
    CHECK(faces_cut(mesh, owners) <= 1.4 * faces_cut(mesh, bisect(mesh, parts)));
    CHECK(std::ranges::all_of(members(owners, parts), [&](const auto& list) {
      return std::ssize(list) <= mesh.elements() / parts + 2;
    }));
  }
}

TEST_CASE("each rank gets its subset of a box, or none") {
  check_distribution(
      box({.elements = {3, 2, 2}, .periodic = {true, false, true}, .deformation = 0.1}), 3);
  check_distribution(box({.elements = {2, 1, 1}}), 5);
}

TEST_CASE("each rank gets its subset of a real mesh") {
  check_distribution(
      load_file(test_mesh(GENERATE("hemi.re2", "conj_ht.re2", "periodic-torus-sector.msh"))), 3);
}

TEST_CASE("an error in reading or partitioning reaches every rank") {
  ThreadCommunicator::run(3, [](const ThreadCommunicator& comm) {
    CHECK_ERROR(distribute(comm, [] { return heddle::mesh::read("absent.re2"); }), "absent.re2");
    CHECK_ERROR(
        distribute(
            comm, [] { return box({}); }, [](const Mesh&, int) { return std::vector{0, 1}; }),
        "parts for 1 elements, not 2");
  });
}

TEST_CASE("ranks that read a file together get the subsets of the whole mesh") {
  const auto layer = [](Point u) {
    return askew({u.x, std::expm1(12 * u.y) / std::expm1(12), u.z});
  };
  const std::vector<Block> blocks{{{1, 2, 1}},
                                  {{9, 6, 5}, {}, askew, 1},
                                  {{4, 9, 3}, {true, false, false}, layer, 2},
                                  {{6, 5, 4}, {true, true, true}, askew, 3},
                                  {{7, 2, 1}, {true, true, true}, askew, 4},
                                  {{3, 8, 4}, {false, true, true}, sector(0.9), 5},
                                  {{2, 12, 3}, {false, true, false}, sector(2 * pi), 6}};
  for (const Block& block : blocks) {
    CAPTURE(block.seed);
    const Point middle = block.position(1, {0, -1.05, -1});
    const std::vector<Curve> curves{{2, 1, 'm', {middle.x, middle.y, middle.z}}};
    check_read_together(
        TemporaryFile(re2_file(block, {.sections = 2, .curves = curves}), ".re2").path);
    check_read_together(
        TemporaryFile(re2_file(block, {.version = 3, .swapped = true, .noise = 1e-10}), ".re2")
            .path);
    check_read_together(TemporaryFile(nmsh_file(block, curves), ".nmsh").path);
  }
}

TEST_CASE("ranks read Nek5000's and Neko's own meshes together") {
  check_read_together(test_mesh(GENERATE("hemi.re2", "ethier.re2", "tgv512.nmsh")));
}

TEST_CASE("ranks that read a file together all hear of its faults") {
  const auto check = [](const std::string& content, const char* cause) {
    const TemporaryFile file(content, ".re2");
    CHECK_ERROR(load_file(file.path), cause);
    ThreadCommunicator::run(4, [&](const ThreadCommunicator& comm) {
      CHECK_ERROR(read_together(comm, file.path), cause);
    });
  };
  const Block row{{4, 1, 1}};
  const std::string good = re2_file(row);
  check(good.substr(0, good.size() - 9), "truncated");
  check(re2_file(row, {.curves = {{5, 1, 'm', {}}}}), "refers to element 5, which does not exist");
  check(re2_file({{4, 1, 1}, {}, [](Point u) { return Point{-u.x, u.y, u.z}; }}), "is inverted");
  check(re2_file({{4, 1, 1}, {true}, [](Point u) { return Point{u.x, u.y * (1 + u.x), u.z}; }}),
        "differ in shape");
  // The ends, which lie on different ranks, run into each other.
  check(re2_file({{1, 12, 1}, {}, sector(6.5)}), "overlap");
}

TEST_CASE("rank 0 alone reads a small, thin or plane mesh, and one that the others cannot see") {
  const TemporaryFile solid(re2_file({{3, 3, 3}}), ".re2"), other(re2_file({{2, 3, 3}}), ".re2");
  const TemporaryFile thin(re2_file({{3, 3, 1}, {false, false, true}}), ".re2");
  const TemporaryFile plane(re2_file({.size = {3, 3, 1}, .dimension = 2}), ".re2");
  ThreadCommunicator::run(3, [&](const ThreadCommunicator& comm) {
    CHECK_ERROR(heddle::mesh::read_part(comm, solid.path, never_called), "a rank held the mesh");
    CHECK(heddle::mesh::read_part(comm, solid.path, never_called, 26).elements() == 9);
    CHECK_ERROR(heddle::mesh::read_part(comm, thin.path, never_called, 1), "a rank held the mesh");
    CHECK_ERROR(read_together(comm, plane.path), "a rank held the mesh");
    CHECK_ERROR(read_together(comm, "absent.re2"), "'absent.re2': the file does not exist");
  });
  for (const std::filesystem::path& elsewhere : {std::filesystem::path("absent.re2"), other.path}) {
    check_parts(load_file(solid.path), 3, [&](const ThreadCommunicator& comm) {
      return heddle::mesh::read_part(comm, comm.rank() == 2 ? elsewhere : solid.path, bisect, 0);
    });
  }
}
