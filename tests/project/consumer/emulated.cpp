// The kernel that docs/gpu.md shows, in the installed emulator.
#include <heddle/backends/emulated/space.hpp>
#include <numeric>
#include <vector>

namespace simt = heddle::experimental::simt;

struct Reverse {
  static constexpr int max_threads = 256;
  double* data;

  template <simt::Block B>
  HEDDLE_SIMT void operator()(B& block) const {
    const auto row = block.template shared<double>(256);
    double& mine = data[block.index() * 256 + block.thread()];
    row.store(255 - block.thread(), mine);
    block.sync();
    mine = row.load(block.thread());
  }
};

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  std::vector<double> data(512);
  std::iota(data.begin(), data.end(), 0);
  const simt::Launcher<simt::Emulated, Reverse> launch(simt::Emulated{},
                                                       {256, simt::shared_bytes<double>(256)});
  launch(2, {data.data()});
  Kokkos::fence();
  return data[0] == 255 && data[511] == 256 ? 0 : 1;
}
