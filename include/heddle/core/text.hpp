#pragma once

#include <algorithm>
#include <concepts>
#include <locale>
#include <numeric>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle::detail {

template <class T>
concept Printable = requires(std::ostream& out, const T& value) { out << value; };

/// The parts, printed one after another, whatever the program's locale.
template <Printable... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

template <class Range>
  requires Printable<typename Range::value_type>
std::string join(const Range& items, std::string_view separator = ", ") {
  std::string text;
  std::string_view gap;
  for (const auto& item : items) {
    text += concat(gap, item);
    gap = separator;
  }
  return text;
}

inline std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n\f\v";
  const auto first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

inline std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = std::toupper(c, std::locale::classic());
  return result;
}

constexpr char small_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }

inline std::string lower_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = small_letter(c);
  return result;
}

constexpr bool same_letters(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, small_letter, small_letter);
}

/// Orders texts without regard to letter case.
struct AnyCase {
  constexpr bool operator()(std::string_view a, std::string_view b) const {
    return std::ranges::lexicographical_compare(a, b, {}, small_letter, small_letter);
  }
};

/// The fewest insertions, deletions and replacements that turn a into b.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter != b[j - 1])});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

}  // namespace heddle::detail
