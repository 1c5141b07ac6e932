// The compiled library from C and from Fortran, against C++ plans that are built for this CPU.
#include <heddle.h>

#include <array>
#include <cmath>
#include <functional>
#include <random>

#include "common/solvers.hpp"
#include "harness/contest.hpp"

extern "C" void from_fortran(int routine, int n, int batch, const double* a, const double* b,
                             double* w, double* x, double* y, int* status);

namespace {

namespace batched = heddle::batched;
using heddle::detail::concat;
using Space = Kokkos::DefaultHostExecutionSpace;
using Matrices = Kokkos::View<double***, Kokkos::LayoutStride, Space>;
using Vectors = Kokkos::View<double**, Kokkos::LayoutRight, Space>;
using Work = std::function<void()>;

enum Routine { eigh, svd, solve, inv, cholesky };
constexpr std::array names{"eigh", "svd", "solve", "inv", "cholesky"};

/// Each side has the same arrays, in the order of the language.
struct Arrays {
  Arrays(int order, int count, bool fortran)
      : n(order), batch(count), b("b", batch, n), w("w", batch, n), status("status", batch) {
    const Kokkos::LayoutStride layout(batch, n * n, n, fortran ? 1 : n, n, fortran ? n : 1);
    for (Matrices* matrices : {&a, &x, &y}) *matrices = Matrices("matrices", layout);
    std::mt19937 engine(1);
    std::uniform_real_distribution<double> draw(-1, 1);
    for (int at = 0; at < batch; ++at) {
      for (int i = 0; i < n; ++i) {
        b(at, i) = draw(engine);
        for (int j = 0; j <= i; ++j) a(at, i, j) = a(at, j, i) = draw(engine) + (i == j ? n : 0);
      }
    }
  }

  int n, batch;
  Matrices a, x, y;
  Vectors b, w;
  Kokkos::View<heddle::Status*, Space> status;
};

Work by_cpp(Routine routine, const Arrays& d) {
  const Space space;
  switch (routine) {
    case eigh:
      return [=, plan = batched::Syev<Space, double>(space, d.n, d.batch)] {
        plan(d.a, d.w, d.x, d.status);
      };
    case svd:
      return [=, plan = batched::Gesvd<Space, double>(space, d.n, d.n, d.batch)] {
        plan(d.a, d.x, d.w, d.y, d.status);
      };
    case solve:
      return [=, plan = batched::Gesv<Space, double>(space, d.n, 1, d.batch)] {
        plan(d.a, d.b, d.w, d.status);
      };
    case inv:
      return [=, plan = batched::Inverse<Space, double>(space, d.n, d.batch)] {
        plan(d.a, d.x, d.status);
      };
    default:
      return [=, plan = batched::Potrf<Space, double>(space, d.n, d.batch)] {
        plan(d.a, d.x, d.status);
      };
  }
}

void by_c(Routine routine, const Arrays& d) {
  const std::array<std::int64_t, 3> extents{d.batch, d.n, d.n};
  const auto array = [&](const void* data, int rank, heddle_type type = HEDDLE_FLOAT64) {
    return heddle_array{data, type, rank, extents.data(), nullptr};
  };
  const heddle_array a = array(d.a.data(), 3), x = array(d.x.data(), 3), y = array(d.y.data(), 3),
                     b = array(d.b.data(), 2), w = array(d.w.data(), 2),
                     status = array(d.status.data(), 1, HEDDLE_INT32);
  const heddle_error error = routine == eigh
                                 ? heddle_eigh(nullptr, &a, nullptr, &w, &x, &status, 0, 0)
                             : routine == svd   ? heddle_svd(nullptr, &a, &x, &w, &y, &status, 0)
                             : routine == solve ? heddle_solve(nullptr, &a, &b, &w, &status, 0)
                             : routine == inv   ? heddle_inv(nullptr, &a, &x, &status, 0)
                                                : heddle_cholesky(nullptr, &a, &x, &status, 0);
  if (error != HEDDLE_OK) heddle::detail::fail(heddle_message());
}

void by_fortran(Routine routine, const Arrays& d) {
  from_fortran(routine, d.n, d.batch, d.a.data(), d.b.data(), d.w.data(), d.x.data(), d.y.data(),
               reinterpret_cast<int*>(d.status.data()));
}

/// The sum of the squares of the results, after they were cleared and found again.
double fingerprint(const Arrays& d, const Work& work) {
  const std::array results{std::span(d.w.data(), d.w.size()), std::span(d.x.data(), d.x.size())};
  for (const auto& values : results) std::ranges::fill(values, 0);
  work();
  double sum = 0;
  for (const auto& values : results) {
    for (const double value : values) sum += value * value;
  }
  return sum;
}

bench::Contest contest_of(Routine routine, int n, bool fortran) {
  const Arrays d(n, 200000 / (n * n), fortran);
  const Work cpp = by_cpp(routine, d), ours = [=] { (fortran ? by_fortran : by_c)(routine, d); };
  const Work check = [=] {
    if (!(std::abs(fingerprint(d, ours) / fingerprint(d, cpp) - 1) < 1e-10))
      heddle::detail::fail("the library's results are not those of the plan");
  };
  return {static_cast<double>(d.batch),
          {heddle_instruction_set(), ours, check},
          {{"c++", {{"plan", cpp, check}}}}};
}

}  // namespace

int main(int argc, char** argv) {
  heddle_set_threads(1);
  for (const bool fortran : {false, true}) {
    for (const Routine routine : {eigh, svd, solve, inv, cholesky}) {
      for (const int n : {3, 8, 16, 32, 100}) {
        bench::add_case(concat(fortran ? "fortran/" : "c/", names[routine], '/', n),
                        [=] { return contest_of(routine, n, fortran); }, {{"c++", 0.95}});
      }
    }
  }
  return bench::run_cases(argc, argv, 1, {"microseconds for a matrix", 1e-6, true});
}
