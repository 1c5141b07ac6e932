// The start and the end of every heddle-* program.
#pragma once

#include <functional>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace examples {

/// Fails on a malformed value or profile, and warns of a name that means nothing.
void check_environment();

/// Kokkos advises on thread binding at every start. Users can have that back with a 0.
void quieten_kokkos();

/// Fails if what the program has printed cannot be written.
void check_output_stream();

/// Parses the arguments, checks the HEDDLE_* variables and runs `body` between Kokkos's start and
/// end. Returns the exit status; any error becomes one line on stderr.
int run_program(CLI::App& app, int argc, char** argv, const std::function<void()>& body);

}  // namespace examples
