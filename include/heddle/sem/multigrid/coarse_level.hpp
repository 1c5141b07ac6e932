// The level lx = 2: a sparse matrix on the vertices, solved on the host in double.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <numeric>
#include <string>
#include <tuple>
#include <vector>

#include <heddle/comm/gather_scatter.hpp>
#include <heddle/sem/detail/assembly.hpp>
#include <heddle/sem/multigrid/coarse_solvers.hpp>
#include <heddle/sem/multigrid/factors.hpp>
#include <heddle/sem/multigrid/numbering.hpp>

namespace heddle::sem::detail {

using CornerMatrix = std::array<std::array<double, 8>, 8>;

/// B and the six G at each corner of each element, on the host.
template <ExecutionSpace Space>
class CornerFactors {
 public:
  explicit CornerFactors(const LevelFactors<Space>& level)
      : points_(level.geometry->grid().points()) {
    const Space& space = level.geometry->space();
    const Array<Space, float> all("heddle::sem corners", 7 * points_);
    for (int n = level.with_mass ? 0 : 1; n < 7; ++n)
      level.geometry->template copy_factor<LevelKinds, simd::Native>(slot::mass + n,
                                                                     all.data() + n * points_);
    const auto host = download(space, all);
    values_.assign(host.data(), host.data() + host.size());
  }

  bool has_mass() const {
    return std::any_of(values_.begin(), values_.begin() + points_, [](float b) { return b > 0; });
  }

  /// At a corner, the derivative along an axis is half the difference along that edge.
  CornerMatrix matrix(std::int64_t e) const {
    CornerMatrix k{};
    for (int c = 0; c < 8; ++c) {
      k[c][c] += values_[8 * e + c];
      for (int a = 0; a < 3; ++a) {
        for (int b = 0; b < 3; ++b) {
          const double g = values_[(1 + slot::symmetric(a, b)) * points_ + 8 * e + c] / 4.0;
          k[c | 1 << a][c | 1 << b] += g;
          k[c | 1 << a][c & ~(1 << b)] -= g;
          k[c & ~(1 << a)][c | 1 << b] -= g;
          k[c & ~(1 << a)][c & ~(1 << b)] += g;
        }
      }
    }
    return k;
  }

 private:
  std::int64_t points_;
  std::vector<float> values_;
};

/// Adds up words of the form (row, column, value) into so many rows.
inline SparseRows rows_from_entries(const comm::Parcels& parcels, std::int64_t first,
                                    std::int64_t count, std::int64_t columns) {
  SparseRows by_entry;  // a row for each entry, so that the transpose sorts them
  std::vector<std::int64_t> column_of;
  for (const auto& [rank, words] : parcels) {
    for (std::size_t n = 0; n < words.size(); n += 3) {
      by_entry.columns.push_back(words[n] - first);
      by_entry.values.push_back(std::bit_cast<double>(words[n + 2]));
      by_entry.start.push_back(std::ssize(by_entry.values));
      column_of.push_back(words[n + 1]);
    }
  }
  const SparseRows sorted = transposed(by_entry, count);
  RowBuilder rows(columns);
  for (std::int64_t i = 0; i < count; ++i) {
    sorted.for_each(i,
                    [&](std::int64_t entry, double value) { rows.add(column_of[entry], value); });
    rows.end_row();
  }
  return std::move(rows).finish();
}

template <ExecutionSpace Space, comm::Communicator Comm, simd::InstructionSet Isa>
class CoarseLevel {
 public:
  using GatherScatter = comm::GatherScatter<Space, Comm, Isa>;

  /// Collective. `free` says that the finest level has no mask.
  CoarseLevel(const GatherScatter& gs, const Numbering& numbering,
              const LevelFactors<Space>& factors, bool free, double points_per_rank,
              const MakeCoarseSolver& large)
      : b("heddle::sem coarse", gs.points()),
        x("heddle::sem coarse", gs.points()),
        gs_(gs),
        host_(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::sem coarse"), gs.points()) {
    for (std::int64_t p = 0; p < gs.points(); ++p) {
      if (numbering.roles[p] > 0) owned_.push_back(p);
    }
    own_b_.resize(owned_.size());
    own_x_.resize(owned_.size());
    const CornerFactors<Space> corners(factors);
    CoarseMatrix matrix = assemble_matrix(corners);
    const bool held = corners.has_mass() || std::ranges::count(numbering.roles, 0.0F) > 0;
    if (comm::all_reduce(ranks(), held ? 1 : 0, comm::Op::max) == 0) {
      tie_down(matrix);
      removes_mean_ = free;
    }
    size_ = matrix.size;
    solver_ = choose_coarse_solver<Isa>(ranks(), matrix, points_per_rank, large);
  }

  std::string describe() const { return concat(size_, " unknowns by ", solver_.name); }

  /// From the assembled b to a continuous x. It waits for the space.
  void solve() {
    copy_on(gs_.space(), host_, b);
    gs_.space().fence();
    for (std::size_t i = 0; i < owned_.size(); ++i) own_b_[i] = host_(owned_[i]);
    if (removes_mean_) remove_mean(own_b_);
    solver_.solve(own_b_, own_x_);
    if (removes_mean_) remove_mean(own_x_);
    std::fill_n(host_.data(), host_.size(), 0);
    for (std::size_t i = 0; i < owned_.size(); ++i)
      host_(owned_[i]) = static_cast<float>(own_x_[i]);
    copy_on(gs_.space(), x, host_);
    assemble(gs_, x.data());
  }

  const GatherScatter& gs() const { return gs_; }

  const Array<Space, float> b, x;

 private:
  const Comm& ranks() const { return gs_.communicator(); }

  /// Each point's row, or -1 if it is prescribed.
  std::vector<std::int64_t> number_rows(std::int64_t first) const {
    std::vector<double> numbers(gs_.points());
    for (const std::int64_t p : owned_) numbers[p] = static_cast<double>(++first);
    const auto there = upload<double>(gs_.space(), "heddle::sem rows", numbers);
    assemble(gs_, there.data());
    const auto host = download(gs_.space(), there);
    std::vector<std::int64_t> rows(gs_.points());
    for (std::int64_t p = 0; p < gs_.points(); ++p) rows[p] = std::llround(host(p)) - 1;
    return rows;
  }

  CoarseMatrix assemble_matrix(const CornerFactors<Space>& corners) const {
    std::vector<double> counts(ranks().size());
    counts[ranks().rank()] = static_cast<double>(owned_.size());
    ranks().all_reduce(counts, comm::Op::add);
    std::vector<std::int64_t> ends(counts.begin(), counts.end());
    std::partial_sum(ends.begin(), ends.end(), ends.begin());
    const std::int64_t first = ends[ranks().rank()] - std::ssize(owned_);
    const std::vector<std::int64_t> rows = number_rows(first);

    comm::Parcels parcels;
    for (std::int64_t e = 0; 8 * e < gs_.points(); ++e) {
      const CornerMatrix k = corners.matrix(e);
      for (int i = 0; i < 8; ++i) {
        const std::int64_t row = rows[8 * e + i];
        if (row < 0) continue;
        auto& words = parcels[static_cast<int>(std::ranges::upper_bound(ends, row) - ends.begin())];
        for (int j = 0; j < 8; ++j) {
          if (const std::int64_t column = rows[8 * e + j]; column >= 0 && k[i][j] != 0)
            words.insert(words.end(), {row, column, std::bit_cast<std::int64_t>(k[i][j])});
        }
      }
    }
    return {ends.back(), first,
            rows_from_entries(ranks().all_to_all(parcels), first, std::ssize(owned_), ends.back())};
  }

  /// Makes a matrix whose null vector is the constant regular, by doubling its first entry.
  static void tie_down(CoarseMatrix& matrix) {
    SparseRows& own = matrix.own;
    if (matrix.first_row > 0 || own.rows() == 0) return;
    for (std::int64_t n = 0; n < own.start[1]; ++n) own.values[n] *= own.columns[n] == 0 ? 2 : 1;
  }

  void remove_mean(std::vector<double>& u) const {
    const double sum = std::accumulate(u.begin(), u.end(), 0.0);
    const double mean = comm::all_reduce(ranks(), sum, comm::Op::add) / static_cast<double>(size_);
    for (double& value : u) value -= mean;
  }

  GatherScatter gs_;
  Kokkos::View<float*, Kokkos::HostSpace> host_;
  std::vector<std::int64_t> owned_;  // the point of each of this rank's rows
  std::vector<double> own_b_, own_x_;
  std::int64_t size_ = 0;
  bool removes_mean_ = false;
  NamedSolver solver_;
};

}  // namespace heddle::sem::detail
