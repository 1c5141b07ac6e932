// heddle-ukr: lists, shows, checks and times microkernels, and writes BLIS configurations.
#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>

#include "common/program.hpp"
#include "ukr/blis_config.hpp"
#include "ukr/loop.hpp"

namespace ukr {
namespace {

void list_isas(const Tools& tools) {
  for (const Isa& isa : all_isas()) {
    std::cout << std::left << std::setw(10) << isa.traits.name << std::setw(20)
              << Toolchain(isa, tools).way();
    for (const auto& operation : isa.operations) std::cout << ' ' << operation.name;
    std::cout << '\n';
  }
}

void list_family(const Kernel& usual) {
  std::cout << "tile    rows x columns  registers  multiply-adds for each load\n" << std::left;
  for (const Kernel& kernel : usual.family()) {
    const auto [vectors, scalars] = kernel.size;
    const double loads = vectors + scalars + kernel.operation.split;
    std::cout << std::setw(8) << concat(vectors, 'x', scalars) << std::setw(16) << kernel.shape()
              << std::setw(11) << kernel.operation.registers(kernel.size) << std::fixed
              << std::setprecision(2) << kernel.operation.multiplies(kernel.size) / loads
              << (kernel.size == usual.size ? "  default\n" : "\n");
  }
}

void show(const Kernel& kernel, const Toolchain& toolchain, bool whole) {
  const std::string assembly = assembly_of(kernel, toolchain);
  if (whole) return void(std::cout << assembly);
  const auto& isa = kernel.isa->traits;
  const auto step = [&](const char* name, std::string_view blas::detail::OperationTraits::* part) {
    std::cout << name << '\n';
    for (const auto& operation : kernel.isa->operations) {
      const char* why = kernel.unsupported_reason(operation);
      std::cout << (operation.name == kernel.operation.name ? "  chosen     " : "  candidate  ")
                << operation.name << ": " << operation.*part
                << (why ? concat(" (not for this tile: ", why, ')') : "") << '\n';
    }
  };
  std::cout << kernel.type() << "\na tile of " << kernel.shape() << "\n\n";
  step("loading the scalars", &blas::detail::OperationTraits::load);
  step("multiplying", &blas::detail::OperationTraits::multiply);
  std::cout << "updating C\n  a whole tile that is contiguous along "
            << (kernel.along_n ? 'n' : 'm')
            << ": from the registers\n  any other: through a buffer\n\n";

  const Loop loop = find_loop(assembly, isa.toolchain);
  const std::string fault = fault_of(loop, kernel);
  const int vectors = kernel.size.vectors;
  std::cout << "registers: " << kernel.operation.registers(kernel.size) << " of " << isa.registers
            << " (" << vectors * kernel.operation.in_registers(kernel.size) << " sums, " << vectors
            << " vectors, " << kernel.operation.spare_registers << " for scalars); the loop names "
            << loop.vector_registers << "\ninner loop: " << loop.instructions.size()
            << " instructions, " << loop.multiplies << " multiply-adds, " << loop.spills
            << " spills" << (fault.empty() ? "" : "; " + fault) << "\n\n";
  for (const std::string& line : loop.instructions) std::cout << '\t' << line << '\n';
}

void check(const Kernel& kernel, const Toolchain& toolchain) {
  const auto outputs =
      toolchain.outputs(concat("#include \"ukr/probe.hpp\"\nusing namespace heddle::blas;\n"
                               "int main() { return ukr::probe(",
                               kernel.type(), "::any(), ", toolchain.is_native(), "); }\n"));
  std::cout << kernel.type() << ' ' << toolchain.way()
            << (toolchain.is_native() ? "\n" : ", so untimed\n");
  for (const std::string& output : outputs) std::cout << output;
}

struct BlisRequest {
  fs::path description, output, tree;
  std::string name;
  bool dry_run = false;
};

void write_blis(BlisRequest request, const Tools& tools) {
  const Description description = read_description(request.description);
  if (request.name.empty()) {
    request.name = concat("heddle_", description.isa->traits.name);
    std::ranges::replace(request.name, '-', '_');
  }
  const std::string& name = request.name;
  check_name(name);
  const fs::path output = fs::weakly_canonical(
      request.output.empty() ? fs::absolute(name) : fs::absolute(request.output));
  if (fs::exists(output) && !(fs::is_directory(output) && fs::is_empty(output))) {
    fail(output.string(), " exists, and is not an empty folder");
  }
  const bool alone = request.tree.empty();
  Files files = alone ? registration_notes(name) : registration(request.tree, name);
  if (!alone && *fs::relative(output, request.tree).begin() != "..") {
    fail("the output must not be inside ", request.tree.string());
  }

  const auto& [l1, l2, l3] = description.caches;
  std::cout << name << ", for caches of " << (l1 >> 10) << ", " << (l2 >> 10) << " and "
            << (l3 >> 10) << " KiB\n";
  for (const Kernel& usual : description.families) {
    std::cout << usual.family().size() << " tiles like " << usual.type() << '\n' << std::flush;
  }
  if (request.dry_run) return;

  files.merge(configuration(description, name, Toolchain(*description.isa, tools)));
  fs::create_directories(output);
  if (!alone) {
    for (const auto& entry : fs::directory_iterator(request.tree)) {
      if (entry.path().filename() == ".git") continue;
      fs::copy(entry, output / entry.path().filename(),
               fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    }
  }
  for (const auto& [path, text] : files) {
    fs::remove(output / path);  // a link would lead out of the copy
    write_file(output / path, text);
  }
  std::cout << "written to " << output.string() << '\n';
}

}  // namespace
}  // namespace ukr

int main(int argc, char** argv) {
  CLI::App app("Heddle's microkernels, for any instruction set.", "heddle-ukr");
  app.require_subcommand(1)->fallthrough();
  const auto bin = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  ukr::Tools tools{.headers = bin / HEDDLE_TO_HEADERS, .data = bin / HEDDLE_TO_DATA};
  const auto use_source = [&](const std::filesystem::path& source) {
    tools.headers = source / "include";
    tools.data = source / "examples";
  };
  app.add_option("--compiler", tools.compiler, "A C++ compiler in place of the usual one");
  app.add_option("--flag", tools.flags, "One more flag for it, as --flag=-O3")
      ->allow_extra_args(false);
  app.add_flag("--emulate", tools.emulate, "Emulate even what this CPU has");
  app.add_option_function<std::string>(
         "--source", use_source, "A source tree of Heddle, in place of this program's headers")
      ->check(CLI::ExistingDirectory);

  std::string isa;
  ukr::KernelWords words;
  const auto add = [&](const char* name, const char* help) {
    CLI::App* command = app.add_subcommand(name, help);
    command->add_option("isa", isa, "The instruction set")->required();
    command->add_option("--type", words.type, "float or double")->capture_default_str();
    command->add_option("--operation", words.operation, "The tile operation");
    command->add_option("--tile", words.tile, "Vectors by scalars, as in 3x8");
    command->add_option("--along", words.along, "The side that the vectors run along, m or n");
    command->add_option("--unroll", words.unroll, "Steps in the inner loop")
        ->check(CLI::Range(1, 64));
    return command;
  };
  const CLI::App* isas =
      app.add_subcommand("isas", "List the instruction sets and their operations");
  const CLI::App* list = add("list", "List the kernels of a family");
  CLI::App* show = add("show", "Show a kernel's operations, registers and inner loop");
  bool whole = false;
  show->add_flag("--assembly", whole, "Print all of its assembly instead");
  const CLI::App* check = add("check", "Check a kernel, and time it if this CPU can run it");

  ukr::BlisRequest request;
  CLI::App* blis = app.add_subcommand("blis", "Write a configuration for BLIS 2");
  blis->add_option("description", request.description, "A JSON file")->required();
  blis->add_option("--name", request.name, "The configuration's; heddle_ISA unless given");
  blis->add_option("--output", request.output, "A new folder; that of the name unless given");
  blis->add_option("--tree", request.tree, "BLIS's source, which is copied and not changed");
  blis->add_flag("--dry-run", request.dry_run, "Only say what would be written");

  return examples::run_program(app, argc, argv, [&] {
    if (*isas) return ukr::list_isas(tools);
    if (*blis) return ukr::write_blis(request, tools);
    const ukr::Kernel kernel(ukr::isa_named(isa), words);
    const ukr::Toolchain toolchain(*kernel.isa, tools);
    if (*list) ukr::list_family(kernel);
    if (*show) ukr::show(kernel, toolchain, whole);
    if (*check) ukr::check(kernel, toolchain);
  });
}
