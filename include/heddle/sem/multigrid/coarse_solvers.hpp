// The choice of a solver for the coarsest matrix. Heddle's own hold a whole copy on each rank.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <heddle/comm/collectives.hpp>
#include <heddle/sem/multigrid/aggregation.hpp>

namespace heddle::sem::detail {

template <comm::Communicator Comm>
SparseRows gather_on_all(const Comm& comm, const SparseRows& own) {
  if (comm.size() == 1) return own;
  std::vector<std::int64_t> words;
  for (std::int64_t i = 0; i < own.rows(); ++i) {
    words.push_back(own.start[i + 1] - own.start[i]);
    own.for_each(i, [&](std::int64_t j, double value) {
      words.insert(words.end(), {j, std::bit_cast<std::int64_t>(value)});
    });
  }
  comm::Parcels parcels;
  for (int rank = 0; rank < comm.size() && !words.empty(); ++rank) parcels[rank] = words;
  SparseRows whole;
  for (const auto& [rank, got] : comm.all_to_all(parcels)) {
    for (auto word = got.begin(); word != got.end();) {
      for (std::int64_t count = *word++; count > 0; --count) {
        whole.columns.push_back(*word++);
        whole.values.push_back(std::bit_cast<double>(*word++));
      }
      whole.start.push_back(std::ssize(whole.columns));
    }
  }
  return whole;
}

template <comm::Communicator Comm, std::movable Solver>
CoarseSolver replicated(const Comm& comm, const CoarseMatrix& matrix, Solver solver) {
  return [comm, first = matrix.first_row, solver = std::make_shared<Solver>(std::move(solver)),
          whole_b = std::vector<double>(matrix.size), whole_x = std::vector<double>(matrix.size)](
             std::span<const double> b, std::span<double> x) mutable {
    std::ranges::fill(whole_b, 0);
    std::ranges::copy(b, whole_b.begin() + first);
    comm.all_reduce(whole_b, comm::Op::add);
    solver->solve(whole_b, whole_x);
    std::copy_n(whole_x.begin() + first, x.size(), x.begin());
  };
}

struct NamedSolver {
  CoarseSolver solve;
  std::string name;
};

/// Collective. A factor is cheap while it has fewer entries than a rank has fine points, and
/// takes no longer to compute than a few iterations do.
template <simd::InstructionSet Isa, comm::Communicator Comm>
NamedSolver choose_coarse_solver(const Comm& comm, const CoarseMatrix& matrix,
                                 double points_per_rank, const MakeCoarseSolver& large) {
  const double budget = std::max(5e5, points_per_rank);
  if (!large || 16 * static_cast<double>(matrix.size) <= budget) {
    SparseRows whole = gather_on_all(comm, matrix.own);
    Envelope envelope(whole);
    if (envelope.entries <= budget && envelope.multiply_adds <= 200 * budget)
      return {replicated(comm, matrix, Cholesky<Isa>(whole, std::move(envelope))), "Cholesky"};
    if (!large)
      return {replicated(comm, matrix, Aggregation<Isa>(std::move(whole))), "smoothed aggregation"};
  }
  return {large(matrix), "the given solver"};
}

}  // namespace heddle::sem::detail
