// Inner loops on llvm-mca's model of a CPU. Nothing here is measured.
#pragma once

#include <algorithm>
#include <optional>
#include <regex>
#include <string>
#include <vector>

#include "ukr/loop.hpp"

namespace ukr {

class Model {
 public:
  Model(const Isa& isa, const std::string& cpu, const std::string& program)
      : multiply_("^(" + std::string(isa.traits.toolchain.multiply) + ")\\s") {
    if (!std::regex_match(cpu, std::regex("[a-z0-9][a-z0-9._-]{0,39}")))
      fail("the CPU is \"", cpu, "\", but must be one of LLVM's names, such as cortex-a55");
    command_ = {program, "-mcpu=" + cpu};
    const std::string_view machine = isa.traits.toolchain.machine;
    if (!machine.empty()) command_.push_back(concat("-mtriple=", machine, "-linux-gnu"));
    if (machine == "riscv64") command_.emplace_back("-mattr=+v");
  }

  struct Estimate {
    double cycles;  ///< of one turn of the loop
    double share;   ///< of the rate at which the model issues such multiply-adds alone
  };

  Estimate estimate(const Loop& loop) const {
    constexpr int turns = 200;
    const auto multiply = std::ranges::find_if(loop.instructions, [&](const std::string& line) {
      return std::regex_search(line, multiply_);
    });
    if (multiply == loop.instructions.end()) fail("the kernel has no loop of multiply-adds");
    const double cycles =
        figure(report(loop.instructions, {concat("-iterations=", turns)}), "Total Cycles") / turns;
    // The report has one decimal, so it gets many.
    const double least =
        figure(report(std::vector(120, *multiply), {"-iterations=1"}), "Block RThroughput") / 120;
    return {cycles, least * loop.multiplies / cycles};
  }

  /// When each instruction of the loop's second turn is dispatched, executed and retired.
  std::string schedule(const Loop& loop) const {
    std::istringstream lines(
        report(loop.instructions, {"-iterations=2", "-timeline", "-timeline-max-cycles=0"}));
    std::vector<std::string> rows;
    std::size_t idle = std::string::npos;
    for (std::string line; std::getline(lines, line);) {
      if (!line.starts_with("[1,")) continue;
      const auto label = line.find(']') + 1;
      rows.push_back(line.replace(0, label, label, ' '));
      idle = std::min(idle, rows.back().find('D'));
    }
    std::string text;
    for (const std::string& row : rows) text += row.substr(idle) + '\n';
    return text;
  }

 private:
  std::string report(const std::vector<std::string>& instructions, const Command& options) const {
    const Scratch scratch;
    write_file(scratch.path / "loop.s", heddle::detail::join(instructions, "\n") + '\n');
    std::string text = run(
        command_ + options +
        Command{"-resource-pressure=false", "-instruction-info=false", scratch.path / "loop.s"});
    if (text.find("not a recognized processor") != std::string::npos)
      fail(text.substr(0, text.find('\n')));
    return text;
  }

  static double figure(const std::string& report, const std::string& name) {
    const auto at = report.find(name + ':');
    if (at == std::string::npos) fail("llvm-mca's report lacks \"", name, '"');
    return std::stod(report.substr(at + name.size() + 1, 32));
  }

  std::regex multiply_;
  Command command_;
};

struct Ranked {
  Kernel kernel;
  Model::Estimate estimate;
};

/// From the fastest.
inline void sort(std::vector<Ranked>& ranked) {
  std::ranges::sort(ranked, std::greater{}, [](const Ranked& r) {
    return std::tuple(r.estimate.share, -r.kernel.unroll, -r.kernel.distance, r.kernel.size.vectors,
                      r.kernel.size.scalars, r.kernel.operation.name);
  });
}

/// Sorted. Kernels that spill are left out.
inline std::vector<Ranked> rank(const std::vector<Kernel>& all, const Toolchain& toolchain,
                                const Model& model, int jobs) {
  std::vector<std::optional<Model::Estimate>> estimates(all.size());
  constexpr std::size_t together = 12;
  in_parallel((all.size() + together - 1) / together, jobs, [&](std::size_t part) {
    const auto some =
        std::span(all).subspan(part * together, std::min(together, all.size() - part * together));
    const std::vector<Loop> loops = loops_of(some, toolchain);
    for (std::size_t n = 0; n < some.size(); ++n) {
      if (fault_of(loops[n], some[n]).empty())
        estimates[part * together + n] = model.estimate(loops[n]);
    }
  });
  std::vector<Ranked> ranked;
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (const auto& estimate = estimates[n]) ranked.push_back({all[n], *estimate});
  }
  sort(ranked);
  return ranked;
}

/// The kernels like `usual` that use over half of the registers, with each of these operations and
/// unrolls.
inline std::vector<Kernel> candidates(const Kernel& usual,
                                      const std::vector<blas::detail::OperationTraits>& operations,
                                      const std::vector<int>& unrolls) {
  std::vector<Kernel> all;
  for (const auto& operation : operations) {
    Kernel like = usual;
    like.operation = operation;
    for (Kernel kernel : like.family()) {
      if (!operation.outer && 2 * operation.registers(kernel.size) <= usual.isa->traits.registers)
        continue;
      for (const int unroll : unrolls) {
        kernel.unroll = unroll;
        all.push_back(kernel);
      }
    }
  }
  return all;
}

/// Other distances, for the three fastest tiles and for three more with the most
/// multiply-adds for each load.
inline std::vector<Kernel> pipelined(std::vector<Ranked> ranked, const std::vector<int>& unrolls) {
  constexpr std::size_t tiles = 3;
  std::vector<Kernel> chosen, all;
  const auto take = [&] {
    const std::size_t most = chosen.size() + tiles;
    for (const auto& [kernel, estimate] : ranked) {
      const auto same = [&, &kernel = kernel](const Kernel& other) {
        return other.size == kernel.size && other.operation.name == kernel.operation.name;
      };
      if (chosen.size() < most && std::ranges::none_of(chosen, same)) chosen.push_back(kernel);
    }
  };
  take();
  std::ranges::sort(ranked, std::greater{},
                    [](const Ranked& r) { return std::pair(r.kernel.reuse(), r.estimate.share); });
  take();
  for (Kernel kernel : chosen) {
    for (const int distance : {2, 4, 6, 8, 12}) {
      for (const int unroll : unrolls) {
        kernel.distance = distance;
        kernel.unroll = unroll;
        if (distance <= kernel.operation.longest_distance(kernel.size)) all.push_back(kernel);
      }
    }
  }
  return all;
}

}  // namespace ukr
