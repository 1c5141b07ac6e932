#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include <heddle/mesh/detail/periodic.hpp>
#include <heddle/mesh/detail/vertex_matching.hpp>
#include <heddle/mesh/formats/nek.hpp>

namespace heddle::mesh::detail {

/// Nek5000's .re2: a header, the elements' corners, curve records, then sections of boundary
/// records. Words have 4 bytes in version 1; later they are all float64, the integers too.
class Re2Reader {
 public:
  explicit Re2Reader(Input& input) : input_(input) {}

  Mesh read() {
    read_header();
    std::vector<Shape> shapes = read_corners();
    read_curves(shapes);
    std::vector<BoundaryFace> labels;
    std::vector<FacePair> pairs;
    for (int n = 0; n < sections_ || (version_ < 3 && !input_.at_end()); ++n) {
      read_boundary(n, labels, pairs);
    }
    Builder builder = connect_by_position(std::move(shapes));
    for (BoundaryFace& label : labels) builder.add_label(std::move(label));
    join_periodic(builder, std::move(pairs));
    return std::move(builder).finish();
  }

 private:
  struct Record {
    std::int64_t element, side;
    NekParameters parameters;
    std::int32_t first_as_integer;  ///< version 1: the bits of the first parameter
    std::string code;
  };

  int word_size() const { return version_ == 1 ? 4 : 8; }
  double real() { return version_ == 1 ? input_.binary<float>() : input_.binary<double>(); }
  std::int64_t integer() { return version_ == 1 ? input_.binary<std::int32_t>() : whole(real()); }

  static std::int64_t whole(double value) {
    if (!(std::abs(value) < 1e18) || value != std::trunc(value)) {
      fail("the file is damaged: it has ", value, " in the place of a count or an index");
    }
    return static_cast<std::int64_t>(value);
  }

  void read_header() {
    const std::string header = input_.bytes(80);
    version_ = parse<int>(header.substr(2, 3)).value_or(0);
    if (version_ < 1 || version_ > 4) {
      fail("its version is ", excerpt(header.substr(0, 5)), ", and only 1 to 4 are supported");
    }
    std::istringstream fields(version_ == 4 ? header.substr(5)
                                            : header.substr(5, 9) + ' ' + header.substr(14, 3));
    fields.imbue(std::locale::classic());
    std::int64_t dimension = 0, fluid_elements = 0;
    int sections = 1;
    fields >> elements_ >> dimension;
    if (version_ == 4) fields >> fluid_elements >> sections;
    if (!fields) fail("the header is damaged: ", excerpt(header));
    sections_ = std::abs(std::int64_t{sections});
    check_dimension(dimension);

    const auto is_mark = [](float value) { return std::abs(value - 6.54321F) < 1e-4F; };
    const auto mark = input_.binary<float>();
    input_.swapped = !is_mark(mark);
    if (input_.swapped && !is_mark(swap_bytes(mark))) fail("the byte-order mark is damaged");
  }

  std::vector<Shape> read_corners() {
    check_element_count(input_.checked_count(elements_, 25 * word_size(), "elements"));
    std::vector<Shape> shapes(elements_);
    for (std::int64_t e = 0; e < elements_; ++e) {
      real();  // the group
      for (int axis = 0; axis < 3; ++axis) {
        for (const int c : corner_from_file) shapes[e].corners[c][axis] = real();
      }
      shapes[e].label = e + 1;
    }
    return shapes;
  }

  Record read_record(int letters) {
    Record record{integer(), integer(), {}, 0, {}};
    if (version_ == 1) record.first_as_integer = input_.binary<std::int32_t>();
    record.parameters[0] = version_ == 1 ? std::bit_cast<float>(record.first_as_integer) : real();
    for (int n = 1; n < 5; ++n) record.parameters[n] = real();
    const std::string text = input_.bytes(word_size()).substr(0, letters);
    record.code = trim(text.substr(0, text.find('\0')));
    return record;
  }

  std::int64_t checked_element(std::int64_t label) const {
    if (label < 1 || label > elements_) {
      fail("a record refers to element ", label, ", which does not exist");
    }
    return label - 1;
  }

  Side side(std::int64_t label, std::int64_t face) const {
    return {checked_element(label), face_from_nek[checked_side(face, 6, label)]};
  }

  void read_curves(std::vector<Shape>& shapes) {
    CurveRecords curves(shapes);
    for (auto n = input_.checked_count(integer(), 8 * word_size(), "curves"); n > 0; --n) {
      const Record r = read_record(1);
      if (!r.code.empty()) curves.add(checked_element(r.element), r.code[0], r.side, r.parameters);
    }
    std::move(curves).apply();
  }

  void read_boundary(int section, std::vector<BoundaryFace>& labels, std::vector<FacePair>& pairs) {
    for (auto n = input_.checked_count(integer(), 8 * word_size(), "boundary faces"); n > 0; --n) {
      const Record r = read_record(3);
      if (r.code.empty() || r.code == "E") continue;
      const Side here = side(r.element, r.side);
      if (r.code == "P") {
        const bool in_bits = version_ == 1 && elements_ >= 1'000'000;
        const std::int64_t partner = in_bits ? r.first_as_integer : whole(r.parameters[0]);
        pairs.push_back({here, side(partner, whole(r.parameters[1])), {}});
        continue;
      }
      const std::int64_t id = r.code == "EXO" || r.code == "MSH" ? whole(r.parameters[4]) : 0;
      if (!std::in_range<int>(id)) fail("the boundary label ", id, " is too large");
      labels.push_back({here.element, here.face, static_cast<int>(id), r.code, section});
    }
  }

  Input& input_;
  int version_ = 0;
  std::int64_t elements_ = 0, sections_ = 0;
};

}  // namespace heddle::mesh::detail
