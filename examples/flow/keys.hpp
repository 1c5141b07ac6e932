// The sections and keys that a case file may have.
#pragma once

#include "flow/ini.hpp"

namespace solver {

/// Names the nearest known one for each unknown section and key. Numbered sections beyond their
/// count are skipped.
void warn_of_unknown_keys(const Ini& ini);

}  // namespace solver
