// What the one-line calls allocate.
#pragma once

#include <string>
#include <type_traits>

#include <heddle/batched/detail/views.hpp>
#include <heddle/batched/returned.hpp>
#include <heddle/core/view_ref.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD {

using heddle::detail::ScalarOf;

/// A view as an argument that a call on this space writes.
template <ExecutionSpace Space, AnyView View>
ViewRef<Space, ScalarOf<View>> out(const View& view) {
  return view;
}

/// Makes the results for an input's batch, in its memory space and, unless that is strided, its
/// layout.
template <ExecutionSpace Space, AnyView Input>
class Results {
  static constexpr int rank = heddle::detail::rank_of<Input>;
  static_assert(rank == 2 || rank == 3,
                "Heddle: the input must be a matrix a(i, j) or a batch a(b, i, j)");
  static_assert(RealOrComplex<ScalarOf<Input>>,
                "Heddle: the input must hold float, double or their complex numbers");

  using Device = typename Input::device_type;
  using Layout =
      std::conditional_t<std::same_as<typename Input::array_layout, Kokkos::LayoutStride>,
                         typename Device::execution_space::array_layout,
                         typename Input::array_layout>;

 public:
  /// A view with this data for each matrix.
  template <std::destructible Data>
  using ViewOf = Kokkos::View<std::conditional_t<rank == 3, Data*, Data>, Layout, Device>;

  using Values = ViewOf<RealFor<ScalarOf<Input>>*>;
  using Matrices = ViewOf<ScalarOf<Input>**>;

  /// One value for each matrix: a view of them, or for a single matrix the value itself.
  template <std::default_initializable U>
  class PerMatrix {
    using View = Kokkos::View<U*, Layout, Device>;
    static constexpr bool in_place = rank == 2 && heddle::detail::on_host<Space>;

   public:
    using Type = std::conditional_t<rank == 3, View, U>;

    PerMatrix([[maybe_unused]] const char* label, [[maybe_unused]] Index batch) {
      if constexpr (!in_place) held_ = View(fresh(label), static_cast<std::size_t>(batch));
    }

    ViewRef<Space, U> ref() const {
      if constexpr (in_place) {
        return Kokkos::View<U[1], Kokkos::HostSpace, Kokkos::MemoryUnmanaged>(&held_);
      } else {
        return held_;
      }
    }

    /// Waits for the work.
    Type finish([[maybe_unused]] const Space& space) const {
      if constexpr (rank == 2 && !in_place) {
        return heddle::detail::download(space, held_)(0);
      } else {
        if constexpr (!heddle::detail::on_host<Space>) space.fence();
        return held_;
      }
    }

   private:
    mutable std::conditional_t<in_place, U, View> held_{};
  };

  using Each = typename PerMatrix<Status>::Type;

  explicit Results(const Shape& shape) : statuses("status", shape.batch), batch_(shape.batch) {}

  template <AnyView View, std::same_as<Index>... Extents>
  View make(const char* label, Extents... extents) const {
    if constexpr (rank == 3) {
      return View(fresh(label), static_cast<std::size_t>(batch_),
                  static_cast<std::size_t>(extents)...);
    } else {
      return View(fresh(label), static_cast<std::size_t>(extents)...);
    }
  }

  Values values(const char* label, Index n) const { return make<Values>(label, n); }
  Matrices matrices(const char* label, Index m, Index n) const {
    return make<Matrices>(label, m, n);
  }

  template <std::default_initializable U>
  PerMatrix<U> per_matrix(const char* label) const {
    return {label, batch_};
  }

  Each finish(const Space& space) const { return statuses.finish(space); }

  PerMatrix<Status> statuses;

 private:
  static auto fresh(const char* label) {
    return Kokkos::view_alloc(Kokkos::WithoutInitializing, std::string(label));
  }

  Index batch_;
};

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD
