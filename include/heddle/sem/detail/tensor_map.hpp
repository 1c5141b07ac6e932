// out = (M x M x M) u on each element, for a rectangular matrix M(i, l) at i + to * l.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include <heddle/sem/cpu/product.hpp>
#include <heddle/sem/cpu/workers.hpp>
#include <heddle/sem/detail/reference.hpp>

namespace heddle::sem::detail {

template <Real T>
using TensorMap = std::function<void(const StridedField<const T>& u, const StridedField<T>& out)>;

/// The matrix along one direction, a thread for each output.
template <Real T, simd::InstructionSet Isa>
struct ContractPoint {
  const T* matrix;
  int from, to;
  int direction;  // those below it are done, and have `to` points
  StridedField<const T> in;
  StridedField<T> out;

  KOKKOS_FUNCTION void operator()(std::int64_t point) const {
    const int nj = direction > 0 ? to : from;
    const int nk = direction > 1 ? to : from;
    const auto p = static_cast<int>(point % (nk * nj * to));
    const Index at{point / (nk * nj * to), p / (nj * to), p / to % nj, p % to};
    T sum = 0;
    for (int l = 0; l < from; ++l) {
      sum = mul_add(matrix[at.along(direction) + to * l], in[at.moved(direction, l)], sum);
    }
    out[at] = sum;
  }
};

template <Real T, simd::InstructionSet Isa, ExecutionSpace Space>
TensorMap<T> reference_tensor_map(const Space& space, const Array<Space, T>& matrix, Grid from,
                                  int to) {
  const Grid work{chunk_elements(space, {from.elements, std::max(from.lx, to)}),
                  std::max(from.lx, to)};
  const auto workspace = uninitialised<T>(space, "heddle::sem halves", 2 * work.points());

  return [=](const StridedField<const T>& u, const StridedField<T>& out) {
    const auto first_half = StridedField<T>::dense(workspace.data(), work.lx);
    const auto second_half = StridedField<T>::dense(workspace.data() + work.points(), work.lx);
    for (std::int64_t e = 0; e < from.elements; e += work.elements) {
      const StridedField<const T> ins[] = {u.from(e), first_half, second_half};
      const StridedField<T> outs[] = {first_half, second_half, out.from(e)};
      std::int64_t points = std::min(work.elements, from.elements - e) * from.cube();
      for (int a = 0; a < 3; ++a) {
        points = points / from.lx * to;
        launch("heddle::interp", space, points,
               ContractPoint<T, Isa>{matrix.data(), from.lx, to, a, ins[a], outs[a]});
      }
    }
  };
}

/// One element on a CPU. The pass along i is the least efficient, so it is done on the coarser
/// grid. `workspace` holds two cubes of the finer one.
template <simd::InstructionSet Isa, Real T>
void map_element(const T* m, int n, int to, const T* u, T* out, T* workspace) {
  T* const a = workspace;
  T* const b = a + Grid{1, std::max(n, to)}.cube();
  if (to > n) {
    contract<Isa, T>(m, to, n, n * n, 1, u, nullptr, a);
    contract<Isa, T>(m, to, n, n, to, a, nullptr, b);
    contract<Isa, T>(m, to, n, 1, to * to, b, nullptr, out);
  } else {
    contract<Isa, T>(m, to, n, 1, n * n, u, nullptr, a);
    contract<Isa, T>(m, to, n, to, n, a, nullptr, b);
    contract<Isa, T>(m, to, n, to * to, 1, b, nullptr, out);
  }
}

template <Real T, simd::InstructionSet Isa, ExecutionSpace Space>
TensorMap<T> simd_tensor_map(const Space& space, const Array<Space, T>& matrix, Grid from, int to) {
  const PerWorker<Space, T> workspace(space, 2 * Grid{1, std::max(from.lx, to)}.cube());
  return [=](const StridedField<const T>& u, const StridedField<T>& out) {
    const auto work = [&](int worker, std::int64_t first, std::int64_t end) {
      for (std::int64_t e = first; e < end; ++e) {
        map_element<Isa, T>(matrix.data(), from.lx, to, u.element(e), out.element(e),
                            workspace[worker].data());
      }
    };
    threads_of(space).share(workspace.workers(), from.elements, work);
  };
}

template <Real T, ExecutionSpace Space>
Array<Space, T> upload_matrix(const Space& space, std::span<const double> matrix) {
  return upload<T>(space, "heddle::sem matrix", std::vector<T>(matrix.begin(), matrix.end()));
}

}  // namespace heddle::sem::detail
