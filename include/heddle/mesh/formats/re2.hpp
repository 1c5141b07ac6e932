#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <heddle/mesh/formats/nek.hpp>

namespace heddle::mesh::detail {

/// Nek5000's .re2: a header, the elements' corners, curve records, then sections of boundary
/// records. Words have 4 bytes in version 1; later they are all float64, the integers too.
class Re2Reader {
 public:
  explicit Re2Reader(Input& input) : input_(input) {
    read_header();
    check_element_count(input_.checked_count(elements_, element_size(), "elements"));
  }

  std::int64_t elements() const { return elements_; }
  int dimension() const { return dimension_; }

  NekElements read_elements(Share share) {
    const auto corners = std::span(corner_from_file).first(std::size_t{1} << dimension_);
    std::vector<Shape> shapes;
    shapes.reserve(share.end(elements_) - share.first(elements_));
    input_.each_record(share, elements_, element_size(), "elements", [&](std::int64_t e) {
      Shape& shape = shapes.emplace_back();
      real();  // the group
      for (int axis = 0; axis < dimension_; ++axis) {
        for (const int c : corners) shape.corners[c][axis] = real();
      }
      shape.label = e + 1;
    });
    return {dimension_, std::move(shapes)};
  }

  template <NekSink Sink>
  void read_entries(Share share, Sink& add) {
    const int size = 8 * word_size();
    input_.each_record(share, integer(), size, "curves",
                       [&](std::int64_t) { add_curve(read_record(1), add); });
    for (int section = 0; section < sections_ || (version_ < 3 && !input_.at_end()); ++section) {
      input_.each_record(share, integer(), size, "boundary faces", [&](std::int64_t) {
        add_condition(read_record(3), section, dimension_, add);
      });
    }
  }

 private:
  int word_size() const { return version_ == 1 ? 4 : 8; }
  int element_size() const { return (1 + (dimension_ << dimension_)) * word_size(); }
  double real() { return version_ == 1 ? input_.binary<float>() : input_.binary<double>(); }
  std::int64_t integer() { return version_ == 1 ? input_.binary<std::int32_t>() : whole(real()); }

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
    dimension_ = checked_dimension(dimension);
    input_.read_nek_byte_order();
  }

  NekRecord read_record(int letters) {
    NekRecord record{integer(), integer(), {}, {}};
    const std::int32_t bits = version_ == 1 ? input_.binary<std::int32_t>() : 0;
    record.parameters[0] = version_ == 1 ? std::bit_cast<float>(bits) : real();
    for (int n = 1; n < 5; ++n) record.parameters[n] = real();
    const std::string text = input_.bytes(word_size()).substr(0, letters);
    record.code = trim(text.substr(0, text.find('\0')));
    // In a large mesh of version 1, a periodic partner is an integer.
    if (version_ == 1 && elements_ >= 1'000'000 && record.code == "P") record.parameters[0] = bits;
    return record;
  }

  Input& input_;
  int version_ = 0, dimension_ = 0;
  std::int64_t elements_ = 0, sections_ = 0;
};

}  // namespace heddle::mesh::detail
