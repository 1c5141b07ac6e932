// Compiles and runs code for any instruction set, as its traits say.
#pragma once

#include <sys/utsname.h>

#include <algorithm>
#include <string>
#include <vector>

#include "ukr/catalogue.hpp"
#include "ukr/process.hpp"

namespace ukr {

struct Tools {
  std::string compiler = {};  ///< in place of the usual one
  Command flags = {};
  bool emulate = false;   ///< even where the CPU has the instruction set
  fs::path headers = {};  ///< the folder that holds heddle/
  fs::path data = {};     ///< and the one that holds ukr/
};

class Toolchain {
 public:
  Toolchain(const Isa& isa, Tools tools) : isa_(isa.traits), tools_(std::move(tools)) {
    utsname system{};
    uname(&system);
    const auto& chain = isa_.toolchain;
    foreign_ = !chain.machine.empty() && chain.machine != system.machine;
    const Command cpu = words_of(read_file("/proc/cpuinfo"));
    const auto lists_it = [&](const std::string& word) {  // RISC-V joins its flags with underscores
      return word == chain.cpu_flag ||
             (word.starts_with("rv") && word.find(chain.cpu_flag) != std::string::npos);
    };
    const bool can_emulate = !chain.emulators[0].empty() || !chain.stand_in.empty();
    native_ = !foreign_ && (chain.cpu_flag.empty() || std::ranges::any_of(cpu, lists_it)) &&
              !(tools_.emulate && can_emulate);
  }

  bool is_native() const { return native_; }

  /// Where programs run.
  std::string way() const {
    if (native_) return "on this CPU";
    return stands_in() ? "through SIMDe" : "under " + runners()[0][0];
  }

  /// What comes before a program's name: a command for each vector length.
  std::vector<Command> runners() const {
    if (native_ || stands_in()) return {{}};
    std::vector<Command> all;
    for (const std::string_view emulator : isa_.toolchain.emulators) {
      if (!emulator.empty()) all.push_back(words_of(emulator));
    }
    return all;
  }

  /// Of code for the instruction set itself, wherever it would run.
  std::string assembly(const std::string& source, const Command& flags = {}) const {
    const Scratch scratch;
    const fs::path in = scratch.path / "kernels.cpp", out = scratch.path / "kernels.s";
    write_file(in, source);
    run(compiler(isa_.toolchain.flags) + flags + Command{"-S", in, "-o", out});
    return read_file(out);
  }

  /// Builds a program, and returns what it prints on each runner.
  std::vector<std::string> outputs(const std::string& source, const Command& flags = {}) const {
    const Scratch scratch;
    const fs::path in = scratch.path / "program.cpp", program = scratch.path / "program";
    write_file(in, source);
    Command build = compiler(stands_in() ? isa_.toolchain.stand_in : isa_.toolchain.flags) + flags;
    if (foreign_) build.emplace_back("-static");
    if (foreign_ && is_clang()) build.emplace_back("-fuse-ld=lld");
    run(build + Command{in, "-o", program});
    std::vector<std::string> all;
    for (const Command& runner : runners()) all.push_back(run(runner + Command{program}));
    return all;
  }

  bool is_clang() const { return name().find("clang") != std::string::npos; }

 private:
  bool stands_in() const { return !native_ && isa_.toolchain.emulators[0].empty(); }
  std::string triple() const { return concat(isa_.toolchain.machine, "-linux-gnu"); }

  std::string name() const {
    if (!tools_.compiler.empty()) return tools_.compiler;
    return isa_.toolchain.needs_clang ? "clang++-19" : foreign_ ? triple() + "-g++" : "c++";
  }

  Command compiler(std::string_view flags) const {
    Command command{name(), "-std=c++20", "-O2", "-I" + tools_.headers.string(),
                    "-I" + tools_.data.string()};
    if (foreign_ && is_clang()) command.push_back("--target=" + triple());
    return command + words_of(flags) + tools_.flags;
  }

  blas::detail::IsaTraits isa_;
  Tools tools_;
  bool foreign_, native_;
};

}  // namespace ukr
