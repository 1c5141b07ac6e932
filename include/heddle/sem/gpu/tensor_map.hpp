#pragma once

#include <heddle/sem/detail/tensor_map.hpp>
#include <heddle/sem/gpu/point.hpp>

namespace heddle::sem::detail {

/// out = (M x M x M) u, a block for each element. The two partial results stay in shared memory.
template <Real T>
struct TensorMapKernel {
  static constexpr int max_threads = 256;

  const T* matrix;
  int from, to;
  StridedField<const T> u;
  StridedField<T> out;

  static simt::Shape shape(int from, int to) {
    return {to * from * from > 512 ? 256 : 64, simt::shared_bytes<T>(to * from) +
                                                   simt::shared_bytes<T>(to * from * from) +
                                                   simt::shared_bytes<T>(to * to * from)};
  }

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const auto m = block.template shared<T>(to * from);
    const auto first = block.template shared<T>(to * from * from);
    const auto second = block.template shared<T>(to * to * from);
    for (int p = block.thread(); p < to * from; p += block.threads()) m.store(p, matrix[p]);

    // Along the middle index of an array with extents (outer, from, inner).
    const auto contract = [&](int outer, int inner, const auto& load, const auto& store) {
      block.sync();
      for (int p = block.thread(); p < outer * to * inner; p += block.threads()) {
        const int row = p / inner % to;
        const int line = p / (inner * to) * from * inner + p % inner;
        T sum = 0;
        for (int l = 0; l < from; ++l)
          sum = mul_add(m.load(row + to * l), load(line + l * inner), sum);
        store(p, sum);
      }
    };
    const T* const source = u.element(block.index());
    T* const target = out.element(block.index());
    contract(
        1, from * from, [&](int p) { return source[p]; },
        [&](int p, T value) { first.store(p, value); });
    contract(
        to, from, [&](int p) { return first.load(p); },
        [&](int p, T value) { second.store(p, value); });
    contract(
        to * to, 1, [&](int p) { return second.load(p); },
        [&](int p, T value) { target[p] = value; });
  }
};

/// The space's fastest map for fields whose elements are contiguous.
template <Real T, simd::InstructionSet Isa, ExecutionSpace Space>
TensorMap<T> dense_tensor_map(const Space& space, const Array<Space, T>& matrix, Grid from,
                              int to) {
  if constexpr (on_host<Space>) {
    return simd_tensor_map<T, Isa>(space, matrix, from, to);
  } else {
    if constexpr (simt::GpuSpace<Space>) {
      using K = TensorMapKernel<T>;
      const simt::Launcher<Space, K> launcher(space, K::shape(from.lx, to));
      if (!launcher.unsupported_reason(from.elements)) {
        return [=](const StridedField<const T>& u, const StridedField<T>& out) {
          launcher(from.elements, {matrix.data(), from.lx, to, u, out});
        };
      }
    }
    return reference_tensor_map<T, Isa>(space, matrix, from, to);
  }
}

}  // namespace heddle::sem::detail
