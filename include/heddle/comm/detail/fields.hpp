// From the views that gather-scatter takes to its kernels' Components.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include <heddle/comm/detail/kernels.hpp>
#include <heddle/core/view_ref.hpp>

namespace heddle::comm::detail {

template <ExecutionSpace Space, AnyView View>
auto components_of(const View& view, std::int64_t points) {
  using T = typename View::non_const_value_type;
  const ViewRef<Space, T> u(view);
  u.check_memory("u");
  Components<T> fields{.array = {u.data}};
  if (u.rank == 1 && u.size() == points) {
    fields.point_stride = u.stride[0];
  } else if (u.rank == 2 && u.extent[1] == points) {
    fields.per_array = static_cast<int>(u.extent[0]);
    fields.component_stride = u.stride[0];
    fields.point_stride = u.stride[1];
  } else if (u.rank > 2 && u.extent[0] > (points > 0 ? 1 : 0) && u.slice(0).size() == points) {
    // A rank without points must count the components as the others do.
    u.slice(0).check_dense("each component of u", points);
    fields.per_array = static_cast<int>(u.extent[0]);
    fields.component_stride = u.stride[0];
  } else {
    u.check_dense("u", points);
  }
  return fields;
}

template <ExecutionSpace Space, AnyView View, std::size_t N>
auto components_of(const std::array<View, N>& fields, std::int64_t points) {
  static_assert(N >= 1 && N <= max_arrays, "Heddle: a pass takes 1 to 16 separate views");
  auto all = components_of<Space>(fields[0], points);
  for (std::size_t n = 1; n < N; ++n) {
    const auto next = components_of<Space>(fields[n], points);
    if (next.point_stride != all.point_stride || next.per_array != all.per_array ||
        (all.per_array > 1 && next.component_stride != all.component_stride)) {
      heddle::detail::fail("field ", n, " must have the extents and strides of field 0");
    }
    if (points > 0 && std::count(all.array, all.array + n, next.array[0]) > 0) {
      heddle::detail::fail("field ", n, " is given twice");
    }
    all.array[all.arrays++] = next.array[0];
  }
  return all;
}

/// A view, or a std::array of them.
template <class X>
concept Fields = AnyView<X> || AnyView<std::tuple_element_t<0, X>>;

}  // namespace heddle::comm::detail
