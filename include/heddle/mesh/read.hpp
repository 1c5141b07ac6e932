#pragma once

#include <filesystem>
#include <string>

#include <heddle/core/error.hpp>
#include <heddle/core/text.hpp>
#include <heddle/mesh/formats/gmsh.hpp>
#include <heddle/mesh/formats/nmsh.hpp>
#include <heddle/mesh/formats/re2.hpp>
#include <heddle/mesh/formats/rea.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh {
namespace detail {

enum class Format { re2, gmsh, nmsh, rea };

inline Format format_of(Input& input, const std::filesystem::path& path) {
  const std::string head = input.head(4096);
  const std::string extension = heddle::detail::upper_case(path.extension().string());
  if (head.starts_with("#v0")) return Format::re2;
  if (head.starts_with("#std")) fail("it is a Nek field file (a solution), not a mesh");
  if (head.find("$MeshFormat") != std::string::npos) return Format::gmsh;
  if (has_nmsh_dimension(head)) return Format::nmsh;
  const bool has_rea_heading = heddle::detail::upper_case(head).find("NEKTON") != std::string::npos;
  if (extension == ".REA" || has_rea_heading) return Format::rea;
  if (extension == ".NMSH") return Format::nmsh;
  fail("its format is unknown (expected Nek5000 .re2 or .rea, Neko .nmsh, or Gmsh .msh)");
}

inline Mesh read_any(const std::filesystem::path& path) {
  Input input(path);
  const Format format = format_of(input, path);
  if (format == Format::re2) return read_whole(Re2Reader(input));
  if (format == Format::nmsh) return read_whole(NmshReader(input));
  if (format == Format::rea) return ReaReader(input, path).read();
  if (input.head(3) == "\xEF\xBB\xBF") input.bytes(3);  // UTF-8's byte-order mark
  return GmshReader(input).read();
}

}  // namespace detail

/// Reads a Nek5000 .re2 or .rea, Neko .nmsh or Gmsh .msh file; the content tells which. A plane
/// mesh becomes a slab. A file that cannot be used throws an Error that names it and the cause.
inline Mesh read(const std::filesystem::path& path) {
  return detail::naming_file("read the mesh", path, [&] { return detail::read_any(path); });
}

}  // namespace heddle::mesh
