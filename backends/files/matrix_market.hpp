// NIST's Matrix Market format. Repeated entries of a coordinate file add up.
#pragma once

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <cstdlib>
#include <iterator>
#include <sstream>
#include <string>

#include <heddle/backends/files/matrices.hpp>
#include <heddle/mesh/formats/input.hpp>

namespace heddle::files::detail {

using heddle::mesh::detail::excerpt;

/// The words of each line that has any.
class Lines {
 public:
  explicit Lines(std::string_view text) : rest_(text) {}

  std::vector<std::string> words;

  /// Returns false at the end. What follows a % is a comment, except in the banner.
  bool next(bool banner = false) {
    for (words.clear(); words.empty() && !rest_.empty(); ++number_) {
      const std::string_view line = rest_.substr(0, rest_.find_first_of("\r\n"));
      rest_.remove_prefix(line.size());
      rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : !rest_.empty());
      std::string plain =
          heddle::detail::upper_case(line.substr(0, banner ? line.size() : line.find('%')));
      for (auto at = plain.find(no_break); at != std::string::npos; at = plain.find(no_break, at)) {
        plain.replace(at, 2, "  ");
      }
      std::istringstream in(plain);
      words.assign(std::istream_iterator<std::string>(in), {});
    }
    return !words.empty();
  }

  template <heddle::detail::Printable... Parts>
  [[noreturn]] void refuse(const Parts&... parts) const {
    fail("line ", number_, ' ', parts...);
  }

  void expect(std::size_t count) const {
    if (words.size() != count)
      refuse("must have ", count, count == 1 ? " number" : " numbers apart by spaces", ", but is ",
             excerpt(join(words, " ")));
  }

  std::string keyword(std::size_t at, std::initializer_list<std::string_view> known) const {
    const std::string word = at < words.size() ? words[at] : "";
    if (std::ranges::count(known, word) == 0)
      refuse("has ", excerpt(word), " where one of ", join(known), " belongs");
    return word;
  }

  Index whole(std::size_t at, Index least, Index most = Index{1} << 62) const {
    const auto value = heddle::mesh::detail::parse<Index>(words[at]);
    if (!value || *value < least)
      refuse("has ", excerpt(words[at]), " where a whole number of ", least, " or more belongs");
    if (*value > most) refuse("has the index ", *value, ", but the last is ", most);
    return *value;
  }

  /// Fortran writes D for E.
  double real(std::size_t at) const {
    std::string word = words[at];
    std::ranges::replace(word, 'D', 'E');
    char* end = nullptr;
    errno = 0;
    const double value = std::strtod(word.c_str(), &end);
    if (end != word.data() + word.size() || word.find('X') != std::string::npos) {
      refuse("has ", excerpt(words[at]), " where a number like -1.5e3 belongs");
    }
    if (errno == ERANGE && std::isinf(value))
      refuse("has ", excerpt(words[at]), ", which is too large for a double");
    return value;
  }

 private:
  static constexpr std::string_view no_break = "\xC2\xA0";  ///< a space, as web pages have it

  std::string_view rest_;
  Index number_ = 0;
};

inline Matrices parse_matrix_market(std::string_view text, const CheckExtents& check = {}) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  Lines lines(text);
  while (lines.next(true) && lines.words[0].starts_with('%') &&
         !lines.words[0].ends_with("%MATRIXMARKET")) {
  }
  if (lines.words.empty() || !lines.words[0].ends_with("%MATRIXMARKET")) {
    fail("it is neither a .npy file nor ASCII or UTF-8 text that starts with %%MatrixMarket");
  }
  lines.keyword(1, {"MATRIX"});
  const bool sparse = lines.keyword(2, {"ARRAY", "COORDINATE"}) == "COORDINATE";
  const std::string field =
      lines.keyword(3, {"REAL", "DOUBLE", "INTEGER", "UNSIGNED-INTEGER", "COMPLEX", "PATTERN"});
  const std::string symmetry =
      lines.keyword(4, {"GENERAL", "SYMMETRIC", "HERMITIAN", "SKEW-SYMMETRIC"});
  const bool general = symmetry == "GENERAL", skew = symmetry == "SKEW-SYMMETRIC";
  const std::size_t first = sparse ? 2 : 0, parts = field == "PATTERN"   ? 0
                                                    : field == "COMPLEX" ? 2
                                                                         : 1;
  if (first + parts == 0) lines.refuse("asks for a pattern, which only a coordinate file can have");

  if (!lines.next()) fail("it ends before the line of sizes");
  lines.expect(sparse ? 3 : 2);
  Matrices x{.m = lines.whole(0, 0), .n = lines.whole(1, 0), .complex = parts == 2};
  check_limits(x, check);
  if (!general && x.m != x.n) lines.refuse("makes a ", symmetry, " matrix ", x.m, " x ", x.n);
  const Index count = sparse    ? lines.whole(2, 0)
                      : general ? x.m * x.n
                                : x.n * (x.n + (skew ? -1 : 1)) / 2;
  if (count > std::ssize(text)) fail("it is too short for its ", count, " entries");
  x.entries.resize(x.m * x.n);

  std::vector<bool> given(sparse && !general ? x.m * x.n : 0);
  for (Index at = 0, i = skew, j = 0; at < count; ++at, ++i) {
    if (!lines.next()) fail("it ends after ", at, " of its ", count, " entries");
    // Some patterns come with values, which mean nothing.
    if (parts > 0 || lines.words.size() != first + 1) lines.expect(first + parts);
    if (sparse) {
      i = lines.whole(0, 1, x.m) - 1;
      j = lines.whole(1, 1, x.n) - 1;
    } else if (i == x.m) {
      ++j;
      i = general ? 0 : j + skew;
    }
    const std::complex<double> value(parts ? lines.real(first) : 1,
                                     parts == 2 ? lines.real(first + 1) : 0);
    if (skew && i == j && value != 0.0)
      lines.refuse("is on the diagonal, which is zero in a ", symmetry, " matrix");
    x(0, i, j) += value;
    if (general || i == j) continue;
    x(0, j, i) += skew ? -value : symmetry == "HERMITIAN" ? std::conj(value) : value;
    if (!sparse) continue;
    if (given[j + i * x.m])
      lines.refuse("repeats an entry of the other triangle, but a ", symmetry,
                   " file lists only one");
    given[i + j * x.m] = true;
  }
  if (lines.next()) lines.refuse("comes after the last of the ", count, " entries");
  return x;
}

}  // namespace heddle::files::detail
