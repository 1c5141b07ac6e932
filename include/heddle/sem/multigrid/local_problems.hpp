// The Schwarz smoother's problem on each element, held at zero at its neighbours' first inner
// nodes. It drops G's mixed entries, and fits each other one by a product of functions of r, s and
// t (Montardini, Sangalli and Tani, 2018). It is set up on the host, in double.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include <heddle/batched/in_kernel.hpp>
#include <heddle/sem/basis.hpp>
#include <heddle/sem/multigrid/relaxation.hpp>

namespace heddle::sem::detail {

/// The means of G[a, a] / W over an element's planes normal to each axis.
struct PlaneMeans {
  double* values;
  int lx;

  KOKKOS_FUNCTION PlaneMeans of(std::int64_t e) const { return {values + 9 * e * lx, lx}; }
  KOKKOS_FUNCTION double& operator()(int axis, int a, int plane) const {
    return values[(3 * axis + a) * lx + plane];
  }

  /// The geometric mean of the two entries that lie in the plane.
  KOKKOS_FUNCTION double tangential(int axis, int plane) const {
    return simd::sqrt((*this)(axis, (axis + 1) % 3, plane) * (*this)(axis, (axis + 2) % 3, plane));
  }
};

/// What else an element's problem depends on.
struct Box {
  enum class Side : char { open, dirichlet, periodic };

  double mass;  ///< the mean of B / W
  /// Of the element across each face, or 0: its PlaneMeans on that face.
  double normal[6];
  double tangential[6];
  Side side[6];  ///< periodic: the element is its own neighbour
};

/// A S = B S L along one direction of a box, with a diagonal B and S' B S = I.
class LineProblem {
 public:
  explicit LineProblem(const Basis& basis)
      : n_(basis.size()), weights_(basis.weights()), d_(basis.derivative()), a_(n_ * n_), b_(n_) {
    for (int l = 0; l < n_; ++l) corner_ += d_[l] * weights_[l] * d_[l];
  }

  /// `diagonals` gets the n entries of B, and then those of A over B. The matrix is then
  /// B^-1/2 A B^-1/2, and `roots` holds B^-1/2, with 0 at a node that is left out.
  void form(const Box& box, const PlaneMeans& means, int axis, float* diagonals, double* roots) {
    const int last = n_ - 1;
    double tangential = 0;
    std::ranges::fill(a_, 0);
    for (int l = 0; l < n_; ++l) {
      tangential += weights_[l] / 2 * means.tangential(axis, l);
      for (int j = 0; j < n_; ++j) {
        const double flux = weights_[l] * means(axis, axis, l) * d_[l + n_ * j];
        for (int i = 0; i < n_; ++i) a(i, j) += d_[l + n_ * i] * flux;
      }
      a(l, l) += box.mass / 3 * weights_[l];
    }
    const auto relative = [&](double value) {
      return tangential > 0 ? std::max(value / tangential, 1e-6) : 1;
    };
    for (int i = 0; i < n_; ++i) b_[i] = weights_[i] * relative(means.tangential(axis, i));
    for (const int end : {0, last}) {
      const int face = 2 * axis + end / last;
      if (box.normal[face] <= 0) continue;
      const double weight = weights_[0] * relative(box.tangential[face]);
      a(end, end) += box.normal[face] * corner_ + box.mass / 3 * weight;
      b_[end] += weight;
    }
    const bool periodic = box.side[2 * axis] == Box::Side::periodic;
    for (int i = 0; i < n_; ++i) {
      diagonals[i] = static_cast<float>(b_[i]);
      diagonals[n_ + i] = static_cast<float>(a(i, i) / b_[i]);
      roots[i] = 1 / std::sqrt(b_[i]);
    }
    if (periodic) {
      a(0, 0) += 2 * a(0, last);
      for (int i = 1; i < last; ++i) a(0, i) = a(i, 0) += a(i, last);
    }
    for (int p = 0; p < n_ * n_; ++p) a_[p] *= roots[p % n_] * roots[p / n_];
    for (const int end : {0, last}) {
      if (box.side[2 * axis + end / last] != Box::Side::dirichlet && !(periodic && end > 0))
        continue;
      for (int i = 0; i < n_; ++i) a(end, i) = a(i, end) = i == end ? a(end, end) : 0;
      roots[end] = 0;
    }
  }

  double& a(int i, int j) { return a_[i + n_ * j]; }

 private:
  int n_;
  std::span<const double> weights_, d_;
  double corner_ = 0;  // of D' W D
  std::vector<double> a_, b_;
};

/// The elements' LocalTables, and for each element and direction the diagonals of LineProblem.
template <simd::InstructionSet Isa>
class LocalProblems {
 public:
  LocalProblems(const heddle::detail::ThreadTeam& threads, const Basis& basis,
                std::span<const Box> boxes, const PlaneMeans& means)
      : tables(boxes.size() * LocalTable{basis.size()}.size()),
        diagonals(boxes.size() * 6 * basis.size()),
        n_(basis.size()),
        means_(means) {
    const auto work = [&](int, std::int64_t first, std::int64_t end) {
      Batch batch(basis);
      for (std::int64_t e = first; e < end; e += V::size)
        solve(batch, boxes.subspan(e, std::min<std::int64_t>(V::size, end - e)), e);
    };
    threads.share(threads.size, std::ssize(boxes), work, V::size);
  }

  std::vector<float> tables, diagonals;

 private:
  using V = simd::Pack<double, simd::width<double, Isa>, Isa>;
  using Syev = batched::SerialSyev<>;

  /// What the solver takes for a view, of rank 1 or 2.
  struct Packs {
    V* data;
    int n;

    HEDDLE_INLINE int extent(int) const { return n; }
    HEDDLE_INLINE V& operator()(int i, int j = 0) const { return data[i + n * j]; }
  };

  /// An element in each lane.
  struct Batch {
    LineProblem line;
    std::vector<V> matrix, values, work;
    std::vector<double> roots;

    explicit Batch(const Basis& basis)
        : line(basis),
          matrix(basis.size() * basis.size(), V(0)),
          values(3 * basis.size(), V(0)),
          work(Syev::workspace<V>(basis.size()), V(0)),
          roots(V::size * basis.size()) {}
  };

  void solve(Batch& batch, std::span<const Box> boxes, std::int64_t first) {
    const int count = static_cast<int>(boxes.size());
    const Packs matrix{batch.matrix.data(), n_};
    const Packs values{batch.values.data(), n_};
    const LocalTable layout{n_};
    const auto table = [&](int lane) { return &tables[(first + lane) * layout.size()]; };
    for (int axis = 0; axis < 3; ++axis) {
      for (int lane = 0; lane < count; ++lane) {
        batch.line.form(boxes[lane], means_.of(first + lane), axis,
                        &diagonals[(3 * (first + lane) + axis) * 2 * n_], &batch.roots[lane * n_]);
        for (int j = 0; j < n_; ++j) {
          for (int i = j; i < n_; ++i) simd::set_lane(matrix(i, j), lane, batch.line.a(i, j));
        }
      }
      Syev::invoke(matrix, Packs{&values(0, axis), n_}, Packs{batch.work.data(), n_});
      for (int lane = 0; lane < count; ++lane) {
        for (int mode = 0; mode < n_; ++mode) {
          float* const s = table(lane) + layout.modes(axis) + mode * n_;
          for (int i = 0; i < n_; ++i)
            s[i] = static_cast<float>(batch.roots[lane * n_ + i] * matrix(i, mode)[lane]);
          // Both ends are one node. With the weights' factors of 1 / sqrt(2), each gives half.
          if (boxes[lane].side[2 * axis] == Box::Side::periodic)
            s[n_ - 1] = s[0] *= std::sqrt(0.5F);
        }
      }
    }
    for (int lane = 0; lane < count; ++lane) store_values(values, lane, table(lane));
  }

  /// An element that nothing holds has a null vector. Its eigenvalue gets the next one's size.
  void store_values(const Packs& values, int lane, float* table) const {
    const auto value = [&](int i, int axis) { return std::max(values(i, axis)[lane], 0.0); };
    const double next = std::min({value(1, 0), value(1, 1), value(1, 2)});
    const double lift = value(0, 0) + value(0, 1) + value(0, 2) < 1e-6 * next ? next : 0;
    const LocalTable layout{n_};
    for (int i = 0; i < n_; ++i) {
      table[layout.line_values() + i] =
          std::max(static_cast<float>(value(i, 0) + lift), std::numeric_limits<float>::min());
      for (int j = 0; j < n_; ++j)
        table[layout.plane_values() + j + n_ * i] = static_cast<float>(value(j, 1) + value(i, 2));
    }
  }

  int n_;
  PlaneMeans means_;
};

}  // namespace heddle::sem::detail
