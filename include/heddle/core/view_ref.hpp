#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include <heddle/core/array_ref.hpp>
#include <heddle/core/complex.hpp>
#include <heddle/core/error.hpp>
#include <heddle/core/host_memory.hpp>

namespace heddle {
namespace detail {

template <AnyView View>
using ScalarOf = KokkosScalar<typename View::value_type>;

template <ExecutionSpace Space>
void check_reach(std::string_view name, std::string_view memory) {
  if (memory == Kokkos::HostSpace::name() && takes_host_arrays<Space>()) return;
  fail(name, " must be in memory that ", Space::name(), " can reach, such as ",
       Space::memory_space::name(), ", but is in ", memory);
}

}  // namespace detail

/// An argument that any view of T converts to, whatever its rank, layout, traits and memory
/// space. It does not own the data. Routines take it so that they are compiled once.
template <ExecutionSpace Space, class T>
  requires std::is_arithmetic_v<T> || std::is_enum_v<T> || Complex<std::remove_const_t<T>>
struct ViewRef : detail::ArrayRef<T> {
  ViewRef() { this->check_reach = detail::check_reach<Space>; }

  template <AnyView View>
  ViewRef(const View& view) : ViewRef() {
    using Given = typename View::value_type;
    using Memory = typename View::memory_space;
    static_assert(std::same_as<const detail::KokkosScalar<Given>, const T>,
                  "Heddle: this view's scalar type is not the plan's");
    static_assert(std::is_const_v<T> || !std::is_const_v<Given>,
                  "Heddle: an output cannot be a view of const");
    static_assert(detail::rank_of<View> >= 1 && detail::rank_of<View> <= ViewRef::max_rank,
                  "Heddle: a view must have a rank from 1 to 5");
    this->data = reinterpret_cast<T*>(const_cast<std::remove_const_t<Given>*>(view.data()));
    this->rank = detail::rank_of<View>;
    for (int r = 0; r < this->rank; ++r) {
      this->extent[r] = static_cast<std::int64_t>(view.extent(r));
      this->stride[r] = static_cast<std::int64_t>(view.stride(r));
    }
    if (!Kokkos::SpaceAccessibility<detail::KokkosSpace<Space>, Memory>::accessible) {
      this->foreign_memory = Memory::name();
    }
  }

  ViewRef<Space, const T> as_const() const {
    ViewRef<Space, const T> same;
    static_cast<detail::ArrayRef<const T>&>(same) = detail::ArrayRef<T>::as_const();
    return same;
  }

  /// The view at one value of the first index.
  ViewRef slice(std::int64_t index) const {
    ViewRef part = *this;
    part.data += this->size() > 0 ? index * this->stride[0] : 0;
    part.rank -= 1;
    for (int r = 0; r < part.rank; ++r) {
      part.extent[r] = this->extent[r + 1];
      part.stride[r] = this->stride[r + 1];
    }
    return part;
  }
};

}  // namespace heddle
