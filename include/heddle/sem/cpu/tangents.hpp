#pragma once

#include <concepts>
#include <cstdint>

#include <heddle/sem/cpu/product.hpp>
#include <heddle/sem/cpu/workers.hpp>
#include <heddle/sem/detail/operands.hpp>

namespace heddle::sem::detail {

/// Calls body(e, tangents) for each element, on a host space. `tangents` holds nine cubes, with
/// the derivative of differentiated field m along direction a as number 3 a + m.
template <simd::InstructionSet Isa, ExecutionSpace Space, Real T,
          std::invocable<std::int64_t, const T*> Body>
void with_tangents(const Space& space, const Operands<T>& all, const Body& body) {
  const int n = all.grid.lx;
  const std::int64_t cube = all.grid.cube();
  const PerWorker<Space, T> workspace(space, 10 * cube);
  const auto work = [&](int worker, std::int64_t first, std::int64_t end) {
    T* const tangents = workspace[worker].data();
    T* const centred = tangents + 9 * cube;  // which limits cancellation far from the origin
    for (std::int64_t e = first; e < end; ++e) {
      for (int m = 0; m < 3; ++m) {
        const StridedField<const T> x = all.differentiated[m];
        const T centre = x[{e, n / 2, n / 2, n / 2}];
        for (int row = 0; row < n * n; ++row) {
          const T* from = &x[{e, row / n, row % n, 0}];
          for (int i = 0; i < n; ++i) centred[row * n + i] = from[i * x.i] - centre;
        }
        for (int a = 0, inner = 1; a < 3; ++a, inner *= n) {
          contract<Isa, T>(all.tables.data, n, n, n * n / inner, inner, centred, nullptr,
                           tangents + (3 * a + m) * cube);
        }
      }
      body(e, tangents);
    }
  };
  threads_of(space).share(workspace.workers(), all.grid.elements, work);
}

}  // namespace heddle::sem::detail
