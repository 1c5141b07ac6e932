// heddle-ukr: lists, shows, checks and times microkernels, and writes BLIS configurations.
#include <CLI/CLI.hpp>
#include <iomanip>
#include <iostream>
#include <optional>
#include <thread>

#include "common/program.hpp"
#include "ukr/blis_config.hpp"
#include "ukr/model.hpp"
#include "ukr/ukrgen_files.hpp"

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
    std::cout << std::setw(8) << concat(vectors, 'x', scalars) << std::setw(16) << kernel.shape()
              << std::setw(11) << kernel.operation.registers(kernel.size) << std::fixed
              << std::setprecision(2) << kernel.reuse()
              << (kernel.size == usual.size ? "  default\n" : "\n");
  }
}

void show(const Kernel& kernel, const Toolchain& toolchain, bool whole,
          const std::optional<Model>& model) {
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
  if (!model) {
    for (const std::string& line : loop.instructions) std::cout << '\t' << line << '\n';
    return;
  }
  const auto [cycles, share] = model->estimate(loop);
  std::cout << "modelled: " << std::fixed << std::setprecision(1) << cycles << " cycles, "
            << 100 * share
            << "% of the multiply-add peak\na column is a cycle: D dispatched, = waiting, e "
               "executing, E done, R retired\n\n"
            << model->schedule(loop);
}

/// With `any_distance`, the best tiles are then tried with their loads further ahead.
void search(const Kernel& usual, const KernelWords& words, bool any_distance,
            const Toolchain& toolchain, const Model& model, int jobs) {
  const auto operations =
      words.operation.empty() ? usual.isa->operations : std::vector{usual.operation};
  const auto unrolls = words.unroll == 0 ? std::vector{1, 2, 4} : std::vector{words.unroll};
  auto ranked = rank(candidates(usual, operations, unrolls), toolchain, model, jobs);
  if (any_distance) {
    const auto more = rank(pipelined(ranked, unrolls), toolchain, model, jobs);
    ranked.insert(ranked.end(), more.begin(), more.end());
    sort(ranked);
  }
  std::cout << "operation      tile    unroll  distance  cycles  of the peak, as modelled\n"
            << std::left << std::fixed << std::setprecision(1);
  for (const auto& [kernel, estimate] : ranked) {
    std::cout << std::setw(15) << kernel.operation.name << std::setw(8)
              << concat(kernel.size.vectors, 'x', kernel.size.scalars) << std::setw(8)
              << kernel.unroll << std::setw(10) << kernel.distance << std::setw(8)
              << estimate.cycles << 100 * estimate.share << "%\n";
  }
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
  UkrgenFiles ukrgen;
  std::string name, author, repository;
  bool dry_run = false;
};

void write_blis(BlisRequest request, const Tools& tools, int jobs) {
  const bool own = !request.description.empty();
  const Description description =
      own ? read_description(request.description) : read_ukrgen_files(request.ukrgen);
  check_author(request.author);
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
  const Scratch clone;
  if (!request.repository.empty() && !request.dry_run) {
    request.tree = clone.path / "blis";
    run({"git", "clone", "--quiet", "--depth=1", "--", request.repository, request.tree});
  }
  const bool alone = request.tree.empty();
  Files files = alone ? registration_notes(name) : registration(request.tree, name);
  if (!alone && *fs::relative(output, request.tree).begin() != "..") {
    fail("the output must not be inside ", request.tree.string());
  }

  const auto& [l1, l2, l3] = description.caches;
  std::cout << name;
  if (own)
    std::cout << ", for caches of " << (l1 >> 10) << ", " << (l2 >> 10) << " and " << (l3 >> 10)
              << " KiB";
  std::cout << '\n';
  for (const Family& family : description.families)
    std::cout << family.size() << " tiles like " << family[0].type() << '\n';
  for (const std::string& remark : description.remarks) std::cout << remark << '\n';
  std::cout << std::flush;
  if (request.dry_run) return;

  files.merge(
      configuration(description, name, request.author, Toolchain(*description.isa, tools), jobs));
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

  int jobs = std::max(1, static_cast<int>(std::thread::hardware_concurrency()));
  app.add_option("-j,--jobs", jobs, "Compilers that run at once")->check(CLI::Range(1, 1024));
  std::string mca = "llvm-mca-19";
  app.add_option("--mca", mca, "LLVM's machine code analyser")->capture_default_str();

  std::string isa, cpu;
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
    command->add_option(
        "--distance", words.distance,
        "Multiply-adds between a load and its first use; 0 leaves that to the compiler");
    return command;
  };
  const CLI::App* isas =
      app.add_subcommand("isas", "List the instruction sets and their operations");
  const CLI::App* list = add("list", "List the kernels of a family");
  CLI::App* show = add("show", "Show a kernel's operations, registers and inner loop");
  bool whole = false;
  show->add_flag("--assembly", whole, "Print all of its assembly instead");
  const char* const cpu_help = "Tune for this CPU, by LLVM's name, and model the loop on it";
  show->add_option("--cpu", cpu, cpu_help);
  CLI::App* search =
      add("search", "Rank the tiles, operations, unrolls and distances on a CPU's model");
  search->add_option("--cpu", cpu, cpu_help)->required();
  search->remove_option(search->get_option("--tile"));
  const CLI::App* check = add("check", "Check a kernel, and time it if this CPU can run it");

  ukr::BlisRequest request;
  CLI::App* blis = app.add_subcommand("blis", "Write a configuration for BLIS 2");
  CLI::Option* const own = blis->add_option("description", request.description, "A JSON file");
  for (const int type : {0, 1}) {
    const std::string letter = type == 0 ? "--s" : "--d",
                      of = type == 0 ? " in float" : " in double";
    blis->add_option(letter + "gemm-config", request.ukrgen.gemm[type],
                     "In its place, ukrgen's YAML file for gemm" + of)
        ->excludes(own);
    blis->add_option(letter + "packm-config", request.ukrgen.packm[type], "The same for packm" + of)
        ->excludes(own);
  }
  blis->add_option("--name,--config-name", request.name,
                   "The configuration's; heddle_ISA unless given");
  blis->add_option("--output,--out-dir", request.output,
                   "A new folder; that of the name unless given");
  CLI::Option* const tree = blis->add_option("--tree,--from-dir", request.tree,
                                             "BLIS's source, which is copied and not changed");
  const CLI::Option* const from_git =
      blis->add_option("--from-git", request.repository,
                       "Clone that source from this URL, or from BLIS's own")
          ->expected(0, 1)
          ->excludes(tree);
  blis->add_option("--author", request.author, "A name for the configuration's first line");
  blis->add_flag("--dry-run", request.dry_run, "Only say what would be written");

  return examples::run_program(app, argc, argv, [&] {
    if (*isas) return ukr::list_isas(tools);
    if (*from_git && request.repository.empty())
      request.repository = "https://github.com/flame/blis";
    if (*blis) return ukr::write_blis(request, tools, jobs);
    const ukr::Kernel kernel(ukr::isa_named(isa), words);
    std::optional<ukr::Model> model;
    if (!cpu.empty() || *search) {
      model.emplace(*kernel.isa, cpu, mca);
      tools.flags.insert(tools.flags.begin(), "-mtune=" + cpu);
    }
    const ukr::Toolchain toolchain(*kernel.isa, tools);
    if (*search && model)
      ukr::search(kernel, words, search->count("--distance") == 0, toolchain, *model, jobs);
    if (*list) ukr::list_family(kernel);
    if (*show) ukr::show(kernel, toolchain, whole, model);
    if (*check) ukr::check(kernel, toolchain);
  });
}
