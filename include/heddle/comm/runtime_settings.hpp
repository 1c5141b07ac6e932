// The settings of the scope guard heddle::mpi::Runtime.
#pragma once

#include <array>
#include <limits>
#include <string_view>

#include <heddle/core/setting.hpp>

namespace heddle::detail {

inline constexpr std::array<std::string_view, 5> thread_levels{"AUTO", "SINGLE", "FUNNELED",
                                                               "SERIALIZED", "MULTIPLE"};

}  // namespace heddle::detail

namespace heddle::settings {

inline constexpr Setting mpi_thread_level =
    detail::keyword_setting("HEDDLE_MPI_THREAD_LEVEL", detail::thread_levels, "AUTO",
                            "The thread level that MPI and OpenSHMEM must grant");

inline constexpr Setting comm_id =
    detail::integer_setting("HEDDLE_COMM_ID", 0, std::numeric_limits<int>::max(), "0",
                            "Ranks with the same number form one communicator");

inline constexpr Setting backtrace =
    detail::integer_setting("HEDDLE_BACKTRACE", 0, 1, "0", "1 gives a backtrace on a fatal error");

inline constexpr Setting backtracefile = detail::text_setting(
    "HEDDLE_BACKTRACEFILE", "",
    "Each rank's file for that, in place of stderr; the rank replaces %r, or is appended");

inline constexpr Setting backtrace_gdb = detail::text_setting(
    "HEDDLE_BACKTRACE_GDB", "",
    "A gdb that writes the backtrace, of every thread; it implies HEDDLE_BACKTRACE=1");

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array runtime_table{settings::mpi_thread_level, settings::comm_id,
                                          settings::backtrace, settings::backtracefile,
                                          settings::backtrace_gdb};
}  // namespace heddle::detail
