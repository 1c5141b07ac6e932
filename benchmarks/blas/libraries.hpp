// The BLAS libraries. They define the same symbols, so each is loaded on its own.
#pragma once

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include <heddle/core/text.hpp>
#include <heddle/simd/target.hpp>

namespace bench {

struct Library {
  std::string name;
  void* handle = nullptr;  ///< null if it is missing
  std::string kernel = {};

  template <class F>
    requires std::is_function_v<F>
  F* find(const std::string& symbol) const {
    return handle ? reinterpret_cast<F*>(dlsym(handle, symbol.c_str())) : nullptr;
  }

  /// Calls the Fortran routine of that name for scalars with this letter, with the lengths of up to
  /// four letters after the arguments.
  auto routine(char letter, const std::string& stem) const {
    return [symbol = dlsym(handle, (letter + stem + '_').c_str())](auto... arguments) {
      using Size = std::size_t;
      reinterpret_cast<void (*)(decltype(arguments)..., Size, Size, Size, Size)>(symbol)(
          arguments..., 1, 1, 1, 1);
    };
  }

  void set_threads(int threads) const {
    for (const char* symbol : {"openblas_set_num_threads", "MKL_Set_Num_Threads"}) {
      if (auto* set = find<void(int)>(symbol)) set(threads);
    }
    if (auto* set = find<void(std::int64_t)>("bli_thread_set_num_threads")) set(threads);
  }
};

/// OpenBLAS, BLIS, MKL, and Heddle as clang compiles it.
inline const std::vector<Library>& libraries() {
  static const std::vector<Library> all = [] {
    unsetenv("OPENBLAS_CORETYPE");
    unsetenv("OPENBLAS_L2_SIZE");
    setenv("OPENBLAS_THREAD_TIMEOUT", "16", 1);  // idle threads must not spin into another's turn
    setenv("MKL_THREADING_LAYER", "GNU", 1);
    // BLIS takes AVX2 on a CPU that hides its model, as virtual ones do.
    if (heddle::simd::Native::name == "avx512") setenv("BLIS_ARCH_TYPE", "skx", 0);
    const auto load = [](const char* name, const char* file) {
      return Library{name, *file ? dlopen(file, RTLD_NOW | RTLD_LOCAL) : nullptr};
    };
    Library openblas = load("openblas", HEDDLE_BENCH_OPENBLAS),
            blis = load("blis", HEDDLE_BENCH_BLIS);
    Library mkl = load("mkl", HEDDLE_BENCH_MKL), clang = load("clang", HEDDLE_BENCH_BY_CLANG);
    if (openblas.handle) openblas.kernel = openblas.find<char*()>("openblas_get_corename")();
    if (blis.handle) {
      blis.find<void()>("bli_init")();
      blis.kernel =
          blis.find<char*(int)>("bli_arch_string")(blis.find<int()>("bli_arch_query_id")());
    }
    if (mkl.handle) {
      struct {
        int numbers[4];
        char *status, *build, *processor, *platform;
      } version{};
      mkl.find<void(void*)>("MKL_Get_Version")(&version);
      const std::string text = version.processor;  // it may give a short name in brackets
      const auto open = text.find(" (Intel(R) "), close = text.find(')', open + 11);
      mkl.kernel = open == std::string::npos ? text : text.substr(open + 11, close - open - 11);
    }
    clang.kernel = "Heddle's default kernel";
    return std::vector{openblas, blis, mkl, clang};
  }();
  return all;
}

}  // namespace bench
