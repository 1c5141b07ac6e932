// Reads a kernel's inner loop from the compiler's assembly.
#pragma once

#include <map>
#include <regex>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <vector>

#include "ukr/toolchain.hpp"

namespace ukr {

struct Loop {
  std::vector<std::string> instructions;
  int multiplies = 0;
  int spills = 0;  ///< the loop has no other reason to store, or to look at the stack
  int vector_registers = 0;
};

/// Of the loops without a branch inside, the shortest that has the most multiply-adds.
inline Loop find_loop(const std::string& assembly, const blas::detail::Toolchain& chain) {
  const std::regex multiply("^(" + std::string(chain.multiply) + ")\\s");
  const std::regex spill(R"(\b(rsp|sp)\b|^v?mov\w*\s.*\)$|^(st[rpu1-4]|f?s[wd]\s|vs(e\d|\dr)))");
  const std::regex vector(R"(\b(?:[xyz]mm|[vzqd])(\d+)\b)");
  Loop best, current;
  std::map<std::string, std::size_t> labels;
  std::istringstream lines(assembly);
  for (std::string text; std::getline(lines, text);) {
    text = text.substr(
        0, std::min({text.find("//"), text.find("# "), text.find("#APP"), text.find("#NO_APP")}));
    const std::string line(heddle::detail::trim(text));
    if (line.ends_with(':')) labels[line.substr(0, line.size() - 1)] = current.instructions.size();
    if (line.empty() || line.ends_with(':') || line.starts_with('.')) continue;
    current.instructions.push_back(line);
    const std::string last = line.substr(line.find_last_of(" \t,") + 1);
    if (!last.starts_with(".L") || last.find('(') != std::string::npos) continue;

    if (labels.contains(last)) {
      Loop loop;
      std::set<std::string> registers;
      for (std::size_t n = labels[last]; n < current.instructions.size(); ++n) {
        const std::string& each = loop.instructions.emplace_back(current.instructions[n]);
        loop.multiplies += std::regex_search(each, multiply);
        loop.spills += std::regex_search(each, spill);
        for (std::sregex_iterator at(each.begin(), each.end(), vector), end; at != end; ++at) {
          registers.insert((*at)[1]);
        }
      }
      loop.vector_registers = static_cast<int>(registers.size());
      if (std::pair(loop.multiplies, best.instructions.size()) >
          std::pair(best.multiplies, loop.instructions.size())) {
        best = loop;
      }
    }
    labels.clear();
    current = {};
  }
  return best;
}

inline std::string assembly_of(const Kernel& kernel, const Toolchain& toolchain) {
  return toolchain.assembly(concat("#include <heddle/blas/microkernel.hpp>\n"
                                   "using namespace heddle::blas;\n"
                                   "auto* whole_tile() { return ",
                                   kernel.type(), "::any().tile.whole; }\n"),
                            {"-fno-exceptions", "-fno-asynchronous-unwind-tables"});
}

/// The loops of several kernels, from one run of the compiler.
inline std::vector<Loop> loops_of(std::span<const Kernel> kernels, const Toolchain& toolchain) {
  std::string source = "#include <heddle/blas/microkernel.hpp>\nusing namespace heddle::blas;\n";
  for (std::size_t n = 0; n < kernels.size(); ++n) {
    const Kernel& k = kernels[n];
    source += concat("auto* kernel_", n, " asm(\"kernel_", n,
                     "\") = &detail::PackedTile<isa::", k.isa->traits.spelling, ", ", k.scalar(),
                     ", ", k.operation.spelling, ", ", k.size.vectors, ", ", k.size.scalars, ", ",
                     k.unroll, ", ", k.distance, ">::whole;\n");
  }
  const std::string assembly =
      toolchain.assembly(source, {"-fno-exceptions", "-fno-asynchronous-unwind-tables"});
  std::vector<Loop> loops;
  for (std::size_t n = 0; n < kernels.size(); ++n) {
    // Each pointer's value is the symbol of its function.
    const auto pointer = assembly.find(concat("\nkernel_", n, ':'));
    const auto value = assembly.find("_Z", pointer);
    const std::string symbol =
        value == std::string::npos
            ? ""
            : assembly.substr(value, assembly.find_first_of(" \t\n", value) - value);
    const auto start = assembly.find('\n' + symbol + ':');
    if (start == std::string::npos) fail("the assembly lacks ", kernels[n].type());
    loops.push_back(find_loop(assembly.substr(start, assembly.find("\t.size", start) - start),
                              kernels[n].isa->traits.toolchain));
  }
  return loops;
}

/// What is wrong with a kernel's loop, or nothing.
inline std::string fault_of(const Loop& loop, const Kernel& kernel) {
  const int expected = kernel.unroll * kernel.operation.multiplies(kernel.size);
  if (loop.multiplies != expected) {
    return concat("it has ", loop.multiplies, " multiply-adds in place of ", expected);
  }
  return loop.spills > 0 ? concat(loop.spills, " of its instructions spill") : "";
}

}  // namespace ukr
