// The .nek5000 file, which lists a run's outputs for ParaView, VisIt and Neko.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/backends/files/fld_header.hpp>
#include <heddle/backends/posix/draft.hpp>
#include <heddle/mesh/formats/input.hpp>

namespace heddle::files {
namespace detail {

inline constexpr int most_outputs = 99'999;

/// Fills in printf's %d or %0Nd. The last is the output's number, and any before it are the file's.
inline std::string first_file_name(std::string pattern, int number) {
  int value = number;
  for (auto at = pattern.rfind('%'); at != std::string::npos; at = pattern.rfind('%')) {
    const std::size_t end = pattern.find_first_not_of(mesh::detail::decimal_digits, at + 1);
    if (end > at + 3 || pattern[end] != 'd')
      fail("its filetemplate has ", mesh::detail::excerpt(pattern.substr(at)),
           " where a number's form such as %05d belongs");
    const int width = mesh::detail::parse<int>(pattern.substr(at + 1, end - at - 1)).value_or(0);
    pattern.replace(at, end + 1 - at, zero_padded(value, width));
    value = 0;
  }
  return pattern;
}

inline std::string file_template(const std::filesystem::path& index, int files) {
  check_range("files", files, 1, FldHeader::most_files);
  const std::string name = index.stem().string();
  if (name.find_first_of("% \t\r\n") != std::string::npos)
    fail("the name of an index must have no blank and no %, not '", name, "'");
  return concat(name, "%0", file_digits(0, files).size(), "d.f%05d");
}

inline std::vector<std::filesystem::path> parse_fld_index(const std::filesystem::path& index) {
  mesh::detail::Input input(index);
  std::string pattern;
  std::optional<int> first, count;
  while (input.skip_blanks()) {
    const std::string_view line = input.line();
    const std::size_t colon = line.find(':');
    const std::string key = heddle::detail::lower_case(mesh::detail::trim(line.substr(0, colon)));
    const std::string_view value = mesh::detail::trim(line.substr(colon + 1));
    if (key == "filetemplate") pattern = value;
    if (key == "firsttimestep") first = mesh::detail::parse<int>(value);
    if (key == "numtimesteps") count = mesh::detail::parse<int>(value);
  }
  if (pattern.find('%') == std::string::npos || !first || !count)
    fail("it needs a filetemplate such as run%01d.f%05d, a firsttimestep and a numtimesteps");
  check_range("firsttimestep", *first, 0, most_outputs);
  check_range("numtimesteps", *count, 0, most_outputs + 1 - *first);
  if (pattern.size() > 255) fail("its filetemplate has more than 255 characters");
  std::vector<std::filesystem::path> paths;
  paths.reserve(*count);
  for (int n = 0; n < *count; ++n)
    paths.push_back(index.parent_path() / first_file_name(pattern, *first + n));
  return paths;
}

}  // namespace detail

/// Where an output of the given index lies: run0.f00007 beside run.nek5000. If it is split over
/// several files, this is the first.
inline std::filesystem::path fld_path(const std::filesystem::path& index, int number,
                                      int files = 1) {
  detail::check_range("number", number, 0, detail::most_outputs);
  return index.parent_path() / detail::first_file_name(detail::file_template(index, files), number);
}

/// Writes the index of the outputs from `first` to `last`.
inline void write_fld_index(const std::filesystem::path& index, int first, int last,
                            int files = 1) {
  detail::check_range("first", first, 0, detail::most_outputs);
  detail::check_range("last", last, first, detail::most_outputs);
  heddle::detail::replace_file(
      index,
      detail::concat("filetemplate: ", detail::file_template(index, files),
                     "\nfirsttimestep: ", first, "\nnumtimesteps: ", last - first + 1, '\n'));
}

/// The first file of each output that an index lists.
inline std::vector<std::filesystem::path> read_fld_index(const std::filesystem::path& index) {
  return mesh::detail::naming_file("read the index", index,
                                   [&] { return detail::parse_fld_index(index); });
}

}  // namespace heddle::files
