// Numbers as Fortran prints and reads them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include <heddle/mesh/formats/input.hpp>

namespace heddle::mesh::detail {

inline constexpr std::string_view decimal_digits = "0123456789";

/// The real number that is all of the text. Its exponent may follow a D or a Q, or have three
/// digits and no letter.
inline std::optional<double> parse_fortran(std::string_view text) {
  std::string number(trim(text));
  const std::size_t letter = number.find_first_of("EeDdQq");
  if (letter != std::string::npos) {
    number[letter] = 'e';
  } else if (number.size() > 4 && number.find_last_not_of(decimal_digits) == number.size() - 4 &&
             (number.end()[-4] == '+' || number.end()[-4] == '-')) {
    number.insert(number.size() - 4, 1, 'e');
  }
  return parse<double>(number);
}

/// The values of a line in list-directed input. Blanks or commas part them, and r*c repeats c.
/// A sign also starts a value, since full columns run together.
class ListDirected {
 public:
  explicit ListDirected(std::string_view line) : rest_(line) {}

  /// The next value; none at the end of the line or at a word that is no number.
  std::optional<double> next() {
    if (repeats_ > 0) {
      --repeats_;
      return value_;
    }
    rest_.remove_prefix(std::min(rest_.find_first_not_of(separators), rest_.size()));
    std::string_view word = rest_.substr(0, word_size());
    const std::size_t size = word.size();
    std::optional<int> count = 1;
    if (const std::size_t star = word.find('*'); star != std::string_view::npos) {
      count = parse<int>(word.substr(0, star));
      word.remove_prefix(star + 1);
    }
    const std::optional<double> value = parse_fortran(word);
    if (!value || !count || *count < 1) return std::nullopt;
    rest_.remove_prefix(size);
    repeats_ = *count - 1;
    value_ = *value;
    return value;
  }

  /// What follows the values so far.
  std::string_view rest() const { return trim(rest_); }

 private:
  static constexpr std::string_view separators = " \t\r\f\v,";

  std::size_t word_size() const {
    const std::string_view word = rest_.substr(0, rest_.find_first_of(separators));
    for (std::size_t at = 1; at < word.size(); ++at) {
      const bool is_sign = word[at] == '+' || word[at] == '-';
      if (!is_sign || std::string_view("EeDdQq*").find(word[at - 1]) != std::string_view::npos)
        continue;
      const std::size_t end = word.find_first_not_of(decimal_digits, at + 1);
      if (end != std::string_view::npos && word[end] == '.') return at;
    }
    return word.size();
  }

  std::string_view rest_;
  double value_ = 0;
  int repeats_ = 0;
};

}  // namespace heddle::mesh::detail
