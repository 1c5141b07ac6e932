// hypre's BoomerAMG as multigrid's solver for a large coarsest problem. Link heddle::hypre.
#pragma once

#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>

#include <algorithm>
#include <memory>
#include <numeric>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include <heddle/backends/mpi.hpp>
#include <heddle/sem/multigrid/sparse.hpp>

namespace heddle::hypre {
namespace detail {

static_assert(std::is_same_v<HYPRE_Complex, double>,
              "Heddle: hypre must be built for real doubles");

/// The owner of one of hypre's objects.
template <class Handle>
  requires std::is_pointer_v<Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, HYPRE_Int (*)(Handle)>;

class BoomerAmg {
 public:
  /// Collective.
  BoomerAmg(const mpi::Communicator& comm, const sem::CoarseMatrix& matrix)
      : comm_(comm.duplicate()), rows_(matrix.own.rows()) {
    if (!std::in_range<HYPRE_BigInt>(matrix.size))
      heddle::detail::fail("this hypre cannot number ", matrix.size, " unknowns");
    HYPRE_Init();  // never ended, since the program may use hypre too
    HYPRE_ClearAllErrors();
    const auto first = static_cast<HYPRE_BigInt>(matrix.first_row);
    const auto last = static_cast<HYPRE_BigInt>(matrix.first_row + matrix.own.rows() - 1);
    std::iota(rows_.begin(), rows_.end(), first);
    make_matrix(matrix.own, first, last);
    b_ = make_vector(first, last);
    x_ = make_vector(first, last);

    HYPRE_Solver solver = nullptr;
    HYPRE_BoomerAMGCreate(&solver);
    solver_.reset(solver);
    // A fixed number of cycles with mirrored smoothers is linear and symmetric.
    HYPRE_BoomerAMGSetTol(solver, 0);
    HYPRE_BoomerAMGSetMaxIter(solver, 2);
    constexpr int forward = 13, backward = 14;  // l1 Gauss-Seidel
    HYPRE_BoomerAMGSetCycleRelaxType(solver, forward, 1);
    HYPRE_BoomerAMGSetCycleRelaxType(solver, backward, 2);
    HYPRE_BoomerAMGSetMaxRowSum(solver, 1);
    HYPRE_BoomerAMGSetup(solver, parallel_matrix(), parallel(b_), parallel(x_));
    if (comm::all_reduce(comm_, HYPRE_GetError() != 0 ? 1 : 0, comm::Op::max) > 0)
      heddle::detail::fail("hypre could not set up BoomerAMG for ", matrix.size, " unknowns");
  }

  void solve(std::span<const double> b, std::span<double> x) {
    const auto count = static_cast<HYPRE_Int>(rows_.size());
    if (count > 0) HYPRE_IJVectorSetValues(b_.get(), count, rows_.data(), b.data());
    HYPRE_ParVectorSetConstantValues(parallel(x_), 0);
    HYPRE_BoomerAMGSolve(solver_.get(), parallel_matrix(), parallel(b_), parallel(x_));
    if (count > 0) HYPRE_IJVectorGetValues(x_.get(), count, rows_.data(), x.data());
  }

 private:
  using Vector = Owned<HYPRE_IJVector>;

  void make_matrix(const sem::SparseRows& own, HYPRE_BigInt first, HYPRE_BigInt last) {
    HYPRE_IJMatrix a = nullptr;
    HYPRE_IJMatrixCreate(comm_.get(), first, last, first, last, &a);
    a_.reset(a);
    HYPRE_IJMatrixSetObjectType(a, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(a);
    std::vector<HYPRE_Int> lengths(rows_.size());
    for (std::size_t i = 0; i < lengths.size(); ++i)
      lengths[i] = static_cast<HYPRE_Int>(own.start[i + 1] - own.start[i]);
    const std::vector<HYPRE_BigInt> columns(own.columns.begin(), own.columns.end());
    HYPRE_IJMatrixSetValues(a, static_cast<HYPRE_Int>(rows_.size()), lengths.data(), rows_.data(),
                            columns.data(), own.values.data());
    HYPRE_IJMatrixAssemble(a);
  }

  Vector make_vector(HYPRE_BigInt first, HYPRE_BigInt last) const {
    HYPRE_IJVector vector = nullptr;
    HYPRE_IJVectorCreate(comm_.get(), first, last, &vector);
    HYPRE_IJVectorSetObjectType(vector, HYPRE_PARCSR);
    HYPRE_IJVectorInitialize(vector);
    HYPRE_IJVectorAssemble(vector);
    return {vector, HYPRE_IJVectorDestroy};
  }

  HYPRE_ParCSRMatrix parallel_matrix() const {
    void* object = nullptr;
    HYPRE_IJMatrixGetObject(a_.get(), &object);
    return static_cast<HYPRE_ParCSRMatrix>(object);
  }

  static HYPRE_ParVector parallel(const Vector& vector) {
    void* object = nullptr;
    HYPRE_IJVectorGetObject(vector.get(), &object);
    return static_cast<HYPRE_ParVector>(object);
  }

  mpi::Communicator comm_;
  std::vector<HYPRE_BigInt> rows_;
  Owned<HYPRE_IJMatrix> a_{nullptr, HYPRE_IJMatrixDestroy};
  Vector b_{nullptr, HYPRE_IJVectorDestroy}, x_{nullptr, HYPRE_IJVectorDestroy};
  Owned<HYPRE_Solver> solver_{nullptr, HYPRE_BoomerAMGDestroy};
};

}  // namespace detail

/// For `MultigridOptions::large_coarse_solver`, with the function space's communicator. It needs a
/// hypre that was built for CPUs. The multigrid must end before MPI does.
inline sem::MakeCoarseSolver boomer_amg(const mpi::Communicator& comm) {
  return [comm](const sem::CoarseMatrix& matrix) -> sem::CoarseSolver {
    return std::bind_front(&detail::BoomerAmg::solve,
                           std::make_shared<detail::BoomerAmg>(comm, matrix));
  };
}

}  // namespace heddle::hypre
