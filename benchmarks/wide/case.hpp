// One drawn case: what is computed, on what, and through which interface.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace bench::wide {

enum class Operation {
  eigh,
  hegv,
  svd,
  gemm,
  syrk,
  trsm,
  gesv,
  posv,
  inv,
  getrf,
  potrf,
  qr,
  geqrf,
  ormqr,
  lstsq
};
enum class Type { f32, f64, c64, c128 };
/// Kokkos's two; contiguous matrices by columns; and by rows, as blocks of larger ones.
enum class Layout { right, left, columns, strided };
enum class Interface { line, plan, symbol };
enum class Structure { random, graded, low_rank, banded, clustered };

struct Case {
  Operation operation;
  Type type;
  int m, n;  ///< of A; for gemm, of C
  int k;     ///< gemm's depth, the right-hand sides, or the eigenpairs that are wanted
  int batch;
  Layout layout;
  Interface interface;
  Structure structure;
  bool vectors, transposes_a, transposes_b, adds;
  int threads;

  std::string name() const;
  double flops() const;  ///< roughly, of one matrix
};

Case draw(std::uint64_t seed, int number);

struct Extents {
  int m = 0, n = 0;

  std::int64_t size() const { return std::int64_t{m} * n; }
};

/// Of a case's inputs A and B, its results X and Y, and its real values.
struct Shapes {
  explicit Shapes(const Case& c);

  Extents a, b, x, y;
  int values = 0;
};

/// One matrix's arrays, by columns. A peer leaves its results there.
template <class N>
  requires std::is_object_v<N>
struct Arrays {
  const N *a, *b;
  N *x, *y;
  decltype(std::real(N{}))* w;
};

/// A peer's way to do one matrix, with a workspace of its own.
template <class N>
  requires std::is_object_v<N>
struct Way {
  std::string name;
  std::function<void(const Arrays<N>&)> run;
};

template <class N>
  requires std::is_object_v<N>
std::vector<Way<N>> by_eigen(const Case& c);

}  // namespace bench::wide
