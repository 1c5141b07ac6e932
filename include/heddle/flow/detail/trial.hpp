// The data on which a Residual checks and times its candidates.
#pragma once

#include <limits>
#include <optional>

#include <heddle/flow/policies.hpp>
#include <heddle/tune/dispatch.hpp>
#include <heddle/tune/space.hpp>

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
  Trial(const Space& space, const BlockShape& shape, int blocks, const Rules& rules)
      : grid_(space, shape, std::vector<Placement>(blocks, {{0, 0, 0}, {1, 1, 1}})),
        rates_(grid_.make_field()) {
    const int ghosts = reach(rules.order);
    q_ = grid_.make_field(ghosts);
    space.fence();  // with unified memory, the mirror is the field itself
    const auto q = Kokkos::create_mirror_view(q_);
    const std::size_t size = q.size() / q.extent(0) / variables;
    unsigned seed = 1;
    for (std::size_t n = 0; n < q.size(); ++n) {
      const T noise = static_cast<T>((seed = 1664525 * seed + 1013904223) >> 16) / (1 << 18);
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
  }

  std::vector<T> result(const Kernel<T>& kernel) const {
    heddle::detail::copy_on(grid_.space(), rates_, std::numeric_limits<T>::quiet_NaN());
    kernel(job_);
    const auto rates = heddle::detail::download(grid_.space(), rates_);
    return {rates.data(), rates.data() + rates.size()};
  }

  double time(const Kernel<T>& kernel, int calls) const {
    return tune::detail::seconds_on(grid_.space(), calls, [&] { kernel(job_); });
  }

 private:
  Grid<Space, T> grid_;
  typename Grid<Space, T>::Field q_, rates_;
  Job<T> job_;
};

template <ExecutionSpace Space, Real T, int Highest>
tune::Choice choose(const Offers<Space, T, Highest>& offers, int all_blocks, const Rules& rules,
                    bool timed) {
  const Space& space = offers.space;
  const auto size = trial_size(space, offers.shape, all_blocks);
  std::string key = concat("flow/residual/f", 8 * sizeof(T), "/order", rules.order,
                           rules.gas.diffuses() ? "/viscous/" : "/inviscid/");
  for (int d = 0; d < 3; ++d)
    key += concat(d > 0 ? "x" : "", offers.shape.cells[d], offers.shape.flat[d] ? "f" : "");
  tune::Search search =
      tune::detail::search_on(space, concat(key, "/blocks", tune::size_bucket(size.second)));
  for (const Offer<T>& offer : offers.all) search.candidates.push_back(offer.candidate);

  std::optional<Trial<Space, T>> trial;
  std::vector<Kernel<T>> kernels(offers.all.size());
  std::vector<T> right;
  const auto built = [&](std::size_t c) -> const Kernel<T>& {
    return kernels[c] ? kernels[c] : kernels[c] = offers.all[c].build(size.first, size.second);
  };
  const auto data = [&]() -> const Trial<Space, T>& {
    return trial ? *trial : trial.emplace(space, size.first, size.second, rules);
  };
  // With one kernel to try there is nothing to time, and a check would cost more than many calls.
  if (timed && std::ranges::count(search.candidates, false, &tune::Candidate::fallback) > 1) {
    search.check = [&](std::size_t c) -> std::optional<std::string> {
      if (right.empty())
        right = data().result(FaceKernel<Space, T, Highest, false>(space, size.first, size.second));
      const T tolerance = 1000 * std::numeric_limits<T>::epsilon();
      const auto near = [&](T a, T b) { return std::abs(a - b) <= tolerance * (1 + std::abs(b)); };
      if (std::ranges::equal(data().result(built(c)), right, near)) return std::nullopt;
      return "its result differs from the reference's";
    };
    search.time = [&](std::size_t c, int calls) { return data().time(built(c), calls); };
  }
  return tune::choose(search);
}

}  // namespace heddle::flow::detail::inline HEDDLE_BUILD
