// The start and the end of every heddle-* program.
#pragma once

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace examples {

/// Parses the arguments, checks the HEDDLE_* variables and runs `body` between Kokkos's start and
/// end. Returns the exit status; any error becomes one line on stderr.
int run_program(CLI::App& app, int argc, char** argv, const std::function<void()>& body);

}  // namespace examples
