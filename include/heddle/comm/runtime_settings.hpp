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

inline constexpr Setting mpi_thread_level{
    .name = "HEDDLE_MPI_THREAD_LEVEL",
    .type = Setting::Type::keyword,
    .keywords = detail::thread_levels,
    .fallback = "AUTO",
    .help = "The thread level that MPI and OpenSHMEM must grant"};

inline constexpr Setting comm_id{.name = "HEDDLE_COMM_ID",
                                 .type = Setting::Type::integer,
                                 .max = std::numeric_limits<int>::max(),
                                 .fallback = "0",
                                 .help = "Ranks with the same number form one communicator"};

inline constexpr Setting backtrace{.name = "HEDDLE_BACKTRACE",
                                   .type = Setting::Type::integer,
                                   .max = 1,
                                   .fallback = "0",
                                   .help = "1 gives a backtrace on a fatal error"};

inline constexpr Setting backtracefile{
    .name = "HEDDLE_BACKTRACEFILE",
    .type = Setting::Type::text,
    .fallback = "",
    .help = "Each rank's file for that, in place of stderr; the rank replaces %r, or is appended"};

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array runtime_table{settings::mpi_thread_level, settings::comm_id,
                                          settings::backtrace, settings::backtracefile};
}  // namespace heddle::detail
