#pragma once

#include <algorithm>
#include <concepts>
#include <initializer_list>
#include <locale>
#include <memory>
#include <numeric>
#include <ostream>
#include <sstream>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace heddle::detail {

template <class T>
concept Printable = requires(std::ostream& out, const T& value) { out << value; };

/// Refers to anything printable, so that all messages share one function and compile quickly.
class Part {
 public:
  Part(const char* text) : value_(text), print_(print_text) {}
  Part(std::ios_base& (&manipulator)(std::ios_base&)) : manipulator_(manipulator) {}
  template <Printable T>
    requires(std::is_object_v<T> && !std::convertible_to<const T&, const char*>)
  Part(const T& value) : value_(std::addressof(value)), print_(print_value<T>) {}

  void print(std::ostream& out) const { print_ ? print_(out, value_) : void(out << manipulator_); }

 private:
  static void print_text(std::ostream& out, const void* text) {
    out << static_cast<const char*>(text);
  }
  template <Printable T>
  static void print_value(std::ostream& out, const void* value) {
    out << *static_cast<const T*>(value);
  }

  const void* value_ = nullptr;
  void (*print_)(std::ostream&, const void*) = nullptr;
  std::ios_base& (*manipulator_)(std::ios_base&) = nullptr;
};

[[gnu::noinline]] inline std::string print_all(std::initializer_list<Part> parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  for (const Part& part : parts) part.print(out);
  return out.str();
}

/// The parts, printed one after another, whatever the program's locale.
template <Printable... Parts>
std::string concat(const Parts&... parts) {
  return print_all({Part(parts)...});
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
