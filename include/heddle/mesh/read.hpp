#pragma once

#include <filesystem>
#include <ios>
#include <string>
#include <string_view>

#include <heddle/core/error.hpp>
#include <heddle/core/text.hpp>
#include <heddle/mesh/formats/gmsh.hpp>
#include <heddle/mesh/formats/nmsh.hpp>
#include <heddle/mesh/formats/re2.hpp>
#include <heddle/mesh/mesh.hpp>

namespace heddle::mesh {
namespace detail {

inline Mesh read_any(const std::filesystem::path& path) {
  Input input(path);
  const std::string head = input.head(4096);
  const std::string extension = heddle::detail::upper_case(path.extension().string());
  if (head.starts_with("#v0")) return Re2Reader(input).read();
  if (head.starts_with("#std")) fail("it is a Nek field file (a solution), not a mesh");
  if (head.find("$MeshFormat") != std::string::npos) {
    if (head.starts_with("\xEF\xBB\xBF")) input.bytes(3);  // UTF-8's byte-order mark
    return GmshReader(input).read();
  }
  // A .nmsh file has no signature, only its dimension in the second word.
  const bool has_dimension = head.find(std::string_view("\3\0\0\0", 4), 4) == 4;
  if (extension == ".NMSH" || has_dimension) return NmshReader(input).read();
  fail("its format is unknown (expected Nek5000 .re2, Neko .nmsh, or Gmsh .msh 2.2 or 4.1)");
}

}  // namespace detail

/// Reads a Nek5000 .re2, Neko .nmsh or Gmsh .msh file; the content tells which. A file that cannot
/// be used throws an Error that names it and the cause.
inline Mesh read(const std::filesystem::path& path) {
  const auto refuse = [&](const std::exception& cause) {
    return Error("cannot read the mesh '" + path.string() + "': " + cause.what());
  };
  try {
    return detail::read_any(path);
  } catch (const Error& cause) {
    throw refuse(cause);
  } catch (const std::ios_base::failure& cause) {
    throw refuse(cause);
  }
}

}  // namespace heddle::mesh
