// The checks that need no Kokkos, for the instruction set whose tag is ISA.
#include <iostream>

#include "blas/checks.hpp"
#include "simd/checks.hpp"
#include "ukr/sme_stub.hpp"

#ifndef ISA
#define ISA Native
#endif

template <class Isa>
int check() {
  ukr::Tally tally;
  using Packs = heddle::simd::Native;
  if constexpr (Isa::traits.name == Packs::name) {
    const Report report = [&](bool right, const std::string& name) {
      ++(right ? tally.right : tally.wrong);
      if (!right) tally.first_wrong = name;
    };
    using Lazy = std::conditional_t<Isa::traits.scalable, void, Packs>;
    check_instruction_set<float, Lazy, 2, 3, 6, 8, 11, 16>(report);
    check_instruction_set<double, Lazy, 2, 5, 6, 8, 10, 12>(report);
  }
  check_microkernels<Isa, float>(tally);
  check_microkernels<Isa, double>(tally);
  check_products<Isa, double>(120, tally);
  check_products<Isa, std::complex<float>>(60, tally);
  std::cout << blas::detail::Vectors<Isa, double>::width() << " doubles wide, " << tally.text()
            << '\n';
  return tally.wrong == 0 ? 0 : 1;
}

int main() { return check<blas::isa::ISA>(); }
