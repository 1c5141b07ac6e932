// Pinned kernels of each operator against the reference kernel, on any space.
#pragma once

#include <string>
#include <vector>

#include "sem/support.hpp"

/// Settings that pin a kernel, and the start of its name.
struct Pin {
  heddle::Settings settings;
  std::string name;
};

/// Each member compares one operator, and returns the pins that its plan could honour.
template <class G, heddle::Sizes Lx, class Tag>
class Comparison {
 public:
  using Names = std::vector<std::string>;

  Comparison(const G& geometry, std::vector<Pin> pins)
      : geometry_(geometry), pins_(std::move(pins)) {}

  Kind kind() const { return geometry_.kind(); }

  Names helmholtz() const {
    return compare<sem::Helmholtz, 1>(
        [&](auto& a, auto& out) { a(u_, out[0], {.h1 = 1.5}); },
        [&](auto& a, auto& out) { a(u_, out[0], {.h1 = v_[0], .h2 = 300}); },
        [&](auto& a, auto& out) { a(u_, out[0], {.h1 = 0, .h2 = v_[1]}); });
  }
  Names vector_helmholtz() const { return three_components<sem::VectorHelmholtz>(); }
  Names stress() const { return three_components<sem::StressHelmholtz>(); }
  Names dudxyz() const { return along_each_axis<sem::Dudxyz>(); }
  Names cdtp() const { return along_each_axis<sem::Cdtp>(); }

  Names opgrad() const {
    return compare<sem::Opgrad, 3>([&](auto& a, auto& out) { a(u_, out); });
  }
  Names conv1() const {
    return compare<sem::Conv1, 1>([&](auto& a, auto& out) { a(v_, u_, out[0]); });
  }
  Names lambda2() const {
    return compare<sem::Lambda2, 1>([&](auto& a, auto& out) { a(v_, out[0]); });
  }
  Names curl() const {
    return compare<sem::Curl, 3>([&](auto& a, auto& out) { a(v_, out); });
  }
  Names divergence() const {
    return compare<sem::Divergence, 1>([&](auto& a, auto& out) { a(v_, out[0]); });
  }
  Names strain_rate() const {
    const Fields rest = random_vector(geometry_, 3);
    return compare<sem::StrainRate, 3>([&](auto& a, auto& out) { a(v_, out, rest); },
                                       [&](auto& a, auto& out) { a(v_, rest, out); });
  }
  Names mass() const {
    return compare<sem::Mass, 1>([&](auto& a, auto& out) { a(u_, out[0]); });
  }

 private:
  using S = typename G::execution_space;
  using T = typename G::value_type;
  using Fields = std::array<sem::Field<S, T>, 3>;

  template <template <class, class, heddle::Sizes, class> class Operator>
  Names three_components() const {
    return compare<Operator, 3>([&](auto& a, auto& out) { a(v_, out, {.h1 = 0.5}); },
                                [&](auto& a, auto& out) { a(v_, out, {.h1 = u_, .h2 = 300}); });
  }

  template <template <class, class, heddle::Sizes, class> class Operator>
  Names along_each_axis() const {
    return compare<Operator, 1>([&](auto& a, auto& out) { a(u_, out[0], Axis::x); },
                                [&](auto& a, auto& out) { a(u_, out[0], Axis::y); },
                                [&](auto& a, auto& out) { a(u_, out[0], Axis::z); });
  }

  template <template <class, class, heddle::Sizes, class> class Operator, int Outputs,
            class... Calls>
  Names compare(const Calls&... calls) const {
    const heddle::SettingsScope quiet{{heddle::settings::log_level, 0}};
    const auto oracle = reference<Operator>(geometry_);
    const std::array<Fields, sizeof...(Calls)> expected{result(oracle, calls)...};
    Names honoured;
    for (const auto& [settings, name] : pins_) {
      const Operator<S, T, Lx, Tag> plan(geometry_.space(), geometry_,
                                         {.search = false, .settings = settings});
      if (!plan.choice().name.starts_with(name)) continue;
      honoured.push_back(name);
      INFO(plan.choice().summary());
      const std::array<Fields, sizeof...(Calls)> found{result(plan, calls)...};
      for (std::size_t n = 0; n < found.size() * Outputs; ++n) {
        CHECK(difference(found[n / Outputs][n % Outputs], expected[n / Outputs][n % Outputs]) <
              40 * std::numeric_limits<T>::epsilon());
      }
    }
    return honoured;
  }

  template <class Plan, class Call>
  Fields result(const Plan& plan, const Call& call) const {
    const Fields out{geometry_.make_field(), geometry_.make_field(), geometry_.make_field()};
    for (const auto& field : out) Kokkos::deep_copy(field, std::numeric_limits<T>::quiet_NaN());
    call(plan, out);
    return out;
  }

  G geometry_;
  std::vector<Pin> pins_;
  sem::Field<S, T> u_ = random_field(geometry_, 1);
  Fields v_ = random_vector(geometry_, 2);
};
