// What each instruction set gives the rest of the compiled library. Only plain data crosses, and
// that is laid out alike for all of them.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include <heddle/batched/lapack/linear_task.hpp>
#include <heddle/batched/lapack/tasks.hpp>
#include <heddle/blas/detail/product.hpp>
#include <heddle/core/thread_team.hpp>
#include <heddle/tune/profile.hpp>

namespace heddle::c {

using namespace batched::detail;

/// It only grows.
class Memory {
 public:
  /// From a cache line. What it held is lost.
  template <std::destructible T>
  T* take(Index bytes) {
    auto size = static_cast<std::size_t>(bytes) + 64;
    if (size > this->size()) {
      held_.reset();
      held_ = std::make_unique_for_overwrite<std::byte[]>(size);
      size_ = size;
    }
    void* start = held_.get();
    return static_cast<T*>(std::align(64, size - 64, start, size));
  }

  std::size_t size() const { return held_ ? size_ : 0; }

 private:
  std::unique_ptr<std::byte[]> held_;
  std::size_t size_ = 0;
};

/// What a task runs with.
struct Resources {
  heddle::detail::ThreadTeam threads = {};
  Memory* memory = nullptr;               ///< null for that of this call alone
  const char* const* settings = nullptr;  ///< names and values in turn, up to a null
};

template <Scalar S>
struct Kernels {
  using T = RealOf<S>;
  using Matrix = StridedBatch<S>;

  void (*eigen)(const Resources&, const EigenTask<S>&);
  void (*svd)(const Resources&, const SvdTask<S>&);
  void (*linear)(const Resources&, Method, const LinearTask<S>&);
  void (*gemm)(const Resources&, const blas::detail::Batch<S>&);

  // Those of LAPACK's routines that are no task. lapack_drivers.hpp describes them.
  int (*syevd)(bool vectors, bool upper, int n, Matrix a, T* w);
  int (*sygvd)(int type, bool vectors, bool upper, int n, Matrix a, Matrix b, T* w);
  void (*sytrd)(bool upper, int n, Matrix a, T* d, T* e, S* tau);
  int (*stedc)(bool vectors, bool multiplies, int n, T* d, T* e, Matrix z);
  void (*gebrd)(int m, int n, Matrix a, T* d, T* e, S* tau_q, S* tau_p);
  int (*getrf)(int m, int n, Matrix a, int* pivots);
  void (*getrs)(Op op, int n, int columns, Matrix lu, const int* pivots, Matrix x);
  int (*potrf)(bool upper, int n, Matrix a);
  void (*potrs)(bool upper, int n, int columns, Matrix a, Matrix x);
};

/// A set has a source file for each precision.
template <Real T>
struct Precision {
  const char* instruction_set;
  Kernels<T> real;
  Kernels<Cx<T>> complex;
};

using ProfileReader = tune::Profile (*)(const std::string&);

/// A part's one symbol. It returns the part's table, and may be called only on a CPU that fits.
using Start = const void*(ProfileReader);

struct InstructionSet {
  const char* name;  ///< as HEDDLE_MAX_ISA spells it
  bool (*runs_here)();
  Start* for_float;
  Start* for_double;
};

/// The place among the library's sets of the one that it uses.
int chosen_set();

template <Scalar S>
const Kernels<S>& kernels();

template <std::destructible U>
StridedBatch<U> vector(U* x) {
  return {x, 0, 1, 0};
}

}  // namespace heddle::c
