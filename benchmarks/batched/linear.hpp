#pragma once

#include <vector>

#include "wide/case.hpp"

namespace bench {

void add_linear_cases();

std::vector<wide::Way<double>> linear_by_eigen(const wide::Case& c);

}  // namespace bench
