#include <algorithm>
#include <array>
#include <bit>
#include <catch2/generators/catch_generators.hpp>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include <heddle/backends/assimp/surface.hpp>

#include "support/environment.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace {

using heddle::assimp::read_surface;
using heddle::detail::concat;
using heddle::flow::Surface;
using Place = heddle::detail::Triple<double>;
using Outline = std::vector<std::array<double, 2>>;

// The box from (0, 0, 0) to (1, 2, 3).
constexpr std::array<int, 4> quads[6] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
std::array<int, 3> box_corner(int v) { return {v & 1, v & 2, 3 * (v >> 2)}; }
std::array<int, 3> box_triangle(int t) {
  return {quads[t / 2][0], quads[t / 2][1 + t % 2], quads[t / 2][2 + t % 2]};
}

std::string ascii_stl(int first = 0, int last = 12) {
  std::string text = "solid box\n";
  for (int t = first; t < last; ++t) {
    text += " facet normal 0 0 1\n  outer loop\n";
    for (const int v : box_triangle(t)) {
      const auto [x, y, z] = box_corner(v);
      text += concat("   vertex ", x, " ", y, " ", z, ".0e+00\n");
    }
    text += "  endloop\n endfacet\n";
  }
  return text + "endsolid box\n";
}

std::string binary_stl(std::string bytes = "", std::uint32_t count = 12) {
  const auto append = [&](std::uint32_t word) {
    for (int n = 0; n < 4; ++n) bytes += static_cast<char>(word >> 8 * n);
  };
  bytes.resize(80, ' ');
  append(count);
  for (int t = 0; t < 12; ++t) {
    bytes.append(12, '\0');
    for (const int v : box_triangle(t)) {
      for (const int c : box_corner(v)) append(std::bit_cast<std::uint32_t>(static_cast<float>(c)));
    }
    bytes.append(2, '\0');
  }
  return bytes;
}

std::string off(std::string text = "OFF\n8 6 12\n", const std::string& end = "\n") {
  for (int v = 0; v < 8; ++v) {
    const auto [x, y, z] = box_corner(v);
    text += concat(x, " ", y, " ", z, end);
  }
  for (const auto [a, b, c, d] : quads) text += concat("4 ", a, " ", b, " ", c, " ", d, end);
  return text;
}

Surface load(const std::string& ending, const std::string& bytes, double scale = 1,
             const Place& shift = {}) {
  const ScratchFile file("-body" + ending);
  std::ofstream(file.path, std::ios::binary) << bytes;
  return read_surface(file.path, scale, shift);
}

/// The signed distance to a prism from z = 0 to `height`.
double prism_depth(const Outline& outline, double height, const Place& x) {
  double side = INFINITY;
  bool inside = false;
  for (std::size_t n = 0; n < outline.size(); ++n) {
    const auto a = outline[n], b = outline[(n + 1) % outline.size()];
    const double ex = b[0] - a[0], ey = b[1] - a[1], rx = x[0] - a[0], ry = x[1] - a[1];
    const double t = std::clamp((rx * ex + ry * ey) / (ex * ex + ey * ey), 0.0, 1.0);
    side = std::min(side, std::hypot(rx - t * ex, ry - t * ey));
    if ((a[1] > x[1]) != (b[1] > x[1]) && rx < ry * ex / ey) inside = !inside;
  }
  const double cap = std::min(x[2], height - x[2]);
  if (inside) return std::min(side, cap);
  return -std::hypot(side, std::min(cap, 0.0));
}

bool is_prism(const Surface& surface, const Outline& outline, double height) {
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(-1, 4);
  for (int n = 0; n < 500; ++n) {
    const Place x = {any(random), any(random), any(random)};
    if (!(std::abs(surface(x) - prism_depth(outline, height, x)) < 1e-5)) return false;
  }
  return true;
}

bool is_box(const Surface& surface) {
  return is_prism(surface, {{0, 0}, {1, 0}, {1, 2}, {0, 2}}, 3);
}

std::string prism_off(const Outline& outline, double height, double unit = 1) {
  const int count = static_cast<int>(outline.size());
  std::string text = concat("OFF\n", 2 * count, " ", count + 2, " 0\n");
  for (const double z : {0.0, height}) {
    for (const auto [x, y] : outline)
      text += concat(std::setprecision(9), x * unit, " ", y * unit, " ", z * unit, "\n");
  }
  std::string bottom = concat(count), top = bottom;
  for (int n = 0; n < count; ++n) {
    const int next = (n + 1) % count;
    text += concat("4 ", n, " ", next, " ", next + count, " ", n + count, "\n");
    bottom += concat(" ", count - 1 - n);
    top += concat(" ", count + n);
  }
  return concat(text, bottom, "\n", top, "\n");
}

}  // namespace

TEST_CASE("text surfaces are read as people save them") {
  const bool stl = GENERATE(true, false);
  const std::string ending = stl ? ".stl" : ".off", text = stl ? ascii_stl() : off();
  CHECK(is_box(load(ending, text)));
  CHECK(is_box(load(heddle::detail::upper_case(ending), text)));
  CHECK(is_box(load(ending, replaced(text, "\n", "\r\n"))));
  CHECK(is_box(load(ending, replaced(text, "\n", "\r"))));
  CHECK(is_box(load(ending, replaced(text, " ", "\t "))));
  CHECK(is_box(load(ending, "\xEF\xBB\xBF" + text)));
  CHECK(is_box(load(ending, "\n" + replaced(text, "\n", "\n  \n\n"))));
  CHECK(is_box(load(ending, text.substr(0, text.size() - 1))));
  CHECK(is_box(load(ending, heddle::detail::upper_case(text))));
  CHECK_ERROR(load(ending, "\xFF\xFE" + text), "is in UTF-16");
}

TEST_CASE("STL may have several solids, any names and any normals") {
  CHECK(is_box(load(".stl", ascii_stl(0, 5) + ascii_stl(0, 0) + "\n" + ascii_stl(5, 12))));
  CHECK(is_box(load(".stl", replaced(ascii_stl(), " box", ""))));
  CHECK(is_box(load(".stl", replaced(ascii_stl(), "box", "Geh\xC3\xA4use vertex 1"))));
  CHECK(is_box(load(".stl", replaced(ascii_stl(), "normal 0", "normal -nan(ind)"))));
  CHECK(is_box(load(".stl", binary_stl(GENERATE("", "solid box", "\xFF\xFE", "COLOR=")))));
}

TEST_CASE("OFF may have comments, colours and other headers") {
  CHECK(is_box(load(".off", off("# a\nOFF # b\n# c\n8 6 0\n# d\n", " # e\n# f\n"))));
  CHECK(is_box(load(".off", off("COFF\n8 6 0\n", " 255 0 0 255\n"))));
  CHECK(is_box(load(".off", off("COFF\n8 6 0\n", " 0.5 0.5 0.5\n"))));
  CHECK(is_box(load(".off", off("OFF\n8 6 0\n", " #" + std::string(9000, '-') + "\n"))));
  CHECK(is_box(load(".off", off(GENERATE("OFF 8 6 0\n", "OFF\n8 6\n", "8 6 0\n")))));
}

TEST_CASE("OFF polygons may be concave, and have corners in a line") {
  Outline outline =
      GENERATE(Outline{{0, 0}, {3, 0}, {1, 1}, {0, 3}},
               Outline{{0, 0}, {3, 0}, {3, 1}, {1, 1}, {1, 3}, {0, 3}},
               Outline{{0, 0}, {2, 0}, {2, 1}, {1, 1}, {1, 2}, {0, 2}},
               Outline{{0, 0}, {3, 0}, {3, 3}, {2, 3}, {2, 1}, {1, 1}, {1, 3}, {0, 3}},
               Outline{{0, 0}, {1, 0}, {2, 0}, {3, 0}, {3, 1}, {3, 3}, {1, 3}, {0, 3}, {0, 1}});
  const double unit = GENERATE(1e-6, 1.0, 1e6);
  for (std::size_t n = 0; n < outline.size(); ++n) {
    CAPTURE(outline, unit);
    CHECK(is_prism(load(".off", prism_off(outline, 2, unit), 1 / unit), outline, 2));
    std::ranges::rotate(outline, outline.begin() + 1);
  }
}

TEST_CASE("OFF polygons may have many corners") {
  const int count = GENERATE(10, 37, 1000);
  std::mt19937 random(1);
  std::uniform_real_distribution<double> any(GENERATE(0.2, 1.99), 2);
  Outline star;
  for (int n = 0; n < count; ++n) {
    const double radius = any(random), angle = 2 * std::numbers::pi * n / count;
    star.push_back({1.5 + radius * std::cos(angle), 1.5 + radius * std::sin(angle)});
  }
  CHECK(is_prism(load(".off", prism_off(star, 2)), star, 2));
}

TEST_CASE("a surface file is scaled and then shifted") {
  const Surface surface = load(".stl", binary_stl(), -2, {1e9, 0, 1});
  CHECK(surface.lower() == Place{1e9 - 2, -4, -5});
  CHECK(surface.upper() == Place{1e9, 0, 1});
  CHECK(surface({1e9 - 1, -2, -2}) == 1);
  CHECK_ERROR(load(".off", off(), 0), "body.off needs a finite scale other than 0");
  CHECK_ERROR(load(".off", off(), 1, {0, NAN, 0}), "a finite shift");
}

TEST_CASE("a surface file that is cut anywhere is refused") {
  for (const std::string& bytes : {ascii_stl(), binary_stl("solid"), off()}) {
    const std::string ending = bytes.starts_with("OFF") ? ".off" : ".stl";
    const std::size_t whole = std::min(bytes.size() - 1, bytes.rfind(" box\n"));
    for (std::size_t size = 0; size < whole; size += 1 + size / 100)
      CHECK_ERROR(load(ending, bytes.substr(0, size)), "body" + ending);
  }
}

TEST_CASE("what is no surface file is refused") {
  CHECK_ERROR(load(".obj", off()), "body.obj must end in .stl or .off, but has the ending '.obj'");
  CHECK_ERROR(load(".stl", ""), "body.stl is empty");
  CHECK_ERROR(load(".stl", off()), "body.stl is not STL");
  CHECK_ERROR(load(".off", ascii_stl()), "line 1: expected OFF, COFF or NOFF, but found 'solid'");
  const ScratchFile file("-body.stl");
  CHECK_ERROR(read_surface(file.path), "body.stl cannot be read: No such file");
  std::ofstream(file.path).close();
  std::filesystem::resize_file(file.path, heddle::assimp::max_file_bytes + 1);
  CHECK_ERROR(read_surface(file.path), "body.stl may have 1073741824 bytes");
  std::filesystem::remove(file.path);
  std::filesystem::create_directory(file.path);
  CHECK_ERROR(read_surface(file.path), "body.stl is a folder");
}

TEST_CASE("bad STL is refused") {
  const auto with = [](const std::string& from, const std::string& to) {
    return load(".stl", replaced(ascii_stl(), from, to));
  };
  CHECK_ERROR(load(".stl", binary_stl("", 11)), "11 triangles has 634 bytes, but it has 684");
  CHECK_ERROR(load(".stl", binary_stl("", 0x8000000C)), "2147483660 triangles");
  CHECK_ERROR(load(".stl", ascii_stl(0, 0)), "body.stl has no triangles");
  CHECK_ERROR(load(".stl", ascii_stl(0, 11)), "body.stl is not closed");
  CHECK_ERROR(with("endsolid box", ""), "body.stl is cut short");
  CHECK_ERROR(with("endloop", "vertex 0 0 0"), "line 7: a facet must have three vertices");
  CHECK_ERROR(with("outer", "inner"), "line 3: expected a keyword of STL, but found 'inner'");
  CHECK_ERROR(with("e+00", "D+01"), "line 4: expected a finite coordinate");
  CHECK_ERROR(with("vertex 1", "vertex nan"), "but found 'nan'");
}

TEST_CASE("bad OFF is refused") {
  const auto with = [](const std::string& from, const std::string& to) {
    return load(".off", replaced(off(), from, to));
  };
  CHECK_ERROR(with("8 6", "4000000000 6"), "line 2: the file is too short for 4000000000 vertices");
  CHECK_ERROR(with("8 6", "8 -6"), "expected the number of faces, but found '-6'");
  CHECK_ERROR(with("8 6", "8 7"), "body.off is cut short: it lacks some of its 8 vertices and 7");
  CHECK_ERROR(with("8 6", "8 5"), "line 16: the file goes on after its 8 vertices and 5 faces");
  CHECK_ERROR(with("OFF", "4OFF"), "but found '4OFF'");
  CHECK_ERROR(with("OFF", "OFF BINARY"), "but found 'BINARY'");
  CHECK_ERROR(with("4 1 3 7", "4 1 3 8"), "line 16: index 8 is out of range for 8 vertices");
  CHECK_ERROR(with("4 1 3 7", "4 1 3 -1"), "expected a vertex's index, but found '-1'");
  CHECK_ERROR(with("4 1 3 7", "1001 1 3 7"), "must have 3 to 1000 corners, but has 1001");
  CHECK_ERROR(with("4 1 3 7", "4 1 7 3"), "has a face that crosses itself, at (1, 0, 0)");
  CHECK_ERROR(load(".off", prism_off({{1e6, 0}, {1e6 + 1.1, 0}, {1e6, 1}}, 1)),
              "body.off lies too far from the origin for single precision");
}
