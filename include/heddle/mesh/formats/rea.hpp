#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/mesh/formats/re2.hpp>
#include <heddle/mesh/formats/rea_records.hpp>

namespace heddle::mesh::detail {

/// Nek5000's .rea, a whole case as text. After the parameters and switches come the elements'
/// corners, the curves, and for each field a boundary condition on every face.
class ReaReader {
 public:
  /// `path` is the input's. A negative count of elements refers to the .re2 file beside it.
  ReaReader(Input& input, std::filesystem::path path) : input_(input), path_(std::move(path)) {}

  Mesh read() {
    const bool axisymmetric = read_switches();
    read_counts();
    if (axisymmetric && dimension_ == 2) refuse_axisymmetric("IFAXIS is true");
    if (elements_ < 0) return read_re2();
    NekMesh mesh({dimension_, read_corners()});
    read_curves(mesh);
    read_boundary(mesh);
    return std::move(mesh).finish();
  }

 private:
  /// Moves to the next line that is not blank. At the end of the file, the line is empty.
  bool advance() {
    while (!input_.at_end()) {
      line_number_ = input_.line_number();
      line_ = input_.untrimmed_line();
      if (!trim(line_).empty()) return true;
    }
    line_.clear();
    return false;
  }

  std::string_view next_line() {
    if (!advance()) Input::truncated();
    return line_;
  }

  /// Whether the line holds a word, in any letter case.
  bool mentions(std::string_view word) const {
    return !std::ranges::search(line_, word, {}, heddle::detail::small_letter,
                                heddle::detail::small_letter)
                .empty();
  }

  [[noreturn]] void unexpected(std::string_view text, std::string_view expected) const {
    if (line_.empty()) Input::truncated();
    fail("line ", line_number_, " has ", excerpt(trim(text)), " where ", expected, " belongs");
  }

  /// As Fortran's READ: starts on a new line, and goes on to others if that has too few values.
  /// Returns whether the last one has more.
  bool read_values(std::span<double> values, std::string_view what) {
    ListDirected list(next_line());
    for (double& value : values) {
      std::optional<double> found = list.next();
      while (!found) {
        if (!list.rest().empty()) unexpected(list.rest(), what);
        list = ListDirected(next_line());
        found = list.next();
      }
      value = *found;
    }
    return list.next().has_value();
  }

  /// Reads up to the mesh's heading, and returns the switch IFAXIS.
  bool read_switches() {
    bool axisymmetric = false;
    while (advance()) {
      if (mentions("MESH") && mentions("DATA") && !ListDirected(line_).next()) return axisymmetric;
      if (!mentions("IFAXIS")) continue;
      const char value = line_[line_.find_first_not_of(" \t.")];
      axisymmetric = axisymmetric || value == 'T' || value == 't';
    }
    fail("the file is truncated or holds no mesh: it has no line with MESH DATA");
  }

  void read_counts() {
    std::array<double, 3> counts{};
    read_values(counts, "the mesh's NEL, NDIM or NELV");
    elements_ = whole(counts[0]);
    dimension_ = checked_dimension(whole(counts[1]));
    fluid_elements_ = whole(counts[2]);
  }

  Mesh read_re2() const {
    std::filesystem::path re2 = path_;
    re2.replace_extension(path_.extension() == ".REA" ? ".RE2" : ".re2");
    try {
      Input input(re2);
      return read_whole(Re2Reader(input));
    } catch (const Error& cause) {
      fail("it leaves the mesh to '", re2.string(), "': ", cause.what());
    }
  }

  /// After an element's heading, a line holds one coordinate of the four corners of a layer.
  std::vector<Shape> read_corners() {
    check_element_count(input_.checked_count(elements_, 10 * dimension_, "elements"));
    std::vector<Shape> shapes(elements_);
    for (std::int64_t e = 0; e < elements_; ++e) {
      shapes[e].label = e + 1;
      next_line();
      for (int first = 0; first < 1 << dimension_; first += 4) {
        for (int axis = 0; axis < dimension_; ++axis) {
          std::array<double, 4> values{};
          if (read_values(values, "a coordinate"))
            fail("line ", line_number_, " has more coordinates than its element has corners");
          for (int c = 0; c < 4; ++c)
            shapes[e].corners[corner_from_file[first + c]][axis] = values[c];
        }
      }
    }
    return shapes;
  }

  void read_curves(NekMesh& mesh) {
    next_line();
    if (!mentions("CURVE")) unexpected(line_, "the heading CURVED SIDE DATA");
    double count = 0;
    read_values({&count, 1}, "the count of curved sides");
    for (auto n = input_.checked_count(whole(count), 8, "curves"); n > 0; --n) {
      const std::optional<NekRecord> record = parse_rea_curve(next_line(), elements_);
      if (!record) unexpected(line_, "a curved side");
      add_curve(*record, mesh);
    }
  }

  /// Whether the line is what may follow a field's conditions.
  bool ends_section() const {
    return line_.empty() || mentions("BOUNDARY") || mentions("THERMAL") || mentions("RESTART") ||
           mentions("PRESOLVE") || mentions("INITIAL");
  }

  /// A heading without conditions, such as NO THERMAL BOUNDARY CONDITIONS, is no section.
  void read_boundary(NekMesh& mesh) {
    next_line();
    if (!mentions("BOUNDARY")) unexpected(line_, "the heading BOUNDARY CONDITIONS");
    next_line();
    for (int section = 0; mentions("BOUNDARY");) {
      if (mentions("NO ") || mentions("NO\t")) {
        advance();
      } else {
        read_section(mesh, section++);
      }
    }
    if (!ends_section()) unexpected(line_, "a heading");
  }

  /// A field covers the fluid's elements, which come first, or all. Ends on the line after them.
  void read_section(NekMesh& mesh, int section) {
    next_line();
    for (std::int64_t e = 0; e < elements_ && !(e == fluid_elements_ && ends_section()); ++e) {
      for (int side = 1; side <= mesh.faces(); ++side) {
        std::optional<NekRecord> record = parse_rea_condition(line_, elements_);
        if (!record) unexpected(line_, "a boundary condition");
        record->element = e + 1;
        record->side = side;
        add_condition(*record, section, dimension_, mesh);
        advance();
      }
    }
  }

  Input& input_;
  std::filesystem::path path_;
  std::string line_;
  std::int64_t line_number_ = 0;
  std::int64_t elements_ = 0, fluid_elements_ = 0;
  int dimension_ = 0;
};

}  // namespace heddle::mesh::detail
