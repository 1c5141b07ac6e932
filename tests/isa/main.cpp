// The checks of tests/simd, for whatever instruction set this is compiled for.
#include <iostream>

#include "simd/checks.hpp"

int main() {
  using Isa = heddle::simd::Native;
  int passed = 0;
  int failed = 0;
  const Report report = [&](bool right, const std::string& name) {
    ++(right ? passed : failed);
    if (!right) std::cout << "wrong: " << name << '\n';
  };
  check_instruction_set<float, Isa, 2, 3, 6, 8, 11, 16>(report);
  check_instruction_set<double, Isa, 2, 5, 6, 8, 10, 12>(report);
  std::cout << Isa::name << ": " << passed << " right, " << failed << " wrong\n";
  return failed == 0 ? 0 : 1;
}
