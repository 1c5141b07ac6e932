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

void check_distribution(const Mesh& whole, int ranks) {
  const auto lists = members(bisect(whole, ranks), ranks);
  ThreadCommunicator::run(ranks, [&](const ThreadCommunicator& comm) {
    const Mesh wanted = whole.subset(lists[comm.rank()]);
    const Mesh part = distribute(comm, [&] {
      CHECK(comm.rank() == 0);
      return whole;
    });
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
    if (part.elements() > 0) CHECK(part.element_label(0) == wanted.element_label(0));
  });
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
