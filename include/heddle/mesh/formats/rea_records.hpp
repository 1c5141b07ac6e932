// The lines of a .rea file that give a curve or a boundary condition. Nek5000 reads them by columns
// whose widths depend on the count of elements. A line that does not fit those is read by its
// words.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include <heddle/mesh/formats/fortran.hpp>
#include <heddle/mesh/formats/nek.hpp>

namespace heddle::mesh::detail {

/// A line, taken field by field. It is as if filled up with blanks.
class Columns {
 public:
  explicit Columns(std::string_view line) : rest_(line), fits_(line.find('\t') == line.npos) {}

  /// Whether every field so far has held what it should.
  bool fits() const { return fits_; }

  std::string_view letters(std::size_t width) {
    const std::string_view field = trim(take(width));
    fits_ = fits_ && field.find_first_of(decimal_digits) == field.npos;
    return field;
  }

  /// Integers that nothing uses. They end with their field, and are stars if they overflow it.
  void skip_integers(std::size_t width) {
    const std::string_view field = take(width);
    fits_ = fits_ && field.size() == width &&
            field.find_first_not_of(" *0123456789") == field.npos &&
            (field.back() != ' ' || trim(field).empty());
  }

  std::int64_t integer(std::size_t width) {
    const std::string_view field = take(width);
    const auto value = parse<std::int64_t>(field);
    fits_ = fits_ && value && field.back() != ' ';
    return value.value_or(0);
  }

  /// A blank field is 0.
  NekParameters parameters(std::size_t width) {
    NekParameters values{};
    for (double& value : values) {
      const std::string_view field = trim(take(width));
      const std::optional<double> number = field.empty() ? 0.0 : parse_fortran(field);
      fits_ = fits_ && number;
      value = number.value_or(0);
    }
    return values;
  }

 private:
  std::string_view take(std::size_t width) {
    const std::string_view field = rest_.substr(0, width);
    rest_.remove_prefix(field.size());
    return field;
  }

  std::string_view rest_;
  bool fits_;
};

/// The next values, but no more than show that a record has too many.
inline std::vector<double> record_values(ListDirected& list) {
  std::vector<double> values;
  for (auto value = list.next(); value && values.size() < 8; value = list.next())
    values.push_back(*value);
  return values;
}

inline NekParameters last_parameters(const std::vector<double>& values) {
  NekParameters parameters{};
  std::copy(values.end() - 5, values.end(), parameters.begin());
  return parameters;
}

/// The side, the element, five parameters and a letter.
inline std::optional<NekRecord> parse_rea_curve(std::string_view line, std::int64_t elements) {
  NekRecord record;
  Columns columns(line);
  record.side = columns.integer(elements < 1000 ? 3 : 2);
  record.element = columns.integer(elements < 1000 ? 3 : elements < 1'000'000 ? 6 : 12);
  record.parameters = columns.parameters(14);
  const bool gap = columns.letters(1).empty();
  record.code = columns.letters(1);
  if (columns.fits() && gap && !record.code.empty()) return record;

  ListDirected list(line);
  const std::vector<double> values = record_values(list);
  if (values.size() != 7 || list.rest().size() > 1) return std::nullopt;
  return NekRecord{whole(values[1]), whole(values[0]), last_parameters(values),
                   std::string(list.rest())};
}

/// A code, the element and perhaps the side, and five parameters. As in Nek5000, only the line's
/// place tells which face it is about, so the result has neither element nor side.
inline std::optional<NekRecord> parse_rea_condition(std::string_view line, std::int64_t elements) {
  NekRecord record;
  Columns columns(line);
  columns.letters(1);  // a condition for the mesh's motion
  record.code = columns.letters(3);
  columns.skip_integers(elements < 1'000'000 ? 6 : 12);
  record.parameters = columns.parameters(elements < 1'000'000 ? 14 : 18);
  if (columns.fits()) return record;

  line = trim(line);
  record.code = line.substr(0, line.find_first_of(" \t,0123456789"));
  ListDirected list(line.substr(record.code.size()));
  const std::vector<double> values = record_values(list);
  if (record.code.size() > 3 || values.size() < 6 || values.size() > 7 || !list.rest().empty())
    return std::nullopt;
  record.parameters = last_parameters(values);
  return record;
}

}  // namespace heddle::mesh::detail
