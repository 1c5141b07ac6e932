#pragma once

#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <initializer_list>
#include <string>

#include <heddle/core.hpp>

namespace interface {

using Host = Kokkos::DefaultHostExecutionSpace;

template <class Data>
using View = Kokkos::View<Data, Kokkos::LayoutRight, Host>;

inline Catch::Approx near(double value) { return Catch::Approx(value).margin(1e-10); }

/// By rows.
inline View<double**> matrix(int m, int n, std::initializer_list<double> entries) {
  const View<double**> a("a", m, n);
  std::ranges::copy(entries, a.data());
  return a;
}

/// The settings' variables, without their common start.
inline std::string variables(std::initializer_list<heddle::Setting> settings) {
  std::string names;
  for (const heddle::Setting& setting : settings) {
    REQUIRE(setting.name.starts_with("HEDDLE_"));
    names.append(names.empty() ? "" : " ").append(setting.name.substr(7));
  }
  return names;
}

}  // namespace interface
