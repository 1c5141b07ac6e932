#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

#include <heddle/core/complex.hpp>
#include <heddle/core/error.hpp>
#include <heddle/core/host_memory.hpp>
#include <heddle/core/overlap.hpp>

namespace heddle {
namespace detail {

template <AnyView View>
using ScalarOf = KokkosScalar<typename View::value_type>;

}  // namespace detail

/// An argument that any view of T converts to, whatever its rank, layout, traits and memory
/// space. It does not own the data. Routines take it so that they are compiled once.
template <ExecutionSpace Space, class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T> || Complex<std::remove_const_t<T>>
struct ViewRef {
  static constexpr int max_rank = 5;

  T* data = nullptr;
  int rank = 0;  ///< 0: no view was given
  std::array<std::int64_t, max_rank> extent{};
  std::array<std::int64_t, max_rank> stride{};
  const char* foreign_memory = nullptr;  ///< the memory space's name, if Space cannot reach it

  ViewRef() = default;

  template <AnyView View>
  ViewRef(const View& view) : rank(detail::rank_of<View>) {
    using Given = typename View::value_type;
    using Memory = typename View::memory_space;
    static_assert(std::same_as<const detail::KokkosScalar<Given>, const T>,
                  "Heddle: this view's scalar type is not the plan's");
    static_assert(std::is_const_v<T> || !std::is_const_v<Given>,
                  "Heddle: an output cannot be a view of const");
    static_assert(detail::rank_of<View> >= 1 && detail::rank_of<View> <= max_rank,
                  "Heddle: a view must have a rank from 1 to 5");
    data = reinterpret_cast<T*>(const_cast<std::remove_const_t<Given>*>(view.data()));
    for (int r = 0; r < rank; ++r) {
      extent[r] = static_cast<std::int64_t>(view.extent(r));
      stride[r] = static_cast<std::int64_t>(view.stride(r));
    }
    if (!Kokkos::SpaceAccessibility<detail::KokkosSpace<Space>, Memory>::accessible) {
      foreign_memory = Memory::name();
    }
  }

  ViewRef<Space, const T> as_const() const {
    ViewRef<Space, const T> same;
    same.data = data;
    same.rank = rank;
    same.extent = extent;
    same.stride = stride;
    same.foreign_memory = foreign_memory;
    return same;
  }

  std::int64_t size() const {
    std::int64_t product = rank > 0;
    for (int r = 0; r < rank; ++r) product *= extent[r];
    return product;
  }

  /// Whether the values follow one another in memory, last index fastest.
  bool is_dense() const {
    std::int64_t expected = 1;
    for (int r = rank - 1; r >= 0; expected *= extent[r--]) {
      if (extent[r] > 1 && stride[r] != expected) return size() == 0;
    }
    return true;
  }

  /// The view at one value of the first index.
  ViewRef slice(std::int64_t index) const {
    ViewRef part = *this;
    part.data += size() > 0 ? index * stride[0] : 0;
    part.rank -= 1;
    for (int r = 0; r < part.rank; ++r) {
      part.extent[r] = extent[r + 1];
      part.stride[r] = stride[r + 1];
    }
    return part;
  }

  /// The extents, as in "(12, 8, 8, 8)".
  std::string shape() const { return '(' + detail::join(std::span(extent).first(rank)) + ')'; }

  /// Throws unless a view was given and Space can reach it.
  void check_memory(std::string_view name) const {
    if (rank == 0) detail::fail(name, " is needed, but was not given");
    if (reinterpret_cast<std::uintptr_t>(data) % alignof(T) != 0) {
      detail::fail(name, " must be aligned to ", alignof(T), " bytes");
    }
    if (!foreign_memory) return;
    if (foreign_memory != std::string_view(Kokkos::HostSpace::name()) ||
        !detail::takes_host_arrays<Space>()) {
      detail::fail(name, " must be in memory that ", Space::name(), " can reach, such as ",
                   Space::memory_space::name(), ", but is in ", foreign_memory);
    }
  }

  /// Throws unless this is `count` reachable values in a row.
  void check_dense(std::string_view name, std::int64_t count) const {
    check_memory(name);
    if (size() != count) {
      detail::fail(name, " must hold ", count, " values, but has extents ", shape());
    }
    if (!is_dense()) detail::fail(name, " must be contiguous with its last index fastest");
  }
};

}  // namespace heddle
