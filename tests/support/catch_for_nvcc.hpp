// Comes before every test of a CUDA build. nvcc's front end can spin for ever on the nv_diagnostic
// pragmas that Catch2 3.7 puts around each assertion.
#pragma once

#include <catch2/internal/catch_compiler_capabilities.hpp>

#undef CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#undef CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#undef CATCH_INTERNAL_SUPPRESS_UNUSED_VARIABLE_WARNINGS
#define CATCH_INTERNAL_START_WARNINGS_SUPPRESSION
#define CATCH_INTERNAL_STOP_WARNINGS_SUPPRESSION
#define CATCH_INTERNAL_SUPPRESS_UNUSED_VARIABLE_WARNINGS
