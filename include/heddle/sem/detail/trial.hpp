#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <heddle/core/integers.hpp>
#include <heddle/sem/detail/geometry_state.hpp>

namespace heddle::sem::detail {

/// Numbers in [0.5, 1.5) that look random.
template <Real T>
struct FillNoise {
  T* to;
  std::uint64_t seed;

  KOKKOS_FUNCTION void operator()(std::int64_t n) const {
    to[n] = T(0.5) + heddle::detail::random_fraction(seed, n);
  }
};

/// What is wrong with a kernel's output, relative to the largest value in each element.
template <Real T>
std::optional<std::string> compare_elements(std::span<const T> found, std::span<const T> expected,
                                            int lx) {
  const std::size_t cube = Grid{1, lx}.cube();
  for (std::size_t first = 0; first < found.size(); first += cube) {
    T scale = 0;
    for (const T value : expected.subspan(first, cube)) scale = std::max(scale, std::abs(value));
    const T tolerance = 256 * lx * std::numeric_limits<T>::epsilon() * scale;
    for (std::size_t p = first; p < first + cube; ++p) {
      if (std::abs(found[p] - expected[p]) <= tolerance) continue;
      return concat("it gave ", found[p], " where the reference gives ", expected[p]);
    }
  }
  return std::nullopt;
}

/// Fields of the search's own on the plan's geometry, to check and time kernels on.
template <ExecutionSpace Space, Real T>
class Trial {
 public:
  Trial(const Space& space, const GeometryState<Space, T>& geometry, const Signature& form,
        const Kernel<T>& reference)
      : space_(space), form_(form) {
    // Enough points to leave the caches as the real problem does, and no more.
    const Grid grid = geometry.grid();
    const std::int64_t budget = (std::int64_t{3} << 20) / std::max(1, form.gradients) *
                                (on_host<Space> ? std::max(1, space.concurrency() / 8) : 4);
    timed_ = geometry.bind(slots_of(form, false, 0), form.name);
    timed_.grid.elements = std::min(grid.elements, std::max<std::int64_t>(1, budget / grid.cube()));
    for (int n = 0; n < form.gradients; ++n) timed_.differentiated[n] = noise(timed_.grid);
    for (int n = 0; n < form.inputs && !form.coefficients; ++n)
      timed_.pointwise[n] = noise(timed_.grid);
    for (int n = 0; n < form.outputs(); ++n) timed_.out[n] = noise(timed_.grid);

    // A prime number of elements leaves the last vector or block partly filled.
    Operands<T> plain = timed_;
    plain.grid.elements = std::min<std::int64_t>(timed_.grid.elements, grid.lx <= 16 ? 37 : 3);
    plain.constant[0] = 1.25;
    add_case(plain, reference);
    if (!form.coefficients && !form.one_axis) return;

    const bool with_mass = form.coefficients && geometry.provides(slot::mass);
    Operands<T> full = geometry.bind(slots_of(form, with_mass, 2), form.name);
    full.grid = plain.grid;
    full.axis = 2;
    full.with_mass = with_mass;
    std::ranges::copy(plain.differentiated, full.differentiated);
    std::ranges::copy(plain.out, full.out);
    for (int n = 0; n < form.inputs; ++n) {
      if (n == 0 || !form.coefficients || with_mass) full.pointwise[n] = noise(full.grid);
    }
    add_case(full, reference);
  }

  std::optional<std::string> check(const Kernel<T>& kernel) const {
    for (const auto& [all, expected] : cases_) {
      if (auto fault = compare_elements<T>(outputs(kernel, all), expected, all.grid.lx))
        return fault;
    }
    return std::nullopt;
  }

  const Operands<T>& timed() const { return timed_; }

 private:
  struct Case {
    Operands<T> all;
    std::vector<T> expected;
  };

  StridedField<T> noise(Grid grid) {
    T* data =
        fields_.emplace_back(uninitialised<T>(space_, "heddle::sem trial", grid.points())).data();
    launch("heddle::noise", space_, grid.points(), FillNoise<T>{data, fields_.size()});
    return StridedField<T>::dense(data, grid.lx);
  }

  void add_case(const Operands<T>& all, const Kernel<T>& reference) {
    cases_.push_back({all, outputs(reference, all)});
  }

  /// Outputs start as NaN, so a kernel that writes nothing is wrong.
  std::vector<T> outputs(const Kernel<T>& kernel, const Operands<T>& all) const {
    const auto view = [&](int n) { return Array<Space, T>(all.out[n].data, all.grid.points()); };
    for (int n = 0; n < form_.outputs(); ++n) {
      copy_on(space_, view(n), std::numeric_limits<T>::quiet_NaN());
    }
    kernel(all);
    std::vector<T> values;
    for (int n = 0; n < form_.outputs(); ++n) {
      const auto host = download(space_, view(n));
      values.insert(values.end(), host.data(), host.data() + host.size());
    }
    return values;
  }

  Space space_;
  Signature form_;
  std::vector<Array<Space, T>> fields_;
  Operands<T> timed_;
  std::vector<Case> cases_;
};

}  // namespace heddle::sem::detail
