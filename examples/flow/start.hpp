#pragma once

#include "flow/case.hpp"

namespace solver {

flow::State<double> initial_state(const Case& c, const Point& x);

}  // namespace solver
