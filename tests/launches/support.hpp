#pragma once

#include <algorithm>
#include <catch2/generators/catch_generators.hpp>
#include <string>

#include "launches/runtime/stand_in.hpp"
#include "support/environment.hpp"
#include "support/gpu.hpp"

inline const heddle::PlanOptions untimed{.search = false};

/// The call must neither allocate nor wait, even the first time, and must launch a kernel that has
/// `kernel` in its name.
template <class Work>
void check_call(const char* name, const std::string& kernel, const Work& work,
                stand_in::Waits waits = stand_in::Waits::forbidden) {
  stand_in::take_launches();
  {
    const stand_in::Call call(name, waits);
    work();
  }
  const auto launched = stand_in::take_launches();
  CAPTURE(name, kernel, launched);
  CHECK(std::ranges::any_of(
      launched, [&](const std::string& one) { return one.find(kernel) != std::string::npos; }));
}
