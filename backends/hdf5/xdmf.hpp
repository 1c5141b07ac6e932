// The index that makes a flow's snapshots a time series.
#pragma once

#include <array>
#include <boost/locale/encoding_utf.hpp>
#include <boost/property_tree/detail/xml_parser_utils.hpp>
#include <iomanip>
#include <limits>

#include <heddle/backends/posix/text_file.hpp>
#include <heddle/flow/block.hpp>
#include <heddle/flow/gas.hpp>

namespace heddle::hdf5 {

/// What the index says of one snapshot.
struct Frame {
  std::int64_t step;
  double time;
  int blocks;
  unsigned variables;      ///< a bit for each of detail::variable_names
  int bytes = 8;           ///< of a value
  std::int64_t mesh = -1;  ///< the step of its mesh file, or -1 if it holds its own mesh
};

namespace detail {

using heddle::detail::concat;

/// Restart files hold these places.
inline constexpr std::array variable_names{"rho", "rhu",     "rhv",     "rhw",     "rhe",     "u",
                                           "v",   "w",       "T",       "p",       "H",       "c",
                                           "phi", "order_x", "order_y", "order_z", "fraction"};
inline constexpr int phi_at = 12, orders_at = 13, fraction_at = 16;
inline constexpr unsigned gas_variables = (1U << phi_at) - 1, order_variables = 7U << orders_at,
                          body_variables = 1U << phi_at | 1U << fraction_at;

/// As bits. The names may have any letter case.
inline unsigned variables_named(const std::vector<std::string>& names) {
  unsigned bits = 0;
  for (const std::string& name : names) {
    const auto found = std::ranges::find_if(variable_names, [&](const char* known) {
      return heddle::detail::same_letters(name, known);
    });
    if (found == variable_names.end())
      heddle::detail::fail('"', name, "\" is none of ",
                           heddle::detail::join(std::vector<std::string>(variable_names.begin(),
                                                                         variable_names.end())));
    bits |= 1U << (found - variable_names.begin());
  }
  return bits;
}

inline constexpr const char* name_rule =
    "XDMF needs a name in UTF-8, without a colon or a control character";

inline bool suits_xdmf(const std::filesystem::path& base) {
  const std::string name = base.filename();
  return std::ranges::none_of(name,
                              [](unsigned char letter) { return letter == ':' || letter < ' '; }) &&
         boost::locale::conv::utf_to_utf<char>(name) == name;
}

/// As in "sod-000000120".
inline std::string at_step(const std::filesystem::path& base, std::int64_t step) {
  return concat(base.string(), '-', std::setw(9), std::setfill('0'), step);
}

inline std::string mesh_file(const std::filesystem::path& base, const Frame& frame) {
  return (frame.mesh < 0 ? at_step(base, frame.step)
                         : at_step(base.string() + "-mesh", frame.mesh)) +
         ".h5";
}

inline flow::BlockShape corners_of(const flow::BlockShape& shape) {
  return {{shape.cells[0] + 1, shape.cells[1] + 1, shape.cells[2] + 1}};
}

inline bool needs_long_indices(const flow::BlockShape& shape, int blocks) {
  return blocks * corners_of(shape).size() > std::numeric_limits<std::int32_t>::max();
}

inline constexpr const char* index_head =
    "<?xml version=\"1.0\"?>\n<Xdmf Version=\"2.0\">\n<Domain>\n<Grid Name=\"flow\" "
    "GridType=\"Collection\" CollectionType=\"Temporal\">\n";
inline constexpr const char* index_tail = "</Grid>\n</Domain>\n</Xdmf>\n";

inline std::string describe(const std::filesystem::path& base, const flow::BlockShape& shape,
                            const Frame& frame) {
  const std::int64_t cells = frame.blocks * shape.size();
  const std::string mesh = mesh_file(base.filename(), frame);
  const auto item = [&](const std::string& file, const char* name, const std::string& size,
                        const char* type, int bytes) {
    return concat("<DataItem Dimensions=\"", size, "\" NumberType=\"", type, "\" Precision=\"",
                  bytes, "\" Format=\"HDF\">",
                  boost::property_tree::xml_parser::encode_char_entities(file), ":/", name,
                  "</DataItem>");
  };
  std::string text = concat(
      "<Grid Name=\"cells\" GridType=\"Uniform\">\n<Time Value=\"",
      heddle::detail::exact(frame.time),
      "\"/>\n<Topology TopologyType=\"Hexahedron\" NumberOfElements=\"", cells, "\">",
      item(mesh, "hexahedra", concat(cells, " 8"), "Int",
           needs_long_indices(shape, frame.blocks) ? 8 : 4),
      "</Topology>\n<Geometry GeometryType=\"XYZ\">",
      item(mesh, "points", concat(frame.blocks * corners_of(shape).size(), " 3"), "Float", 8),
      "</Geometry>\n");
  for (std::size_t n = 0; n < variable_names.size(); ++n) {
    if (!(frame.variables >> n & 1)) continue;
    text += concat("<Attribute Name=\"", variable_names.at(n),
                   "\" AttributeType=\"Scalar\" Center=\"Cell\">",
                   item(at_step(base.filename(), frame.step) + ".h5", variable_names.at(n),
                        concat(cells), "Float", frame.bytes),
                   "</Attribute>\n");
  }
  return text + "</Grid>\n";
}

}  // namespace detail
}  // namespace heddle::hdf5
