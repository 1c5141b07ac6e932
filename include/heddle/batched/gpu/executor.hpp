// The GPU's executor, whose kernels each work on a whole chunk of matrices.
#pragma once

#include <heddle/batched/lapack/executor.hpp>
#include <heddle/blas/gpu/routines.hpp>

namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu {

using namespace blas::detail::gpu;

template <simt::GpuSpace Space, heddle::Real T>
struct GpuExecutor : Context<Space> {
  using Real = T;
  static constexpr bool on_gpu = true;

  Knobs knobs;
  States<T> states = {};

  GpuExecutor(const Context<Space>& context, const Knobs& given)
      : Context<Space>(context), knobs(given) {}

  template <std::invocable<GpuExecutor, Chunk> F>
  void for_each_chunk(const F& f) const {
    f(*this, Chunk{0});
  }
};

template <class X>
concept OnGpu = X::on_gpu;

}  // namespace heddle::batched::detail::inline HEDDLE_BUILD::gpu
