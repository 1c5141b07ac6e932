// Surfaces from STL and OFF files, read by Assimp. Link heddle::assimp.
#pragma once

#include <assimp/scene.h>

#include <algorithm>
#include <assimp/Importer.hpp>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <heddle/core/error.hpp>
#include <heddle/flow/detail/polygons.hpp>
#include <heddle/flow/surface.hpp>

namespace heddle::assimp {

using heddle::detail::Triple;

inline constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 30;
inline constexpr std::uint64_t max_corners = 1000;

namespace detail {

// Assimp 5.2 trusts a file's counts, clamps bad indices, skips what it does not know, and trips
// over comments, colours and capitals. So it gets a plain copy, which is screened first.

namespace facets = flow::detail::facets;
using heddle::detail::concat;
using heddle::detail::fail;
using heddle::detail::same_letters;

/// What Assimp is to read, and what it must find there.
struct Screened {
  std::string bytes;
  std::uint64_t vertices = 0, triangles = 0;
  bool binary = false;
  std::vector<int> corners = {};  ///< of each face of OFF, which `bytes` holds as a fan
};

template <std::regular T>
std::optional<T> to_number(std::string_view word) {
  T value{};
  const char *first = word.data(), *last = first + word.size();
  const auto [end, error] = std::from_chars(first, last, value);
  return error == std::errc() && end == last ? std::optional(value) : std::nullopt;
}

/// The words of each line that has any, up to a '#'.
class Lines {
 public:
  std::vector<std::string_view> words;

  Lines(std::string_view text, std::string_view name) : rest_(text), name_(name) {
    if (rest_.starts_with("\xFF\xFE") || rest_.starts_with("\xFE\xFF"))
      fail(name, " is in UTF-16, but must be in ASCII or UTF-8");
  }

  bool next() {
    constexpr std::string_view blanks = " \t\f\v", mark = "\xEF\xBB\xBF";
    words.clear();
    while (words.empty() && !rest_.empty()) {
      if (rest_.starts_with(mark)) rest_.remove_prefix(mark.size());
      std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line.size());
      if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
      ++number_;
      line = line.substr(0, line.find('#'));
      while (words.size() <= max_corners && line.find_first_not_of(blanks) != line.npos) {
        line.remove_prefix(line.find_first_not_of(blanks));
        words.push_back(line.substr(0, line.find_first_of(blanks)));
        line.remove_prefix(words.back().size());
      }
    }
    return !words.empty();
  }

  [[noreturn]] void refuse(std::string_view cause) const {
    fail(name_, ", line ", number_, ": ", cause);
  }

  [[noreturn]] void expect(std::string_view what, std::size_t n) const {
    if (n >= words.size()) refuse(concat("expected ", what, ", but the line ends"));
    std::string word(words[n].substr(0, 40));
    std::ranges::replace_if(word, [](char c) { return c < ' ' || c > '~'; }, '?');
    refuse(concat("expected ", what, ", but found '", word, "'"));
  }

  std::uint64_t integer(std::size_t n, std::string_view what) const {
    const auto value = n < words.size() ? to_number<std::uint64_t>(words[n]) : std::nullopt;
    if (!value) expect(what, n);
    return *value;
  }

  /// Appends three words as a line. Assimp's digits overflow from 2^64, and its lines from 4096.
  void copy_point(std::size_t first, std::string& out) const {
    for (std::size_t n = first; n < first + 3; ++n) {
      std::string_view word = n < words.size() ? words[n] : "";
      if (word.starts_with('+')) word.remove_prefix(1);
      const auto value = to_number<double>(word);
      if (!value || !(std::abs(*value) < 1e18) || word.size() > 1000)
        expect("a finite coordinate below 1e18", n);
      out += word;
      out += n < first + 2 ? ' ' : '\n';
    }
  }

 private:
  std::string_view rest_, name_;
  std::int64_t number_ = 0;
};

inline void check_triangles(std::uint64_t count, std::string_view name) {
  if (count == 0) fail(name, " has no triangles");
  if (count > flow::Surface::max_triangles)
    fail(name, " may have ", flow::Surface::max_triangles, " triangles, but has ", count);
}

/// All solids become one, and normals 0.
inline Screened screen_ascii_stl(std::string_view text, std::string_view name) {
  Lines lines(text, name);
  const auto is = [&](std::string_view key) { return same_letters(lines.words[0], key); };
  if (!lines.next() || !is("solid"))
    fail(name, " is not STL: it neither starts with 'solid' nor has the size of a binary file");
  Screened out{"solid body\n"};
  bool ended = false;
  while (lines.next()) {
    ended = is("endsolid");
    if (is("vertex")) {
      if (++out.vertices > 3 * out.triangles) lines.refuse("a facet must have three vertices");
      out.bytes += "vertex ";
      lines.copy_point(1, out.bytes);
      if (lines.words.size() > 4) lines.expect("the end of the line", 4);
    } else if (is("facet") || is("endfacet") || ended) {
      if (out.vertices != 3 * out.triangles) lines.refuse("a facet must have three vertices");
      if (!is("facet")) continue;
      out.bytes += "facet normal 0 0 0\n";
      ++out.triangles;
    } else if (!is("outer") && !is("endloop") && !is("solid")) {
      lines.expect("a keyword of STL", 0);
    }
  }
  if (!ended) fail(name, " is cut short: its last line does not start with 'endsolid'");
  check_triangles(out.triangles, name);
  out.bytes += "endsolid body\n";
  return out;
}

inline Screened screen_stl(std::string bytes, std::string_view name) {
  constexpr std::size_t title = 80, header = 84, each = 50;
  if (bytes.size() < header) return screen_ascii_stl(bytes, name);
  std::uint64_t count = 0;
  for (std::size_t n = header; n-- > title;)
    count = count << 8 | static_cast<unsigned char>(bytes[n]);
  if (bytes.size() == header + each * count) {
    check_triangles(count, name);
    std::fill_n(bytes.begin(), title, ' ');
    return {std::move(bytes), 3 * count, count, true};
  }
  // The count's high byte is 0 in a binary file. In UTF-16, so is every other byte.
  if (bytes.find('\0', title) != bytes.npos && !bytes.starts_with("\xFF\xFE") &&
      !bytes.starts_with("\xFE\xFF")) {
    fail(name, " is cut short or is not STL: a binary file of ", count, " triangles has ",
         header + each * count, " bytes, but it has ", bytes.size());
  }
  return screen_ascii_stl(bytes, name);
}

/// Colours, normals and texture coordinates are left out. Assimp drops faces with more than 9
/// corners, and cuts some concave ones wrongly, so it gets only triangles.
inline Screened screen_off(std::string_view text, std::string_view name) {
  Lines lines(text, name);
  const auto advance = [&](std::string_view what) {
    if (!lines.next()) fail(name, " is cut short: it lacks ", what);
  };
  advance("a header");
  if (!to_number<std::uint64_t>(lines.words[0])) {
    std::string_view key = lines.words[0];
    for (const std::string_view prefix : {"ST", "C", "N"}) {
      if (same_letters(key.substr(0, prefix.size()), prefix)) key.remove_prefix(prefix.size());
    }
    if (!same_letters(key, "OFF")) lines.expect("OFF, COFF or NOFF", 0);
    lines.words.erase(lines.words.begin());
    if (lines.words.empty()) advance("the counts");
  }
  Screened out;
  out.vertices = lines.integer(0, "the number of vertices");
  const std::uint64_t faces = lines.integer(1, "the number of faces");
  if (lines.words.size() > 3) lines.expect("the end of the line", 3);
  const std::string counts = concat(out.vertices, " vertices and ", faces, " faces");
  if (std::max(out.vertices, faces) > text.size())
    lines.refuse(concat("the file is too short for ", counts));
  const std::string some = "some of its " + counts;
  for (std::uint64_t v = 0; v < out.vertices; ++v) {
    advance(some);
    lines.copy_point(0, out.bytes);
  }
  for (std::uint64_t f = 0; f < faces; ++f) {
    advance(some);
    const std::uint64_t corners = lines.integer(0, "the number of a face's corners");
    if (corners < 3 || corners > max_corners)
      lines.refuse(concat("a face must have 3 to ", max_corners, " corners, but has ", corners));
    const auto index = [&](std::size_t n) {
      const std::uint64_t v = lines.integer(n, "a vertex's index");
      if (v >= out.vertices)
        lines.refuse(concat("index ", v, " is out of range for ", out.vertices, " vertices"));
      return " " + std::to_string(v);
    };
    out.triangles += corners - 2;
    if (out.triangles > flow::Surface::max_triangles) continue;
    for (std::size_t n = 2; n < corners; ++n)
      out.bytes += "3" + index(1) + index(n) + index(n + 1) + "\n";
    out.corners.push_back(static_cast<int>(corners));
  }
  if (lines.next()) lines.refuse("the file goes on after its " + counts);
  check_triangles(out.triangles, name);
  out.bytes.insert(0, concat("OFF\n", out.vertices, " ", out.triangles, " 0\n"));
  return out;
}

inline std::string read_bytes(const std::filesystem::path& path, std::string_view name) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) fail(name, " cannot be read: ", error.message());
  if (std::filesystem::is_directory(status)) fail(name, " is a folder, not a file");
  const std::uintmax_t size = std::filesystem::file_size(path, error);
  if (error) fail(name, " is not a regular file");
  if (size == 0) fail(name, " is empty");
  if (size > max_file_bytes) fail(name, " may have ", max_file_bytes, " bytes, but has ", size);
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)))
    fail(name, " cannot be read: check its permissions");
  return bytes;
}

/// Cuts each fan's polygon anew, since a fan may leave a concave one.
inline std::vector<Triple<int>> recut(const std::vector<Triple<double>>& vertices,
                                      const std::vector<Triple<int>>& fans,
                                      const std::vector<int>& corners, std::string_view name) {
  std::vector<Triple<int>> triangles;
  for (const int count : corners) {
    const Triple<int>* fan = &fans[triangles.size()];
    std::vector<int> ring = {fan[0][0], fan[0][1]};
    for (int n = 0; n < count - 2; ++n) ring.push_back(fan[n][2]);
    if (!facets::triangulate(vertices, std::move(ring), triangles))
      fail(name, " has a face that crosses itself, at ", facets::to_text(vertices[fan[0][0]]));
  }
  return triangles;
}

/// Refuses a body whose shape is lost when Assimp rounds its text to single precision.
inline void check_precision(const std::vector<Triple<double>>& vertices,
                            const std::vector<Triple<int>>& triangles, std::string_view name) {
  facets::Box box;
  for (const Triple<int>& triangle : triangles) {
    for (const int v : triangle.at) box.add(vertices[v]);
  }
  if (std::sqrt(box.squared_distance({0, 0, 0})) * std::numeric_limits<ai_real>::epsilon() >
      std::ldexp(box.diagonal(), -12)) {
    fail(name, " lies too far from the origin for single precision, at ",
         facets::to_text(box.lower), ": save it nearer, and shift it");
  }
}

}  // namespace detail

/// Reads ASCII or binary STL, or OFF, as the name's ending says.
/// A vertex x is read in single precision, and goes to scale x + shift.
inline flow::Surface read_surface(const std::filesystem::path& path, double scale = 1,
                                  const Triple<double>& shift = {}) {
  using detail::fail;
  const std::string name = path.string();
  const std::string ending = heddle::detail::lower_case(path.extension().string());
  const bool stl = ending == ".stl";
  if (!stl && ending != ".off")
    fail(name, " must end in .stl or .off, but has the ending '", path.extension().string(), "'");
  if (scale == 0 || !std::isfinite(scale + shift[0] + shift[1] + shift[2]))
    fail(name, " needs a finite scale other than 0, and a finite shift");
  const detail::Screened file = stl ? detail::screen_stl(detail::read_bytes(path, name), name)
                                    : detail::screen_off(detail::read_bytes(path, name), name);

  Assimp::Importer importer;
  const aiScene* scene =
      importer.ReadFileFromMemory(file.bytes.data(), file.bytes.size(), 0, stl ? "stl" : "off");
  if (scene == nullptr || scene->mNumMeshes != 1)
    fail(name, " was refused by Assimp: ", importer.GetErrorString());
  const aiMesh& mesh = *scene->mMeshes[0];
  if (mesh.mNumVertices != file.vertices || mesh.mNumFaces != file.triangles)
    fail(name, " has ", file.triangles, " triangles, but Assimp found ", mesh.mNumFaces);
  std::vector<Triple<double>> vertices(mesh.mNumVertices);
  for (unsigned v = 0; v < mesh.mNumVertices; ++v)
    vertices[v] = {mesh.mVertices[v].x, mesh.mVertices[v].y, mesh.mVertices[v].z};
  std::vector<Triple<int>> triangles(mesh.mNumFaces);
  for (unsigned f = 0; f < mesh.mNumFaces; ++f) {
    for (int n = 0; n < 3; ++n) triangles[f][n] = static_cast<int>(mesh.mFaces[f].mIndices[n]);
  }
  importer.FreeScene();
  if (!file.binary) detail::check_precision(vertices, triangles, name);
  if (!stl) triangles = detail::recut(vertices, triangles, file.corners, name);
  for (Triple<double>& x : vertices) {
    for (int d = 0; d < 3; ++d) x[d] = std::fma(scale, x[d], shift[d]);
  }
  return {vertices, triangles, name};
}

}  // namespace heddle::assimp
