// check-isa [NAME [emulate]]: builds and runs main.cpp for an instruction set, and reads its
// default kernels' inner loops. Without a name it lists them.
#include <exception>
#include <iostream>

#include "ukr/loop.hpp"

int main(int argc, char** argv) try {
  if (argc == 1) {
    for (const ukr::Isa& isa : ukr::all_isas()) std::cout << isa.traits.name << '\n';
    return 0;
  }
  const ukr::Isa& isa = ukr::isa_named(argv[1]);
  const ukr::Tools tools{.flags = {"-Wall", "-Wextra", "-Werror"}, .emulate = argc > 2};
  const ukr::Toolchain toolchain(isa, tools);
  std::string report = ukr::concat(isa.traits.name, ' ', toolchain.way(), '\n');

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
  const auto outputs = toolchain.outputs(
      ukr::concat("#define ISA ", isa.traits.spelling, "\n#include \"isa/main.cpp\"\n"),
      {"-I" + (tools.source / "tests").string()});
  for (const std::string& output : outputs) {
    if (!output.ends_with(" right, 0 wrong\n")) ukr::fail("it printed: ", output);
    report += "  " + output;
  }
  std::cout << report;
} catch (const std::exception& error) {
  std::cerr << argv[argc - 1] << ": " << error.what() << '\n';
  return 1;
}
