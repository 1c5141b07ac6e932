#pragma once

#include <tuple>
#include <utility>

#include <heddle/blas/target.hpp>

namespace heddle::blas {

template <InstructionSet Isa>
using DefaultOperation = std::tuple_element_t<0, typename Isa::Operations>;

namespace isa {
namespace detail {

template <int Rank>
constexpr bool is_taken = requires { typename Ranked<Rank>::Isa; };

template <int Rank>
constexpr auto best_from() {
  if constexpr (is_taken<Rank>) {
    using Isa = typename Ranked<Rank>::Isa;
    if constexpr (Available<Isa> && !DefaultOperation<Isa>::traits.outer) {
      return Isa{};
    } else {
      return best_from<Rank - 1>();
    }
  } else {
    return best_from<Rank - 1>();
  }
}

}  // namespace detail

/// The best vector instruction set that this translation unit's flags allow.
using Native = decltype(detail::best_from<ranks - 1>());

/// Calls visit(Isa{}) for each instruction set, available or not, by rank.
template <int Rank = 0, std::invocable<Portable> Visit>
constexpr void for_each(const Visit& visit) {
  if constexpr (detail::is_taken<Rank>) visit(typename Ranked<Rank>::Isa{});
  if constexpr (Rank + 1 < ranks) for_each<Rank + 1>(visit);
}

}  // namespace isa
}  // namespace heddle::blas
