// VTK's XML formats for unstructured grids, which ParaView and VisIt read.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <ostream>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/backends/posix/draft.hpp>
#include <heddle/core/error.hpp>
#include <heddle/core/text.hpp>

namespace heddle::files {

using NamedField = std::pair<std::string, std::span<const double>>;

namespace detail {

inline std::string xml_escape(std::string_view text) {
  std::string result;
  for (const char c : text) {
    result += c == '&'               ? "&amp;"
              : c == '<'             ? "&lt;"
              : c == '>'             ? "&gt;"
              : c == '"'             ? "&quot;"
              : c >= '\0' && c < ' ' ? " "
                                     : std::string(1, c);
  }
  return result;
}

inline void check_names(const std::vector<NamedField>& fields) {
  std::set<std::string_view> seen;
  for (const NamedField& field : fields) {
    if (field.first.empty()) heddle::detail::fail("a field has no name");
    if (!seen.insert(field.first).second)
      heddle::detail::fail("two fields are named ", field.first);
  }
}

/// Writes one appended array: its size in bytes, then item(0) to item(count - 1).
template <std::invocable<std::int64_t> Item>
void append_array(std::ostream& out, std::int64_t count, const Item& item) {
  const auto put = [&](const auto& value) {
    out.write(reinterpret_cast<const char*>(&value), sizeof value);
  };
  put(static_cast<std::uint64_t>(count) * sizeof(item(0)));
  for (std::int64_t n = 0; n < count && out; ++n) put(item(n));
}

inline void begin_vtk_file(std::ostream& out, const char* type) {
  out.imbue(std::locale::classic());
  out << "<?xml version=\"1.0\"?>\n<VTKFile type=\"" << type << "\" version=\"1.0\" byte_order=\""
      << (std::endian::native == std::endian::little ? "LittleEndian" : "BigEndian")
      << "\" header_type=\"UInt64\">\n";
}

inline void write_vtu_header(std::ostream& out, std::int64_t points, std::int64_t cells,
                             const std::vector<NamedField>& fields) {
  std::int64_t offset = 0;
  const auto array = [&](const char* type, std::string_view name, int components,
                         std::int64_t bytes) {
    return heddle::detail::concat("<DataArray type=\"", type, "\" Name=\"", xml_escape(name),
                                  "\" NumberOfComponents=\"", components,
                                  "\" format=\"appended\" offset=\"",
                                  std::exchange(offset, offset + 8 + bytes), "\"/>\n");
  };
  begin_vtk_file(out, "UnstructuredGrid");
  out << "<UnstructuredGrid>\n<Piece NumberOfPoints=\"" << points << "\" NumberOfCells=\"" << cells
      << "\">\n";
  out << "<Points>\n" << array("Float64", "points", 3, 24 * points) << "</Points>\n<Cells>\n";
  out << array("Int64", "connectivity", 1, 64 * cells);
  out << array("Int64", "offsets", 1, 8 * cells);
  out << array("UInt8", "types", 1, cells) << "</Cells>\n<PointData>\n";
  for (const NamedField& field : fields) out << array("Float64", field.first, 1, 8 * points);
  out << "</PointData>\n</Piece>\n</UnstructuredGrid>\n<AppendedData encoding=\"raw\">\n_";
}

}  // namespace detail

/// Writes spectral-element fields for ParaView, each element as (lx - 1)^3 linear hexahedra.
/// All arrays hold point (i, j, k) of element e at i + lx (j + lx (k + lx e)).
inline void write_vtu(const std::filesystem::path& path, int lx, std::span<const double> x,
                      std::span<const double> y, std::span<const double> z,
                      const std::vector<NamedField>& fields) {
  using heddle::detail::fail;
  const std::int64_t points = std::ssize(x), n = lx, m = n - 1;
  if (lx < 2 || lx > 1024) fail("lx must be from 2 to 1024, not ", lx);
  if (points % (n * n * n) != 0) fail("x must hold a multiple of lx^3 values, not ", points);
  const auto check_size = [&](std::string_view name, std::span<const double> values) {
    if (values.size() != x.size())
      fail(name, " must hold ", points, " values, not ", values.size());
  };
  check_size("y", y);
  check_size("z", z);
  for (const auto& [name, values] : fields) check_size(name, values);
  detail::check_names(fields);

  const std::int64_t cells = points / (n * n * n) * m * m * m;
  heddle::detail::Draft out(path);
  detail::write_vtu_header(out, points, cells, fields);
  detail::append_array(out, points, [&](std::int64_t p) { return std::array{x[p], y[p], z[p]}; });
  detail::append_array(out, cells, [&](std::int64_t c) {
    const std::int64_t low = c % m + n * (c / m % m + n * (c / m / m % m + n * (c / m / m / m)));
    const std::int64_t top = low + n * n;
    return std::array{low, low + 1, low + n + 1, low + n, top, top + 1, top + n + 1, top + n};
  });
  detail::append_array(out, cells, [](std::int64_t c) { return 8 * (c + 1); });
  constexpr std::uint8_t vtk_hexahedron = 12;
  detail::append_array(out, cells, [](std::int64_t) { return vtk_hexahedron; });
  for (const NamedField& field : fields) {
    detail::append_array(out, points, [&](std::int64_t p) { return field.second[p]; });
  }
  out << "\n</AppendedData>\n</VTKFile>\n";
  out.commit();
}

/// Where a piece of the given .pvtu file lies: u_3.vtu beside u.pvtu.
inline std::filesystem::path piece_of(const std::filesystem::path& list, int piece) {
  if (piece < 0) heddle::detail::fail("piece must be 0 or more, not ", piece);
  return list.parent_path() / (list.stem().string() + '_' + std::to_string(piece) + ".vtu");
}

/// Writes the file that joins the pieces. Only the fields' names are used.
inline void write_pvtu(const std::filesystem::path& path, int pieces,
                       const std::vector<NamedField>& fields) {
  if (pieces < 1) heddle::detail::fail("pieces must be 1 or more, not ", pieces);
  detail::check_names(fields);
  heddle::detail::Draft out(path);
  detail::begin_vtk_file(out, "PUnstructuredGrid");
  out << "<PUnstructuredGrid GhostLevel=\"0\">\n<PPoints>\n"
         "<PDataArray type=\"Float64\" Name=\"points\" "
         "NumberOfComponents=\"3\"/>\n</PPoints>\n<PPointData>\n";
  for (const NamedField& field : fields) {
    out << "<PDataArray type=\"Float64\" Name=\"" << detail::xml_escape(field.first)
        << "\" NumberOfComponents=\"1\"/>\n";
  }
  out << "</PPointData>\n";
  for (int piece = 0; piece < pieces; ++piece) {
    out << "<Piece Source=\"" << detail::xml_escape(piece_of(path, piece).filename().string())
        << "\"/>\n";
  }
  out << "</PUnstructuredGrid>\n</VTKFile>\n";
  out.commit();
}

}  // namespace heddle::files
