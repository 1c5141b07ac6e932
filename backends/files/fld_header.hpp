// The header of a Nek field file, and the names of the files of one output.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <iomanip>
#include <ios>
#include <string>
#include <string_view>

#include <heddle/core/error.hpp>
#include <heddle/core/text.hpp>
#include <heddle/mesh/formats/fortran.hpp>

namespace heddle::files::detail {

using heddle::detail::concat;
using heddle::detail::fail;

/// After the header come a byte-order mark, an int32 id for each element, and the groups of fields:
/// X, U, P, T, then each scalar. A group goes element by element, and within that by component.
struct FldHeader {
  static constexpr int bytes = 132;
  static constexpr int most_points = 99, most_scalars = 99, most_files = 999'999;
  static constexpr std::int64_t most_elements = INT32_MAX, most_steps = 999'999'999;

  int word_size = 8;
  int lx = 0;
  int dimension = 3;
  std::int64_t elements = 0;  ///< in this file
  std::int64_t all_elements = 0;
  double time = 0;
  std::int64_t step = 0;
  int file = 0;
  int files = 1;
  std::string letters;  ///< those of "XUPT" that are present
  int scalars = 0;
  bool gauss_pressure = false;  ///< whether P is on the lx - 2 Gauss points of Nek's PN-PN-2 method

  friend bool operator==(const FldHeader&, const FldHeader&) = default;

  /// Of one element in the file.
  std::int64_t points() const { return std::int64_t{lx} * lx * (dimension == 3 ? lx : 1); }

  int components(char letter) const { return letter == 'X' || letter == 'U' ? dimension : 1; }

  /// A letter for each group, with an S for each scalar.
  std::string groups() const { return letters + std::string(scalars, 'S'); }

  /// Its id and all its fields.
  std::int64_t element_bytes() const {
    std::int64_t size = 4;
    for (const char letter : groups()) size += components(letter) * points() * word_size;
    return size;
  }
};

inline void check_range(const char* name, std::int64_t value, std::int64_t low, std::int64_t high) {
  if (value < low || value > high) fail(name, " must be from ", low, " to ", high, ", not ", value);
}

inline std::string zero_padded(std::int64_t number, std::size_t width) {
  const std::string digits = std::to_string(number);
  return std::string(std::max(width, digits.size()) - digits.size(), '0') + digits;
}

/// In Nek5000's columns, by which Neko reads it.
inline std::string print_fld_header(const FldHeader& h) {
  std::string text = "#std";
  const auto put = [&](int width, std::int64_t value) {
    text += concat(' ', std::setw(width), value);
  };
  put(1, h.word_size);
  for (const int points : {h.lx, h.lx, h.dimension == 3 ? h.lx : 1}) put(2, points);
  put(10, h.elements);
  put(10, h.all_elements);
  text +=
      concat(' ', std::scientific, std::uppercase, std::setprecision(12), std::setw(20), h.time);
  put(9, h.step);
  put(6, h.file);
  put(6, h.files);
  std::string code = h.letters + (h.scalars > 0 ? 'S' + zero_padded(h.scalars, 2) : "");
  code.resize(10, ' ');
  text += ' ' + code + "  1.0000000E+00 F";  // the thermodynamic pressure, and gauss_pressure
  text.resize(FldHeader::bytes, ' ');
  return text;
}

/// Reads the letters, such as XUPTS02, and the optional values after them.
inline void parse_fld_contents(std::string_view text, FldHeader& header) {
  std::string_view rest = text;
  for (const char letter : std::string_view("XUPT")) {
    if (!rest.starts_with(letter)) continue;
    header.letters += letter;
    rest.remove_prefix(1);
  }
  if (rest.starts_with('S') && rest.size() >= 3) {
    header.scalars = mesh::detail::parse<int>(rest.substr(1, 2)).value_or(-1);
    rest.remove_prefix(3);
  }
  if (header.scalars < 0 || header.groups().empty() || (!rest.empty() && rest[0] != ' ')) {
    fail("its header names the fields ", mesh::detail::excerpt(text.substr(0, text.find(' '))),
         ", and only X, U, P, T and S with a count are known, in this order");
  }
  mesh::detail::ListDirected extras(rest);
  header.gauss_pressure = extras.next() && extras.rest().starts_with('T');
}

inline FldHeader parse_fld_header(std::string text) {
  if (!text.starts_with("#std"))
    fail("it does not start with #std, as a Nek field file such as run0.f00001 does");
  std::ranges::replace(text, '\0', ' ');
  mesh::detail::ListDirected list(std::string_view(text).substr(4));
  const auto integer = [&](const char* name, std::int64_t low, std::int64_t high) {
    const double value = list.next().value_or(NAN);
    if (!(value >= static_cast<double>(low) && value <= static_cast<double>(high)) ||
        value != std::trunc(value))
      fail("its header is damaged: ", name, " is no integer from ", low, " to ", high);
    return static_cast<int>(value);
  };
  FldHeader h;
  h.word_size = integer("the word size", 4, 8);
  if (h.word_size % 4 != 0) fail("its words have ", h.word_size, " bytes, and not 4 or 8");
  h.lx = integer("nx", 2, FldHeader::most_points);
  const int ly = integer("ny", 1, FldHeader::most_points);
  const int lz = integer("nz", 1, FldHeader::most_points);
  if (ly != h.lx || (lz != h.lx && lz != 1))
    fail("its elements have ", h.lx, " x ", ly, " x ", lz,
         " points, and not as many along each axis");
  h.dimension = lz == 1 ? 2 : 3;
  h.elements = integer("the count of elements", 0, FldHeader::most_elements);
  h.all_elements =
      integer("the count of elements in all files", h.elements, FldHeader::most_elements);
  h.time = list.next().value_or(NAN);
  if (!std::isfinite(h.time)) fail("its header is damaged: the time is no finite number");
  h.step = integer("the step", INT32_MIN, INT32_MAX);
  h.file = integer("the file's number", 0, FldHeader::most_files);
  h.files = integer("the count of files", 1, FldHeader::most_files);
  parse_fld_contents(list.rest(), h);
  return h;
}

/// Nek5000 gives a file's number as many digits as the count of files has.
inline std::string file_digits(int file, int files) {
  return zero_padded(file, std::to_string(files).size());
}

/// The path of another file of the output, given that of file `known`: run1.f00001 beside
/// run0.f00001, or A1/run1.f00001 beside A0/run0.f00001.
inline std::filesystem::path sibling_file(const std::filesystem::path& path, int known, int file,
                                          int files) {
  if (files == 1) return path;
  const std::string own = file_digits(known, files);
  const std::string other = file_digits(file, files);
  std::string stem = path.stem().string();
  if (!stem.ends_with(own)) {
    fail("as file ", known, " of ", files, ", it needs a name that ends in ", own,
         " before the extension");
  }
  stem.replace(stem.size() - own.size(), own.size(), other);
  std::filesystem::path folder = path.parent_path();
  if (folder.filename() == 'A' + own) folder.replace_filename('A' + other);
  return folder / (stem + path.extension().string());
}

}  // namespace heddle::files::detail
