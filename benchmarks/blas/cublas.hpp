// cuBLAS's batched products, on matrices in the GPU's memory.
#pragma once

#include <cublas_v2.h>

#include <cstdint>
#include <iostream>

#include "blas/common.hpp"
#include "harness/nvidia.hpp"

#define CUBLAS(name) \
  nvidia::find<decltype(cublas##name)>(concat("libcublas.so.", CUBLAS_VER_MAJOR), "cublas" #name)

namespace bench::cublas {

inline cublasHandle_t handle() {
  static const cublasHandle_t made = nvidia::made_by<cublasHandle_t>(CUBLAS(Create_v2));
  CUBLAS(SetStream_v2)(made, Kokkos::Cuda().cuda_stream());
  return made;
}

/// The address of each matrix, on the GPU.
inline auto addresses(double* first, Index count, Index step) {
  std::vector<std::uintptr_t> all(count);  // a view of pointers would count as one of rank 2
  for (Index k = 0; k < count; ++k) all[k] = reinterpret_cast<std::uintptr_t>(first + k * step);
  return heddle::detail::upload<std::uintptr_t>(Kokkos::Cuda(), "cublas", all);
}

/// Both of its routines, for square matrices by columns. If it cannot start, stderr says why.
inline Peer peer(const std::shared_ptr<Operands<Main, double>>& data) try {
  static const double one = 1;
  const int n = static_cast<int>(data->e.n), count = static_cast<int>(data->e.batch), step = n * n;
  double *const a = data->a.data(), *const b = data->b.data(), *const c = data->c.data();
  const auto strided = [=, on = handle(), multiply = CUBLAS(DgemmStridedBatched)] {
    multiply(on, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, step, b, n, step, &one, c, n, step,
             count);
  };
  const auto listed = [=, on = handle(), multiply = CUBLAS(DgemmBatched),
                       as = addresses(a, count, step), bs = addresses(b, count, step),
                       cs = addresses(c, count, step)] {
    const auto list = [](const auto& view) {
      return reinterpret_cast<double* const*>(view.data());
    };
    multiply(on, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, list(as), n, list(bs), n, &one, list(cs),
             n, count);
  };
  return {"cublas",
          {data->runner(data, "gemmStridedBatched", strided),
           data->runner(data, "gemmBatched", listed)}};
} catch (const heddle::Error& error) {
  std::cerr << "without cuBLAS: " << error.what() << '\n';
  return {"cublas", {}};
}

}  // namespace bench::cublas
