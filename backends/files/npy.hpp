// NumPy's .npy format, versions 1 to 3.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <ostream>
#include <regex>
#include <span>
#include <string>

#include <heddle/backends/files/matrices.hpp>

namespace heddle::files::detail {

static_assert(std::endian::native == std::endian::little);

inline constexpr std::string_view npy_magic = "\x93NUMPY";

using Reader = double (*)(const char* at, bool big_endian);

template <class T>
  requires std::is_arithmetic_v<T>
double read_as(const char* at, bool big_endian) {
  std::array<char, sizeof(T)> bytes{};
  std::copy_n(at, sizeof(T), bytes.begin());
  if (big_endian) std::ranges::reverse(bytes);
  return static_cast<double>(std::bit_cast<T>(bytes));
}

inline const std::map<std::string, Reader> readers{
    {"f4", read_as<float>},         {"f8", read_as<double>},        {"c8", read_as<float>},
    {"c16", read_as<double>},       {"i1", read_as<std::int8_t>},   {"i2", read_as<std::int16_t>},
    {"i4", read_as<std::int32_t>},  {"i8", read_as<std::int64_t>},  {"u1", read_as<std::uint8_t>},
    {"u2", read_as<std::uint16_t>}, {"u4", read_as<std::uint32_t>}, {"u8", read_as<std::uint64_t>},
    {"b1", read_as<std::uint8_t>}};

/// The group of `pattern`, which follows the key in the header's dictionary.
inline std::string field(const std::string& header, const std::string& key,
                         const std::string& pattern) {
  std::smatch found;
  if (!std::regex_search(header, found, std::regex(key + R"(['"]\s*:\s*)" + pattern))) {
    fail("its header has no plain '", key, "'");
  }
  return found[1];
}

inline Matrices parse_npy(std::string_view bytes, const CheckExtents& check = {}) {
  if (bytes.size() < 12) fail("it ends within its header");
  if (bytes[6] < 1 || bytes[6] > 3)
    fail("it has version ", int{bytes[6]}, " of the .npy format, and 1 to 3 are known");
  const std::size_t start = bytes[6] == 1 ? 10 : 12;
  const auto length = static_cast<std::size_t>(
      (start == 10 ? read_as<std::uint16_t> : read_as<std::uint32_t>)(&bytes[8], false));
  if (length > 10000) fail("its header has ", length, " bytes, but the limit is 10000");
  if (start + length > bytes.size()) fail("it ends within its header");
  const std::string header(bytes.substr(start, length));
  bytes.remove_prefix(start + length);

  const std::string descr = field(header, "descr", R"(['"]([<>|=]\w{1,8})['"])"),
                    type = descr.substr(1);
  if (!readers.contains(type))
    fail("its type is ", type,
         ", but must be float32, float64, complex64, complex128, an integer or bool");
  const bool by_columns = field(header, "fortran_order", "(True|False)") == "True";
  const std::string extents = field(header, "shape", R"(\(((\s*\d{1,18}L?\s*(,|(?=\))))*\s*)\))");
  std::vector<Index> shape;
  const std::regex number(R"(\d+)");
  for (std::sregex_iterator at(extents.begin(), extents.end(), number), end; at != end; ++at)
    shape.push_back(std::stoll(at->str()));
  if (shape.size() < 2) {
    fail("its shape is (", join(shape), "), but must be that of a matrix or a batch of them");
  }

  Matrices x{1,
             shape.end()[-2],
             shape.back(),
             {shape.begin(), shape.end() - 2},
             type[0] == 'c',
             type == "f4" || type == "c8"};
  for (const Index extent : x.batch) {
    x.count *= std::min(extent, x.most_matrices + 1);
    if (x.count > x.most_matrices)
      fail("its batch is (", join(x.batch), "), but the limit is ", x.most_matrices, " matrices");
  }
  check_limits(x, check);
  const Index size = std::stoi(type.substr(1)), count = x.count * x.m * x.n;
  if (count * size != std::ssize(bytes))
    fail("its shape needs ", count * size, " bytes of data, but it has ", bytes.size());
  x.entries.resize(count);
  const Reader reader = readers.at(type);
  const auto last_fastest = [&](Index first_fastest) {
    Index b = 0;
    for (const Index extent : x.batch) {
      b = b * extent + first_fastest % extent;
      first_fastest /= extent;
    }
    return b;
  };
  for (Index at = 0; at < count; ++at) {
    const char* const entry = &bytes[at * size];
    (by_columns ? x(last_fastest(at % x.count), at / x.count % x.m, at / x.count / x.m)
                : x(at / x.n / x.m, at / x.n % x.m, at % x.n)) = {
        reader(entry, descr[0] == '>'), x.complex ? reader(entry + size / 2, descr[0] == '>') : 0};
  }
  return x;
}

/// The data follow, with the last index fastest. `type` is NumPy's, as "c16" is.
inline void print_npy_header(std::ostream& out, std::string_view type,
                             std::span<const Index> shape) {
  std::string header = heddle::detail::concat(
      "{'descr': '<", type, "', 'fortran_order': False, 'shape': (", join(shape), ",), }");
  header.resize((header.size() + 11 + 191) / 192 * 192 - 11, ' ');
  header += '\n';
  out << npy_magic << '\1' << '\0' << static_cast<char>(header.size() % 256)
      << static_cast<char>(header.size() / 256) << header;
}

}  // namespace heddle::files::detail
