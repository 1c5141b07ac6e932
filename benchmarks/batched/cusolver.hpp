// cuSOLVER's batched routines, on a problem in the GPU's memory. The library is loaded at run time,
// so that the program also runs where it is missing.
#pragma once

#include <cusolverDn.h>
#include <dlfcn.h>

#include <iostream>
#include <tuple>

#include "batched/problem.hpp"
#include "harness/spaces.hpp"

#define CUSOLVER(name) find<decltype(cusolverDn##name)>("cusolverDn" #name)
#define CUSOLVER_FOR(T, name) \
  std::get<sizeof(T) / 8>(std::tuple(CUSOLVER(S##name), CUSOLVER(D##name)))

namespace bench::cusolver {

/// A routine that throws if it fails.
template <class F>
  requires std::is_function_v<F>
auto find(const char* name) {
  static void* const library =
      dlopen(concat("libcusolver.so.", CUSOLVER_VER_MAJOR).c_str(), RTLD_NOW);
  F* const routine = library ? reinterpret_cast<F*>(dlsym(library, name)) : nullptr;
  return [=](auto... arguments) {
    if (!routine) heddle::detail::fail(name, " was not found");
    const int status = routine(arguments...);
    if (status != CUSOLVER_STATUS_SUCCESS) heddle::detail::fail(name, " gave status ", status);
  };
}

/// One of the library's objects, with its default settings. It lives as long as the program.
template <class Object, std::invocable<Object*> Create>
Object made_by(const Create& create) {
  Object object{};
  create(&object);
  return object;
}

inline cusolverDnHandle_t handle() {
  static const cusolverDnHandle_t made = made_by<cusolverDnHandle_t>(CUSOLVER(Create));
  CUSOLVER(SetStream)(made, Kokkos::Cuda().cuda_stream());
  return made;
}

template <std::destructible U>
auto room(Index count) {
  return heddle::detail::uninitialised<U>(Kokkos::Cuda(), "cusolver", count);
}

using Run = std::function<void()>;
inline constexpr auto lower = CUBLAS_FILL_MODE_LOWER;

template <heddle::Real T>
cusolverEigMode_t job(const Problem<T>& p) {
  return p.vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
}

// Each overwrites `a`, which is the problem's matrices.

template <heddle::Real T>
Run syevj(const Problem<T>& p, T* a) {
  const auto settings = made_by<syevjInfo_t>(CUSOLVER(CreateSyevjInfo));
  const int n = p.n, count = static_cast<int>(p.count);
  int size = 0;
  CUSOLVER_FOR(T, syevjBatched_bufferSize)(handle(), job(p), lower, n, a, n, p.w, &size, settings,
                                           count);
  return [=, solve = CUSOLVER_FOR(T, syevjBatched), on = handle(), work = room<T>(size),
          info = room<int>(count)] {
    solve(on, job(p), lower, n, a, n, p.w, work.data(), size, info.data(), settings, count);
  };
}

template <heddle::Real T>
Run xsyev(const Problem<T>& p, T* a) {
  const auto settings = made_by<cusolverDnParams_t>(CUSOLVER(CreateParams));
  const cudaDataType type = sizeof(T) == 4 ? CUDA_R_32F : CUDA_R_64F;
  std::size_t bytes = 0, host_bytes = 0;
  CUSOLVER(XsyevBatched_bufferSize)(handle(), settings, job(p), lower, p.n, type, a, p.n, type, p.w,
                                    type, &bytes, &host_bytes, p.count);
  return [=, solve = CUSOLVER(XsyevBatched), on = handle(),
          work = room<char>(static_cast<Index>(bytes)), host = std::vector<char>(host_bytes),
          info = room<int>(p.count)]() mutable {
    solve(on, settings, job(p), lower, p.n, type, a, p.n, type, p.w, type, work.data(), bytes,
          host.data(), host_bytes, info.data(), p.count);
  };
}

template <heddle::Real T>
Run gesvdj(const Problem<T>& p, T* a) {
  const auto settings = made_by<gesvdjInfo_t>(CUSOLVER(CreateGesvdjInfo));
  const int n = p.n, count = static_cast<int>(p.count);
  int size = 0;
  CUSOLVER_FOR(T, gesvdjBatched_bufferSize)(handle(), job(p), n, n, a, n, p.w, p.u, n, p.vh, n,
                                            &size, settings, count);
  return [=, solve = CUSOLVER_FOR(T, gesvdjBatched), on = handle(), work = room<T>(size),
          info = room<int>(count)] {
    solve(on, job(p), n, n, a, n, p.w, p.u, n, p.vh, n, work.data(), size, info.data(), settings,
          count);
  };
}

/// It is approximate, but above 32 there is no other.
template <heddle::Real T>
Run gesvda(const Problem<T>& p, T* a) {
  const int n = p.n, step = n * n, count = static_cast<int>(p.count);
  int size = 0;
  CUSOLVER_FOR(T, gesvdaStridedBatched_bufferSize)(handle(), job(p), n, n, n, a, n, step, p.w, n,
                                                   p.u, n, step, p.vh, n, step, &size, count);
  return [=, solve = CUSOLVER_FOR(T, gesvdaStridedBatched), on = handle(), work = room<T>(size),
          info = room<int>(count)] {
    solve(on, job(p), n, n, n, a, n, step, p.w, n, p.u, n, step, p.vh, n, step, work.data(), size,
          info.data(), nullptr, count);
  };
}

/// Those that take the problem. One that refuses it is named on stderr.
template <heddle::Real T>
Ways ways(const Problem<T>& p, T* a) {
  Ways all;
  const auto add = [&](const char* name, Run (*make)(const Problem<T>&, T*)) {
    try {
      const Run run = make(p, a);
      run();
      all.emplace_back(name, run);
    } catch (const heddle::Error& error) {
      std::cerr << "without " << name << ": " << error.what() << '\n';
    }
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
