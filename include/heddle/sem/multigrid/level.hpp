// A level of order 3 or more: its operator, its smoother and its vectors.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include <heddle/comm/gather_scatter.hpp>
#include <heddle/sem/multigrid/boxes.hpp>
#include <heddle/sem/multigrid/cycle.hpp>
#include <heddle/sem/multigrid/kernels.hpp>
#include <heddle/sem/multigrid/lanczos.hpp>

namespace heddle::sem::detail {

/// What the levels of one hierarchy are built from, beside their own numbering and factors.
template <ExecutionSpace Space>
struct LevelRecipe {
  LevelKernels<Space> kernels;
  std::vector<char> self_periodic;  ///< for each element and direction
  bool search;
};

/// Its calls are collective.
template <ExecutionSpace Space, comm::Communicator Comm, simd::InstructionSet Isa>
class Level {
 public:
  using Vector = Array<Space, float>;
  using GatherScatter = comm::GatherScatter<Space, Comm, Isa>;

  /// It takes over `roles`, which become the signs of its weights.
  Level(const GatherScatter& gs, const Vector& roles, const LevelFactors<Space>& factors,
        Smoother smoother, const LevelRecipe<Space>& recipe)
      : weight(roles),
        gs_(gs),
        grid_(factors.geometry->grid()),
        smoother_(smoother),
        pass_(gs.space(), gs.points()) {
    Vector diagonal;
    comm::together(gs.communicator(), [&] {
      for (Vector* vector : {&b, &x, &ax, &diagonal})
        *vector = Vector("heddle::sem level", gs.points());
      a_ = recipe.kernels.make_operator(factors, recipe.search);
      a_.diagonal(diagonal);
    });
    assemble(gs_, diagonal.data());
    if (smoother == Smoother::schwarz) {
      set_up_schwarz(factors, diagonal, recipe);
    } else {
      pass_(Divide<float>{weight.data(), diagonal.data(), weight.data()});
    }
    find_largest(diagonal);
  }

  Grid grid() const { return grid_; }
  const GatherScatter& gs() const { return gs_; }
  double largest() const { return largest_; }

  std::vector<tune::Choice> choices() const {
    if (smoother_ == Smoother::jacobi) return {a_.choice};
    return {a_.choice, relax_.choice};
  }

  /// ax = A x, not assembled.
  void apply() const { a_.apply(x, ax); }

  /// x += step S (b - A x).
  void relax(float step, bool from_zero) const {
    if (!from_zero) {
      apply();
      assemble(gs_, ax.data());
    }
    relax(job(b.data(), from_zero ? nullptr : ax.data(), x.data(), step));
  }

  Vector weight, b, x, ax;

 private:
  const Space& space() const { return gs_.space(); }

  Relaxation job(const float* source, const float* applied, float* to, float step) const {
    return {grid_, tables_.data(), weight.data(), source, applied, to, step};
  }

  void relax(const Relaxation& one) const {
    if (smoother_ == Smoother::jacobi) return pass_(JacobiStep{one});
    if (grid_.elements > 0) relax_.kernel(one);
    assemble(gs_, one.x);
  }

  std::vector<Box> find_boxes(const LevelFactors<Space>& factors,
                              std::span<const char> self_periodic, const PlaneMeans& means) const {
    const auto boxes = uninitialised<Box>(space(), "heddle::sem boxes", grid_.elements);
    const Operands<float> all = factors.bind();
    with_kind<LevelKinds>(all.kind, [&](auto kind) {
      launch("heddle::boxes", space(), grid_.elements,
             MeasureBox<decltype(kind)::value>{all, boxes.data(), means, b.data(), x.data()});
    });
    assemble(gs_, b.data());
    assemble(gs_, x.data());
    launch("heddle::boxes", space(), grid_.elements,
           ReadNeighbours{boxes.data(), means, b.data(), x.data(), weight.data()});
    const auto host = download(space(), boxes);
    std::vector<Box> found(host.data(), host.data() + host.size());
    for (std::size_t n = 0; n < 6 * found.size(); ++n) {
      Box::Side& side = found[n / 6].side[n % 6];
      if (self_periodic[n / 2] != 0 && side == Box::Side::open) side = Box::Side::periodic;
    }
    return found;
  }

  void set_up_schwarz(const LevelFactors<Space>& factors, const Vector& diagonal,
                      const LevelRecipe<Space>& recipe) {
    const Array<Space, double> means("heddle::sem means", 9 * grid_.lx * grid_.elements);
    const std::vector<Box> boxes =
        find_boxes(factors, recipe.self_periodic, {means.data(), grid_.lx});
    const auto host_means = download(space(), means);
    pass_(Fill<float>{ax.data(), 1});
    assemble(gs_, ax.data());
    comm::together(gs_.communicator(), [&] {
      const LocalProblems<Isa> local(host_threads(), factors.geometry->basis(), boxes,
                                     {host_means.data(), grid_.lx});
      tables_ = upload<float>(space(), "heddle::sem schwarz", local.tables);
      const auto diagonals = upload<float>(space(), "heddle::sem diagonals", local.diagonals);
      launch_points("heddle::weights", space(), grid_,
                    SchwarzWeight{grid_.lx, diagonals.data(), diagonal.data(), ax.data(),
                                  weight.data(), weight.data()});
      space().fence();
      relax_ = select_relaxation(space(), recipe.kernels.offer_relaxations(space(), grid_),
                                 job(b.data(), ax.data(), x.data(), 1), b.data(), ax.data(),
                                 recipe.search);
    });
  }

  heddle::detail::ThreadTeam host_threads() const {
    if constexpr (on_host<Space>) return threads_of(space());
    return {};
  }

  /// It overwrites the diagonal.
  void find_largest(const Vector& diagonal) {
    const auto seed = static_cast<std::uint64_t>(gs_.communicator().rank());
    launch("heddle::noise", space(), grid_.points(),
           StartVector{weight.data(), diagonal.data(), seed, x.data()});
    assemble(gs_, x.data());
    const auto apply = [&](float* v, float* w) {
      a_.apply(Vector(v, grid_.points()), Vector(w, grid_.points()));
    };
    const auto smooth = [&](float* w, float* z) {
      assemble(gs_, w);
      relax(job(w, nullptr, z, 1));
    };
    largest_ = largest_eigenvalue(pass_, gs_.communicator(), weight.data(), apply, smooth, x.data(),
                                  diagonal.data(), ax.data(), b.data());
    space().fence();
  }

  GatherScatter gs_;
  Grid grid_;
  Smoother smoother_;
  VectorPass<Space, float, Isa> pass_;
  LevelOperator<Space> a_;
  Vector tables_;
  tune::detail::Selection<Relaxation> relax_;
  double largest_ = 1;
};

}  // namespace heddle::sem::detail
