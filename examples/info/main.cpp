// heddle-info: the build, the back ends and the settings.
#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <heddle/core.hpp>
#include <heddle/info.hpp>
#include <heddle/simd.hpp>
#include <heddle/simt.hpp>
#include <heddle/tune/profile_scope.hpp>

#include "common/program.hpp"

namespace {

using heddle::detail::concat;

void row(std::string_view name, std::string_view value) {
  std::cout << "  " << std::left << std::setw(22) << name << value << '\n';
}

void print_build() {
  std::cout << "Heddle " << heddle::version << "\n\nBuild\n";
  row("compiler", HEDDLE_BUILD_COMPILER);
  row("configuration", HEDDLE_BUILD_FLAGS);
  row("Kokkos", heddle::detail::kokkos_version());
}

template <heddle::ExecutionSpace Space>
std::string describe_gpu([[maybe_unused]] const Space& space) {
  namespace simt = heddle::experimental::simt;
  if constexpr (simt::GpuSpace<Space>) {
    const simt::Device device = simt::device_of(space);
    return concat(device.architecture, ", warps of ", device.warp_size, ", ", device.shared_bytes,
                  " bytes of shared memory", device.features.tensor_cores ? ", tensor cores" : "",
                  device.features.bulk_copies ? ", bulk copies" : "",
                  device.features.matrix_cores ? ", matrix cores" : "");
  } else {
    return "none";
  }
}

bool has(std::string_view component) {
  return std::string_view(HEDDLE_BUILD_COMPONENTS).find(concat(' ', component, ' ')) !=
         std::string_view::npos;
}

std::string built_transports() {
  const std::map<std::string_view, std::string_view> components{{"SHMEM", "shmem"},
                                                                {"CAF", "coarray"},
                                                                {"PORTALS", "portals"},
                                                                {"NCCL", "nccl"},
                                                                {"NVSHMEM", "nvshmem"}};
  std::vector<std::string_view> names;
  for (const std::string_view name : heddle::detail::transport_names) {
    if (name == "AUTO" || name == "NEIGHBOR" || name == "RMA")
      continue;  // no transports of their own
    if (has(components.contains(name) ? components.at(name) : "mpi")) names.push_back(name);
  }
  return names.empty() ? "none" : heddle::detail::join(names);
}

void print_back_ends() {
  using Isa = heddle::simd::Native;
  const Kokkos::DefaultExecutionSpace space;
  std::cout << "\nBack ends\n";
  row("execution space", concat(space.name(), ", concurrency ", space.concurrency()));
  row("cpu", heddle::tune::detail::this_cpu());
  row("simd", concat(Isa::name, ", ", 8 * Isa::vector_bytes, " bits"));
  row("gpu", describe_gpu(space));
  row("communicator", has("mpi") ? "MPI " HEDDLE_BUILD_MPI : "single process");
  row("transports", built_transports());
  row("partitioner", has("metis") ? "METIS" : "recursive bisection");
  row("coarse solver", has("hypre") ? "BoomerAMG" : "smoothed aggregation");
  row("backtraces", has("mpi") && has("backtrace") ? "Boost.Stacktrace" : "none");
}

void print_settings() {
  std::cout << "\nSettings\n";
  for (const heddle::Setting& setting : heddle::all_settings()) {
    const heddle::SettingValue value = heddle::read(setting);
    row(setting.name, concat(value.text.empty() ? "unset" : value.text, " (", value.origin, ')'));
    std::cout << "      " << setting.help << ".\n      Takes " << setting.accepted() << ".\n";
  }
}

void print_profile() {
  const auto profile = heddle::tune::detail::profile_in_force().part;
  if (!profile) return;
  std::cout << "\nProfile\n";
  for (const auto& table : profile->tables) {
    row(table.family, concat(table.entries.size(), " entries for ", table.hardware.describe()));
  }
}

}  // namespace

int main(int argc, char** argv) {
  CLI::App app("Lists Heddle's build, its back ends and every setting with its value.",
               "heddle-info");
  return examples::run_program(app, argc, argv, [] {
    print_build();
    print_back_ends();
    print_profile();
    print_settings();
  });
}
