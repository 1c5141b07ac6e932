// cuSOLVER's batched routines, on a problem in the GPU's memory.
#pragma once

#include <cusolverDn.h>

#include <tuple>

#include "batched/in_chunks.hpp"
#include "harness/nvidia.hpp"

#define CUSOLVER(name)                                                                    \
  nvidia::find<decltype(cusolverDn##name)>(concat("libcusolver.so.", CUSOLVER_VER_MAJOR), \
                                           "cusolverDn" #name)
#define CUSOLVER_FOR(T, name) \
  std::get<sizeof(T) / 8>(std::tuple(CUSOLVER(S##name), CUSOLVER(D##name)))

namespace bench::cusolver {

using nvidia::made_by;

inline cusolverDnHandle_t handle() {
  static const cusolverDnHandle_t made = made_by<cusolverDnHandle_t>(CUSOLVER(Create));
  CUSOLVER(SetStream)(made, Kokkos::Cuda().cuda_stream());
  return made;
}

template <std::destructible U>
auto room(Index count) {
  return heddle::detail::uninitialised<U>(Kokkos::Cuda(), "cusolver", count);
}

inline constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

template <heddle::Real T>
cusolverEigMode_t job(const Problem<T>& p) {
  return p.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

/// Each routine overwrites the problem's matrices.
template <heddle::Real T>
T* matrices(const Problem<T>& p) {
  return const_cast<T*>(p.a);
}

template <heddle::Real T>
int count(const Problem<T>& p) {
  return static_cast<int>(p.count);
}

// Each of these prepares for problems up to the size of `most`.

template <heddle::Real T>
Solve<T> syevj(const Problem<T>& most) {
  const auto settings = made_by<syevjInfo_t>(CUSOLVER(CreateSyevjInfo));
  const int n = most.n;
  int size = 0;
  CUSOLVER_FOR(T, syevjBatched_bufferSize)(handle(), job(most), lower, n, most.a, n, most.w, &size,
                                           settings, count(most));
  return [=, solve = CUSOLVER_FOR(T, syevjBatched), on = handle(), work = room<T>(size),
          info = room<int>(most.count)](const Problem<T>& p) {
    solve(on, job(p), lower, n, matrices(p), n, p.w, work.data(), size, info.data(), settings,
          count(p));
  };
}

template <heddle::Real T>
Solve<T> xsyev(const Problem<T>& most) {
  const auto settings = made_by<cusolverDnParams_t>(CUSOLVER(CreateParams));
  const cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
  const int n = most.n;
  std::size_t bytes = 0, host_bytes = 0;
  CUSOLVER(XsyevBatched_bufferSize)(handle(), settings, job(most), lower, n, type, most.a, n, type,
                                    most.w, type, &bytes, &host_bytes, most.count);
  return [=, solve = CUSOLVER(XsyevBatched), on = handle(),
          work = room<char>(static_cast<Index>(bytes)), host = std::vector<char>(host_bytes),
          info = room<int>(most.count)](const Problem<T>& p) mutable {
    solve(on, settings, job(p), lower, n, type, matrices(p), n, type, p.w, type, work.data(), bytes,
          host.data(), host_bytes, info.data(), p.count);
  };
}

template <heddle::Real T>
Solve<T> gesvdj(const Problem<T>& most) {
  const auto settings = made_by<gesvdjInfo_t>(CUSOLVER(CreateGesvdjInfo));
  const int n = most.n;
  int size = 0;
  CUSOLVER_FOR(T, gesvdjBatched_bufferSize)(handle(), job(most), n, n, most.a, n, most.w, most.u, n,
                                            most.vh, n, &size, settings, count(most));
  return [=, solve = CUSOLVER_FOR(T, gesvdjBatched), on = handle(), work = room<T>(size),
          info = room<int>(most.count)](const Problem<T>& p) {
    solve(on, job(p), n, n, matrices(p), n, p.w, p.u, n, p.vh, n, work.data(), size, info.data(),
          settings, count(p));
  };
}

/// It is approximate, but above 32 there is no other.
template <heddle::Real T>
Solve<T> gesvda(const Problem<T>& most) {
  const int n = most.n, step = n * n;
  int size = 0;
  CUSOLVER_FOR(T, gesvdaStridedBatched_bufferSize)(handle(), job(most), n, n, n, most.a, n, step,
                                                   most.w, n, most.u, n, step, most.vh, n, step,
                                                   &size, count(most));
  return [=, solve = CUSOLVER_FOR(T, gesvdaStridedBatched), on = handle(), work = room<T>(size),
          info = room<int>(most.count)](const Problem<T>& p) {
    solve(on, job(p), n, n, n, p.a, n, step, p.w, n, p.u, n, step, p.vh, n, step, work.data(), size,
          info.data(), nullptr, count(p));
  };
}

/// Those that take the problem, and that prove(run) passes.
template <heddle::Real T, std::invocable<const std::function<void()>&> Prove>
Ways ways(const Problem<T>& p, const Prove& prove) {
  Ways all;
  const auto add = [&](const char* name, Solve<T> (*routine)(const Problem<T>&)) {
    const auto prepare = [routine](const Problem<T>& most) {
      cudaGetLastError();  // a failed allocation leaves one, which Kokkos would abort on
      return routine(most);
    };
    add_in_chunks(all, name, p, prepare, prove);
    cudaGetLastError();
  };
  if (p.kind == Kind::svd) {
    if (p.n <= 32) add("gesvdjBatched", gesvdj<T>);
    add("gesvdaStridedBatched", gesvda<T>);
  } else {
    if (p.n <= 128) add("syevjBatched", syevj<T>);
    add("XsyevBatched", xsyev<T>);
  }
  return all;
}

}  // namespace bench::cusolver
