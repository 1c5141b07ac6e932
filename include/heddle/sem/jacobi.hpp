#pragma once

#include <cstdint>

#include <heddle/sem/detail/assembly.hpp>
#include <heddle/sem/detail/passes.hpp>
#include <heddle/sem/function_space.hpp>

namespace heddle::sem {

/// The preconditioner that divides by the assembled diagonal.
template <ExecutionSpace Space, Real T, simd::InstructionSet Isa = simd::Native>
class Jacobi {
 public:
  /// From the elements' diagonals, as an operator's `diagonal` gives them. Collective.
  template <comm::Communicator Comm>
  Jacobi(const FunctionSpace<Space, T, Comm, Isa>& functions,
         const std::type_identity_t<ViewRef<Space, const T>>& diagonal)
      : Jacobi(functions.space(), functions.gs(), diagonal) {
    comm::together(functions.communicator(),
                   [&] { diagonal.check_dense("diagonal", functions.size()); });
    if (functions.components() != 3) return;
    T* const first = inverse_.data();
    const std::int64_t n = functions.points();
    detail::Inside::connectivity_of(functions).turn(
        detail::Triple<T*>{{first, first + n, first + 2 * n}}, detail::Turn::equalise);
    functions.space().fence();
  }

  /// The same from a gather-scatter alone, for any number of components.
  template <comm::Communicator Comm>
  Jacobi(const Space& space, const comm::GatherScatter<Space, Comm, Isa>& gs,
         const ViewRef<Space, const T>& diagonal)
      : pass_(comm::together(gs.communicator(), [&] { return Pass(space, diagonal.size()); })) {
    const std::int64_t own = comm::together(gs.communicator(), [&] {
      detail::check_same_queue(space, gs.space(), "gs");
      inverse_ = detail::uninitialised<T>(space, "heddle::sem jacobi", diagonal.size());
      diagonal.check_dense("diagonal", size());
      return detail::components_in(size(), gs.points(), "diagonal");
    });
    const std::int64_t components = detail::agree_on_components(gs.communicator(), own, "diagonal");
    detail::copy_on(space, inverse_, detail::Array<Space, const T>(diagonal.data, size()));
    detail::assemble(gs, inverse_.data(), components);
    pass_(detail::Divide<T>{nullptr, inverse_.data(), inverse_.data()});
    space.fence();
  }

  /// In: r. Out: z = r / diagonal. Both are contiguous, and as long as the diagonal.
  void operator()(const ViewRef<Space, const T>& r, const ViewRef<Space, T>& z) const {
    const heddle::detail::ProfilingRegion region("sem", "jacobi");
    r.check_dense("r", size());
    z.check_dense("z", size());
    pass_(detail::Multiply<T>{r.data, inverse_.data(), z.data});
  }

  detail::Array<Space, const T> inverse_diagonal() const { return inverse_; }

 private:
  using Pass = detail::VectorPass<Space, T, Isa>;

  std::int64_t size() const { return static_cast<std::int64_t>(inverse_.size()); }

  detail::Array<Space, T> inverse_;
  Pass pass_;
};

}  // namespace heddle::sem
