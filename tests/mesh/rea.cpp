#include <algorithm>
#include <random>
#include <string>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include <heddle/mesh/formats/rea_records.hpp>

#include "block.hpp"
#include "support/errors.hpp"

using namespace mesh_test;

namespace {

/// It has negative coordinates, labels, a periodic pair and two kinds of curve.
std::string sample_rea(const char* real = "%14.6E") {
  const Block block{{2, 1, 1}, {false, false, true}, [](Point u) { return u - Point{1, 1, 1}; }};
  const std::vector<Curve> curves{
      {2, 2, 'C', {-4}}, {2, 6, 'C', {-4}}, {1, 9, 'm', {-1.125, -1, -0.5}}};
  return rea_file(block, {.sections = 2, .curves = curves, .real = real});
}

std::string squeezed(std::string text) {
  text.erase(
      std::unique(text.begin(), text.end(), [](char a, char b) { return a == ' ' && b == ' '; }),
      text.end());
  return text;
}

}  // namespace

TEST_CASE("a .rea file gives its block, in the columns for its count of elements") {
  const int n = GENERATE(2, 9, 10);
  const Block block{{n, n, n}, {true, false, false}, askew, 3};
  const Mesh mesh = load(rea_file(block));
  CHECK(distance(mesh, block, 3) < 2e-6);
  CHECK(numbered_like(mesh, block, 3, Periodic::joined));
  CHECK(mesh.element_label(n * n * n - 1) == n * n * n);
  CHECK(std::ssize(mesh.boundary()) == 4 * n * n);
  CHECK(std::ranges::all_of(mesh.boundary(), [&](const auto& face) {
    return face.name == "EXO" &&
           face.label == 1 + block.side(static_cast<int>(face.element), face.face);
  }));
}

TEST_CASE("a curve's side and element may run together") {
  const int n = GENERATE(100, 1000);
  const Block block{{n, 1, 1}, {}, [&](Point u) { return Point{n * u.x, u.y, u.z}; }};
  const Mesh mesh = load(rea_file(block, {.curves = {{n, 10, 'm', {n + 0.25, 0, 0.5}}}}));
  CHECK(std::abs(volume(mesh, 4) - n - 0.25 * 2 / 3 / 2) < 1e-9);
}

TEST_CASE("the records of the largest .rea files have their own columns") {
  namespace detail = heddle::mesh::detail;
  const std::string zero = " 0.0000000E+00";
  const auto curve =
      detail::parse_rea_curve("12     1234567-0.2500000E+01" + zero + zero + zero + zero + " C",
                              2'000'000)
          .value_or(detail::NekRecord{});
  CHECK((curve.side == 12 && curve.element == 1234567 && curve.parameters[0] == -2.5 &&
         curve.code == "C"));
  const auto partner = [](const std::string& line, int elements) {
    const auto record = detail::parse_rea_condition(line, elements).value_or(detail::NekRecord{});
    return std::pair{record.parameters[0], record.parameters[1]};
  };
  CHECK(partner(" P  1234560.65432100E+060.40000000E+01", 700'000) == std::pair{654321.0, 4.0});
  CHECK(partner(" P       12345670.176543200000E+07 0.40000000000E+01", 2'000'000) ==
        std::pair{1765432.0, 4.0});
}

TEST_CASE("a .rea file may be spelled in many ways") {
  const std::string file = sample_rea();
  const Mesh expected = load(file);
  REQUIRE(std::abs(volume(expected) - 1) > 1e-3);
  const std::size_t conditions = file.find("FLUID");
  const std::vector<std::string> spellings{
      sample_rea("%14.7E"),  // negative numbers run together
      sample_rea("%14.6f"),
      sample_rea(" %.17g"),
      replaced_all(replaced_all(file, "E+", "D+"), "E-", "d-"),
      replaced_all(replaced_all(file, "E+0", "+00"), "E-0", "-00"),
      replaced_all(file, "\n", "\r\n"),
      replaced_all(file, "\n", "\r"),
      replaced_all(file, "\n", "  \n\n"),
      replaced_all(file, "\n ", "\n"),
      replaced_all(file, "\n", "\n  "),
      squeezed(file),
      replaced_all(squeezed(file), " ", "\t"),
      replaced_all(file, "\n -1.000000E+00 -1.000000E+00 -1.000000E+00 -1.000000E+00",
                   "\n2*-1,\n-1, -1"),
      replaced_all(replaced_all(file, "MESH DATA", "mesh data"), "BOUNDARY", "Boundary"),
      file.substr(0, conditions) + replaced_all(file.substr(conditions), "  0.000000E+00\n", "\n"),
      "\xEF\xBB\xBF" + file,
      file.substr(0, file.find("\n 0 PRESOLVE"))};
  for (std::size_t n = 0; n < spellings.size(); ++n) {
    CAPTURE(n);
    const Mesh mesh = load(spellings[n]);
    CHECK((points(mesh, 4) == points(expected, 4)));
    CHECK(mesh.global_ids(2) == expected.global_ids(2));
    CHECK(std::ranges::equal(mesh.labels(), expected.labels()));
  }
}

TEST_CASE("the fluid's conditions may cover only its elements, or be missing") {
  const std::string file = rea_file({{3, 1, 1}}, {.sections = 2, .fluid_elements = 1});
  const auto in_section = [](const Mesh& mesh, int section) {
    return std::ranges::count(mesh.labels(), section, &heddle::mesh::BoundaryFace::section);
  };
  CHECK((in_section(load(file), 0) == 5 && in_section(load(file), 1) == 14));
  const Mesh solid = load(file.substr(0, file.find("FLUID")) + "NO FLUID BOUNDARY CONDITIONS\n" +
                          file.substr(file.find("THERMAL")));
  CHECK(in_section(solid, 0) == 14);
}

TEST_CASE("a .rea file may leave its mesh to the .re2 file beside it") {
  const TemporaryFile rea(" F IFAXIS\n MESH DATA\n -6 3 6\n", ".rea");
  const std::filesystem::path re2 = std::filesystem::path(rea.path).replace_extension(".re2");
  CHECK_ERROR(load_file(rea.path), re2.string() + "': the file does not exist");
  TemporaryFile beside(re2_file({{3, 2, 1}}), ".re2");
  rename(beside.path, re2);
  beside.path = re2;
  CHECK(load_file(rea.path).elements() == 6);
  CHECK_ERROR(load(" T IFAXIS\n MESH DATA\n -6 2 6\n", ".rea"), "axisymmetric");
}

TEST_CASE("damage to a .rea file is named") {
  const std::string file = sample_rea();
  const auto with = [&](const char* from, const char* to) {
    return load(replaced_all(file, from, to));
  };
  CHECK_ERROR(with("MESH DATA", "MASH"), "no line with MESH DATA");
  CHECK_ERROR(with("         2  3", "2000000000  3"), "too short");
  CHECK_ERROR(with("         2  3", "1 3"), "line 20 has 'ELEMENT");
  CHECK_ERROR(with("         2  3", "2 4"), "declares 4 dimensions");
  CHECK_ERROR(with("-5.000000E-01", "-0,5"), "line 14 has more coordinates");
  CHECK_ERROR(with("-5.000000E-01", "x"), "line 14 has 'x");
  CHECK_ERROR(with("-5.000000E-01", "NaN"), "not finite");
  CHECK_ERROR(with("3 Curved", "4 Curved"), "where a curved side belongs");
  CHECK_ERROR(with("3 Curved", "2 Curved"), "heading BOUNDARY CONDITIONS");
  CHECK_ERROR(with("\n  2  2", "\n  2  3"), "element 3, which does not exist");
  CHECK_ERROR(with(" E    1  2", " E 1 2 3 4 5"), "where a boundary condition belongs");
}

TEST_CASE("a .rea file that is cut or corrupt is refused or read, and nothing else") {
  const std::string file = sample_rea();
  for (std::size_t size = 0; size < file.find(" P    2  6"); size += 7)
    CHECK_THROWS_AS(load(file.substr(0, size), ".rea"), heddle::Error);
  std::minstd_rand random(1);
  int refusals = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    std::string damaged = file;
    damaged[random() % file.size()] = "0123456789 \n.*-,E"[random() % 17];
    try {
      load(damaged, ".rea");
    } catch (const heddle::Error&) {
      ++refusals;
    }
  }
  CHECK(refusals > 100);
}
