// The execution spaces that cases run on.
#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/core.hpp>

namespace bench {

using heddle::detail::concat;

#if defined(KOKKOS_ENABLE_SERIAL)
using OneThread = Kokkos::Serial;
#else
using OneThread = Kokkos::DefaultHostExecutionSpace;  // which is then started with one thread
#endif

inline constexpr bool on_gpu = !heddle::detail::on_host<Kokkos::DefaultExecutionSpace>;
using Main = std::conditional_t<on_gpu, Kokkos::DefaultExecutionSpace, OneThread>;

using TwoThreads = std::conditional_t<on_gpu, Main, Kokkos::DefaultHostExecutionSpace>;
inline constexpr bool has_two_threads = !std::same_as<Main, TwoThreads>;

}  // namespace bench
