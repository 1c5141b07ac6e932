// What a Nek field file holds.
#pragma once

#include <concepts>
#include <cstdint>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

namespace heddle::files {

/// One output of a run, or a rank's part of it. An array holds point (i, j, k) of element e at
/// i + lx (j + lx (k + lx e)), and is empty if the field is absent.
template <std::ranges::contiguous_range Array>
struct BasicFld {
  int lx = 0;
  /// 2 for a plane file. Its fields are those of a slab here, the same for every k.
  int dimension = 3;
  double time = 0;
  std::int64_t step = 0;
  /// Of the elements, as Mesh::element_labels() gives them.
  std::vector<std::int64_t> labels{};
  Array x{}, y{}, z{};
  Array u{}, v{}, w{};
  Array p{};
  Array t{};
  std::vector<Array> scalars{};

  /// So that what was read can be written.
  template <std::same_as<std::span<const double>> Span>
    requires std::same_as<Array, std::vector<double>>
  operator BasicFld<Span>() const {
    return {lx, dimension, time, step, labels, x, y,
            z,  u,         v,    w,    p,      t, {scalars.begin(), scalars.end()}};
  }
};

using Fld = BasicFld<std::vector<double>>;
using FldSpans = BasicFld<std::span<const double>>;

namespace detail {

template <std::ranges::contiguous_range Array>
struct NamedComponent {
  const char* name;
  Array* values;
};

/// The arrays of one group of the file: that of a letter in "XUPT", or else a scalar's.
template <class Fields>
  requires std::convertible_to<Fields, FldSpans>
auto group_components(Fields& f, char letter, int scalar, int dimension) {
  using Array = std::remove_reference_t<decltype((f.x))>;
  std::vector<NamedComponent<Array>> arrays;
  if (letter == 'X') arrays = {{"x", &f.x}, {"y", &f.y}, {"z", &f.z}};
  if (letter == 'U') arrays = {{"u", &f.u}, {"v", &f.v}, {"w", &f.w}};
  if (letter == 'P') arrays = {{"p", &f.p}};
  if (letter == 'T') arrays = {{"t", &f.t}};
  if (letter == 'S') arrays = {{"a scalar", &f.scalars[scalar]}};
  if (dimension == 2 && arrays.size() == 3) arrays.pop_back();
  return arrays;
}

}  // namespace detail
}  // namespace heddle::files
