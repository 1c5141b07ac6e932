// Makes the mistake that its argument names.
#include <csignal>
#include <cstdlib>
#include <iostream>
#include <string_view>

#include <heddle/flow/grid.hpp>

namespace {

using Grid = heddle::flow::Grid<Kokkos::DefaultHostExecutionSpace, double>;

bool could_use_avx2() {
#if defined(__x86_64__) && !defined(__AVX2__)
  return __builtin_cpu_supports("avx2");
#else
  return false;
#endif
}

}  // namespace

int main(int, char** argv) try {
  const std::string_view mistake = argv[1];
  if (mistake == "flags" && !could_use_avx2()) std::cout << "skipped: the flags suit this CPU\n";
  // Kokkos 5 itself refuses a space that is made too early, and aborts.
  std::signal(SIGABRT, [](int) { std::_Exit(0); });
  if (mistake != "early") Kokkos::initialize();
  const Grid grid({}, {{4, 4, 4}}, {});
  if (mistake == "late") Kokkos::finalize();
  std::cout.flush();
  std::_Exit(0);  // before Kokkos aborts over the grid
} catch (const heddle::Error& error) {
  std::cout << error.what() << '\n';
}
