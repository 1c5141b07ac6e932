#pragma once

#include <tuple>
#include <utility>

#include <heddle/blas/target.hpp>

namespace heddle::blas {

template <MicrokernelIsa Isa>
using DefaultOperation = std::tuple_element_t<0, typename Isa::Operations>;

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

/// Calls visit(Isa{}) for each instruction set, available or not, by rank.
template <int Rank = 0, std::invocable<isa::Portable> Visit>
constexpr void for_each_isa(const Visit& visit) {
  if constexpr (is_taken<Rank>) visit(typename Ranked<Rank>::Isa{});
  if constexpr (Rank + 1 < ranks) for_each_isa<Rank + 1>(visit);
}

}  // namespace detail

namespace isa {

/// The best vector instruction set that this translation unit's flags allow.
using Native = decltype(detail::best_from<detail::ranks - 1>());

}  // namespace isa
}  // namespace heddle::blas
