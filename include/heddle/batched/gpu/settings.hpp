#pragma once

#include <array>

#include <heddle/core/setting.hpp>

namespace heddle::settings {

inline constexpr Setting gpu_workspace_mib{
    "HEDDLE_GPU_WORKSPACE_MIB",
    Setting::Type::integer,
    1,
    1 << 14,
    {},
    "2048",
    "The most workspace of a solver on a GPU, in MiB, unless one matrix needs more"};

}  // namespace heddle::settings

namespace heddle::detail {
inline constexpr std::array batched_gpu_table{settings::gpu_workspace_mib};
}  // namespace heddle::detail
