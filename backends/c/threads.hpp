#pragma once

#include <heddle/core/thread_team.hpp>

namespace heddle::c {

/// The threads of a call: up to `most`, or with 0 up to the process's limit.
heddle::detail::ThreadTeam threads_for(int most);

int checked_threads(int threads);

}  // namespace heddle::c
