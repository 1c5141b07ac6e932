// How a simulation starts, and how its grid changes.
#pragma once

#include <heddle/flow/simulation.hpp>

namespace heddle::flow {
namespace detail::inline HEDDLE_BUILD {

template <Real T>
struct FillSolids {
  Field<T> q;
  Field<const T> fraction;
  State<T> state;

  HEDDLE_INLINE void operator()(const At& at) const {
    if (fraction(at) == 0) q.set(at, state);
  }
};

}  // namespace detail::inline HEDDLE_BUILD

inline namespace HEDDLE_BUILD {

template <ExecutionSpace Space, Real T, Forest F, int Highest>
Simulation<Space, T, F, Highest>::Simulation(const Setup<Space, T>& setup, const Saved* saved,
                                             const Comm& comm)
    : comm_(comm),
      setup_(detail::completed(setup, saved, AdaptiveForest<F>, Highest)),
      shapes_(detail::shapes_of(setup_, saved)),
      watch_(setup_.space, setup.timed),
      steps_(saved ? saved->step : 0),
      time_(saved ? saved->time : 0),
      volume_scale_(saved ? saved->volume_scale : 0),
      forest_(plant(saved)),
      wall_level_(detail::finest_level(setup_.adaptation, tree())),
      grid_(setup_.space, setup_.domain.block, tree().placements(comm.rank())) {
  saved ? resume(*saved) : start();
  const std::vector<detail::WallOf> none, &walls = plans_->cuts() ? plans_->cuts()->walls() : none;
  if (!saved) detail::check_bodies(shapes_, walls, tree(), comm_, time_);
  detail::check_spins(shapes_, walls, comm_);
  comm::together(comm_, [&] { plans_->residual(); });
  if (setup_.wall == Wall::eikonal) detail::warn_of_thin_solids(shapes_, tree(), time_);
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
Simulation<Space, T, F, Highest>::~Simulation() = default;

template <ExecutionSpace Space, Real T, Forest F, int Highest>
void Simulation<Space, T, F, Highest>::check_size(double blocks) const {
  if (setup_.check_size) setup_.check_size(setup_.domain.block, blocks);
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
F Simulation<Space, T, F, Highest>::plant(const Saved* saved) const {
  check_size(saved ? saved->tree.size() : detail::uniform_size(setup_.domain, setup_.level));
  return saved ? F(comm_, saved->tree) : F(comm_, setup_.domain, setup_.level);
}

/// The search for a transport is repeated once the grid has grown or shrunk fourfold.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
void Simulation<Space, T, F, Highest>::make_plans() {
  const int size = tree().size();
  if (size >= 4 * searched_size_ || 4 * size <= searched_size_) {
    transport_.clear();
    searched_size_ = size;
  }
  plans_ =
      std::make_unique<Plans>(setup_, shapes_, comm_, tree(), grid_,
                              typename Plans::Start{time_, wall_level_, volume_scale_, transport_});
  transport_ = plans_->transport();
  stepper_ = std::make_unique<Stepper<Space, T>>(grid_, setup_.method);
}

/// Solid cells get the gas's mean state, so the initial one need not make sense there.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
void Simulation<Space, T, F, Highest>::start() {
  refine_walls(false);
  for (int round = setup_.adaptation.initial_rounds.value_or(setup_.adaptation.max_level);;
       --round) {
    q_ = grid_.make_field(reach(setup_.scheme.order));
    make_plans();
    comm::together(comm_, [&] { plans_->set_initial(q_); });
    if (has_cut_cells()) {
      const Totals all = totals();
      if (!(all.volume > 0)) detail::fail("the bodies leave no gas in the domain");
      const detail::FillSolids<T> fill{
          detail::field_of(grid_, ViewRef<Space, T>(q_), "q"),
          detail::field_of(grid_, plans_->fraction(), "fraction", 1),
          detail::as<T>(detail::combined(1 / all.volume, all.integrals, {}))};
      detail::for_cells(grid_.space(), detail::interior(grid_), detail::access(fill.q), fill);
      plans_->line_walls(q_);
    }
    if (round <= 0 || !adapt_once(false)) return;
  }
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
void Simulation<Space, T, F, Highest>::resume(const Saved& saved) {
  q_ = grid_.make_field(reach(setup_.scheme.order));
  {
    const Field plain = grid_.make_field();
    comm::together(comm_, [&] {
      if (saved.q.size() != plain.size())
        detail::fail("the saved state must have this rank's ", plain.size(), " values, but has ",
                     saved.q.size());
    });
    const auto host = Kokkos::create_mirror_view(plain);
    grid_.space().fence();
    std::ranges::transform(saved.q, host.data(),
                           [](double value) { return static_cast<T>(value); });
    heddle::detail::copy_on(grid_.space(), plain, host);
    copy(grid_, plain, q_);
    grid_.space().fence();
  }
  refine_walls(true);
  make_plans();
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
bool Simulation<Space, T, F, Highest>::change_leaves(
    [[maybe_unused]] const std::vector<Wish>& wishes, [[maybe_unused]] bool keeps_state) {
  if constexpr (AdaptiveForest<F>) {
    const Octree before = tree();
    if (!forest_.adapt(wishes)) return false;
    plans_.reset();
    stepper_.reset();
    dt_.reset();
    check_size(tree().size());
    grid_ = {setup_.space, setup_.domain.block, tree().placements(comm_.rank())};
    const Field old = std::exchange(q_, Field());
    if (!keeps_state) return true;
    q_ = grid_.make_field(reach(setup_.scheme.order));
    regrid(grid_, before, tree(), old, q_, comm_);
    return true;
  } else {
    detail::fail("cut cells on a grid of several levels need a forest that adapts");
  }
}

template <ExecutionSpace Space, Real T, Forest F, int Highest>
std::vector<Wish> Simulation<Space, T, F, Highest>::wishes_of_walls(int more_margin,
                                                                    Wish elsewhere) const {
  std::vector<Wish> wishes(grid_.blocks(), elsewhere);
  if (!has_cut_cells()) return wishes;
  const detail::Lattice lattice(setup_.domain, wall_level_);
  const int margin = detail::wall_margin(setup_.scheme) + more_margin;
  const std::vector<int> sides = comm::together(comm_, [&] {
    return detail::classify_leaves(shapes_, lattice, tree(), comm_.rank(), margin, time_);
  });
  for (int b = 0; b < grid_.blocks(); ++b) {
    if (sides[b] == 0) wishes[b] = own_leaves()[b].level < wall_level_ ? Wish::refine : Wish::keep;
  }
  return wishes;
}

/// One more cell leaves a body room for a step.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
void Simulation<Space, T, F, Highest>::refine_walls(bool keeps_state) {
  while (has_cut_cells() && tree().size() < detail::uniform_size(setup_.domain, wall_level_)) {
    const std::vector<Wish> wishes = wishes_of_walls(1, Wish::keep);
    if (comm::all_reduce(comm_, static_cast<double>(std::ranges::count(wishes, Wish::refine)),
                         comm::Op::max) == 0)
      return;
    if (!change_leaves(wishes, keeps_state))
      detail::fail("the bodies need more than 2^", max_level, " blocks along an axis");
  }
}

/// The walls keep a wider margin than they need, so that no block is coarsened and refined at once.
template <ExecutionSpace Space, Real T, Forest F, int Highest>
bool Simulation<Space, T, F, Highest>::adapt_once(bool keeps_state) {
  if (setup_.adaptation.markers.empty()) return false;
  plans_->fill_ghosts(q_, time_);
  std::vector<Wish> wishes = comm::together(
      comm_, [&] { return detail::wishes(setup_, shapes_, grid_, own_leaves(), q_, time_); });
  std::ranges::transform(wishes, wishes_of_walls(3, Wish::coarsen), wishes.begin(),
                         std::ranges::max);
  if (!change_leaves(wishes, keeps_state)) return false;
  refine_walls(keeps_state);
  return true;
}

}  // namespace HEDDLE_BUILD
}  // namespace heddle::flow
