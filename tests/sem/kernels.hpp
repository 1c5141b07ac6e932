// Every candidate of every operator against the reference kernel.
#pragma once

#include "sem/support.hpp"

/// The specialised orders that are compared. Sanitizers are too slow for the highest.
#ifdef __SANITIZE_ADDRESS__
inline constexpr heddle::Sizes swept{2, 10};
#else
inline constexpr heddle::Sizes swept = sem::usual_sizes;
#endif

/// Each way to pin a CPU kernel, with the start of the name that it must give.
inline std::vector<std::pair<heddle::Settings, std::string>> shapes(bool specialised, bool across) {
  namespace settings = heddle::settings;
  if (!specialised) return {{{{settings::autotune, "ALONG_I"}}, "ALONG_I"}};
  std::vector<std::pair<heddle::Settings, std::string>> all;
  for (const std::string prefetch : {"0", "1"}) {
    for (const std::string rows : {"BROADCAST", "TRANSPOSE"}) {
      all.push_back({{{settings::autotune, "ALONG_I"},
                      {settings::simd_rows, rows},
                      {settings::simd_prefetch, prefetch}},
                     heddle::detail::concat("ALONG_I(rows=", rows, ", prefetch=", prefetch)});
    }
    if (across) {
      all.push_back({{{settings::autotune, "ACROSS"}, {settings::simd_prefetch, prefetch}},
                     "ACROSS(prefetch=" + prefetch});
    }
  }
  return all;
}

template <class T, heddle::Sizes Lx, class Tag>
class KernelCheck {
 public:
  /// 18 elements leave every width of vector partly filled.
  KernelCheck(Kind kind, int lx)
      : geometry_(skewed<T>(kind, lx, {2, lx > 10 ? 2 : 3, lx > 8 ? 2 : 3})) {
    REQUIRE(geometry_.kind() == (lx == 2 && kind == Kind::stored ? Kind::trilinear : kind));
  }

  void helmholtz() const {
    compare<sem::Helmholtz, 1>([&](auto& a, auto& out) { a(u_, out[0], {.h1 = 1.5}); },
                               [&](auto& a, auto& out) { a(u_, out[0], {.h1 = v_[0], .h2 = 300}); },
                               [&](auto& a, auto& out) { a(u_, out[0], {.h1 = 0, .h2 = v_[1]}); });
  }

  void stress() const { three_components<sem::StressHelmholtz>(); }

  void opgrad() const {
    compare<sem::Opgrad, 3>([&](auto& a, auto& out) { a(u_, out); });
  }

  void all() const {
    helmholtz();
    stress();
    opgrad();
    three_components<sem::VectorHelmholtz>();
    along_each_axis<sem::Dudxyz>();
    along_each_axis<sem::Cdtp>();
    compare<sem::Conv1, 1>([&](auto& a, auto& out) { a(v_, u_, out[0]); });
    compare<sem::Lambda2, 1>([&](auto& a, auto& out) { a(v_, out[0]); });
    compare<sem::Mass, 1>([&](auto& a, auto& out) { a(u_, out[0]); });
  }

 private:
  using Fields = std::array<sem::Field<Space, T>, 3>;

  template <template <class, class, heddle::Sizes, class> class Operator>
  void three_components() const {
    compare<Operator, 3>([&](auto& a, auto& out) { a(v_, out, {.h1 = 0.5}); },
                         [&](auto& a, auto& out) { a(v_, out, {.h1 = u_, .h2 = 300}); });
  }

  template <template <class, class, heddle::Sizes, class> class Operator>
  void along_each_axis() const {
    compare<Operator, 1>([&](auto& a, auto& out) { a(u_, out[0], Axis::x); },
                         [&](auto& a, auto& out) { a(u_, out[0], Axis::y); },
                         [&](auto& a, auto& out) { a(u_, out[0], Axis::z); });
  }

  template <template <class, class, heddle::Sizes, class> class Operator, int Outputs,
            class... Calls>
  void compare(const Calls&... calls) const {
    const int lx = geometry_.lx();
    const auto oracle = reference<Operator>(geometry_);
    const std::array<Fields, sizeof...(Calls)> expected{result(oracle, calls)...};
    for (const auto& [settings, name] :
         shapes(lx >= Lx.first && lx - Lx.first < Lx.count(), lx <= 12)) {
      const Operator<Space, T, Lx, Tag> plan(Space{}, geometry_, {.settings = settings});
      INFO(plan.describe());
      CHECK(plan.choice().name.starts_with(name));
      const std::array<Fields, sizeof...(Calls)> found{result(plan, calls)...};
      for (std::size_t n = 0; n < found.size() * Outputs; ++n) {
        CHECK(difference(found[n / Outputs][n % Outputs], expected[n / Outputs][n % Outputs]) <
              40 * std::numeric_limits<T>::epsilon());
      }
    }
  }

  template <class Plan, class Call>
  Fields result(const Plan& plan, const Call& call) const {
    const Fields out{geometry_.make_field(), geometry_.make_field(), geometry_.make_field()};
    for (const auto& field : out)
      std::fill_n(field.data(), field.size(), std::numeric_limits<T>::quiet_NaN());
    call(plan, out);
    return out;
  }

  sem::Geometry<Space, T> geometry_;
  sem::Field<Space, T> u_ = random_field(geometry_, 1);
  Fields v_ = random_vector(geometry_, 2);
};
