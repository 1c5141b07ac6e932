// The data on which a Residual checks and times its candidates.
#pragma once

#include <limits>
#include <optional>

#include <heddle/flow/policies.hpp>

namespace heddle::flow::detail::inline HEDDLE_BUILD {

/// A large grid is cut down to a size at which kernels rank alike.
template <ExecutionSpace Space>
std::pair<BlockShape, int> trial_size(const Space& space, BlockShape shape, int blocks) {
  const Triple<int> most = on_host<Space> ? Triple<int>{64, 32, 16} : Triple<int>{128, 128, 128};
  for (int d = 0; d < 3; ++d) shape.cells[d] = std::min(shape.cells[d], most[d]);
  const std::int64_t cells =
      on_host<Space> ? space.concurrency() * (std::int64_t{1} << 15) : 1 << 21;
  return {shape,
          static_cast<int>(std::clamp<std::int64_t>(cells / shape.size(), 1, std::max(blocks, 1)))};
}

template <ExecutionSpace Space, Real T>
class Trial {
 public:
  Trial(const Space& space, const BlockShape& shape, int blocks, const Rules& rules,
        const Kernel<T>& reference)
      : grid_(space, shape, std::vector<Placement>(blocks, {{0, 0, 0}, {1, 1, 1}})),
        rates_(grid_.make_field()) {
    const int ghosts = reach(rules.order);
    q_ = grid_.make_field(ghosts);
    space.fence();  // with unified memory, the mirror is the field itself
    const auto q = Kokkos::create_mirror_view(q_);
    const std::size_t size = q.size() / q.extent(0) / variables;
    for (std::size_t n = 0; n < q.size(); ++n) {
      // A hybrid scheme is timed on smooth data, where it spends its time.
      const T noise = heddle::detail::random_fraction(1, n) / (rules.central > 0 ? 4096.0f : 4.0f);
      constexpr T means[] = {1, 0.25, -0.5, 0.125, 3};
      q.data()[n] = means[n / size % variables] + noise;
    }
    heddle::detail::copy_on(space, q_, q);
    space.fence();
    job_ = {rules,
            shape,
            grid_.device_placements(),
            interior(grid_),
            field_of(grid_, ViewRef<Space, const T>(q_), "q", variables, ghosts),
            field_of(grid_, ViewRef<Space, T>(rates_), "rates")};
    job_.rules.next[rules.order] = rules.order;  // a rounding must not tip a face to another order
    right_ = result(reference);
  }

  std::optional<std::string> check(const Kernel<T>& kernel) const {
    const T tolerance = 1000 * std::numeric_limits<T>::epsilon();
    const auto near = [&](T a, T b) { return std::abs(a - b) <= tolerance * (1 + std::abs(b)); };
    if (std::ranges::equal(result(kernel), right_, near)) return std::nullopt;
    return "its result differs from the reference's";
  }

  const Job<T>& timed() const { return job_; }

 private:
  std::vector<T> result(const Kernel<T>& kernel) const {
    heddle::detail::copy_on(grid_.space(), rates_, std::numeric_limits<T>::quiet_NaN());
    kernel(job_);
    const auto rates = heddle::detail::download(grid_.space(), rates_);
    return {rates.data(), rates.data() + rates.size()};
  }

  Grid<Space, T> grid_;
  typename Grid<Space, T>::Field q_, rates_;
  Job<T> job_;
  std::vector<T> right_;
};

template <Policy P, int Highest, ExecutionSpace Space, Real T>
tune::detail::Selection<Job<T>> select_kernel(const Grid<Space, T>& grid, const Rules& rules,
                                              bool may_time) {
  using tune::experimental::offers_of;
  const Space& space = grid.space();
  const BlockShape shape = grid.shape();
  const auto size = trial_size(space, shape, grid.blocks());
  const Problem<Space, T, Highest> whole{space, shape, rules.order, shape, grid.blocks()},
      reduced{space, shape, rules.order, size.first, size.second};
  const Offers<T> offers = offers_of<P>(whole), for_trial = offers_of<P>(reduced);

  std::string key = concat("flow/residual/f", 8 * sizeof(T), "/order", rules.order,
                           rules.central > 0 ? concat("/central", rules.central) : "",
                           rules.gas.diffuses() ? "/viscous/" : "/inviscid/");
  for (int d = 0; d < 3; ++d)
    key += concat(d > 0 ? "x" : "", shape.cells[d], shape.flat[d] ? "f" : "");
  const tune::Search search = tune::detail::search_among(
      space, concat(key, "/blocks", tune::size_bucket(size.second)), offers);
  const auto make_trial = [&] {
    return Trial<Space, T>(space, size.first, size.second, rules,
                           offers_of<Reference>(reduced).front().build());
  };
  // With one kernel to try there is nothing to time, and a check would cost more than many calls.
  const bool rivals = std::ranges::count(search.candidates, false, &tune::Candidate::fallback) > 1;
  return tune::detail::select(space, search, offers, make_trial,
                              {.timed = may_time && rivals, .for_trial = &for_trial});
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
