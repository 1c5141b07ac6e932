// check-isa [NAME [emulate]]: builds and runs main.cpp for an instruction set, and reads its
// default kernels' inner loops. Without a name it lists them.
#include <exception>
#include <iostream>

#include "ukr/loop.hpp"

namespace {

/// A line for each default kernel. A loop with a spill or a wrong count is an error.
std::string read_loops(const ukr::Isa& isa, const ukr::Toolchain& toolchain) {
  std::string report;
  for (const char* type : {"float", "double"}) {
    for (const auto& operation : isa.operations) {
      const ukr::Kernel kernel(isa, {.type = type, .operation = std::string(operation.name)});
      const ukr::Loop loop = ukr::find_loop(assembly_of(kernel, toolchain), isa.traits.toolchain);
      const std::string fault = fault_of(loop, kernel);
      if (!fault.empty()) ukr::fail("the loop of ", kernel.type(), " is wrong: ", fault);
      report += ukr::concat("  ", kernel.type(), ": ", loop.multiplies, " multiply-adds in ",
                            loop.instructions.size(), " instructions\n");
    }
  }
  return report;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc == 1) {
    for (const ukr::Isa& isa : ukr::all_isas()) std::cout << isa.traits.name << '\n';
    return 0;
  }
  const ukr::Isa& isa = ukr::isa_named(argv[1]);
  const ukr::Tools tools{.flags = {"-Wall", "-Wextra", "-Werror"},
                         .emulate = argc > 2,
                         .headers = HEDDLE_SOURCE_DIR "/include",
                         .data = HEDDLE_SOURCE_DIR "/examples"};
  const ukr::Toolchain toolchain(isa, tools);
  std::string report = ukr::concat(isa.traits.name, ' ', toolchain.way(), '\n');

  report += read_loops(isa, toolchain);
  if (isa.traits.toolchain.machine == "x86_64") {
    // g++ allots registers differently when it tunes for Zen.
    const ukr::Tools zen{.flags = {"-mtune=znver3"}, .headers = tools.headers, .data = tools.data};
    report += " tuned for Zen\n" + read_loops(isa, ukr::Toolchain(isa, zen));
  }
  const auto outputs = toolchain.outputs(
      ukr::concat("#define ISA ", isa.traits.spelling, "\n#include \"isa/main.cpp\"\n"),
      {"-I" HEDDLE_SOURCE_DIR "/tests"});
  for (const std::string& output : outputs) {
    if (!output.ends_with(" right, 0 wrong\n")) ukr::fail("it printed: ", output);
    report += "  " + output;
  }
  std::cout << report;
} catch (const std::exception& error) {
  std::cerr << argv[argc - 1] << ": " << error.what() << '\n';
  return 1;
}
