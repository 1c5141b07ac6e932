#pragma once

#include <concepts>
#include <string_view>

namespace heddle::simd {

/// An instruction set is an empty tag. Beside these constants it may overload `mul_add`,
/// `sqrt`, `load_first`, `store_first`, `stream`, `join`, `split`, `any`, `keep` and `accumulate`
/// for its raw vectors; Pack has a portable form wherever it does not.
template <class I>
concept InstructionSet = requires {
  { I::name } -> std::convertible_to<std::string_view>;
  { I::vector_bytes } -> std::convertible_to<int>;
  { I::registers } -> std::convertible_to<int>;
  { I::fused } -> std::convertible_to<bool>;             // a multiply-add rounds once
  { I::folds_broadcasts } -> std::convertible_to<bool>;  // a multiply-add takes a scalar operand
};

/// The compiler's own vectors, on any CPU.
template <int Bytes = 16, bool Fused = false>
struct Portable {
  static constexpr std::string_view name = "portable";
  static constexpr int vector_bytes = Bytes;
  static constexpr int registers = 16;
  static constexpr bool fused = Fused;
  static constexpr bool folds_broadcasts = false;
};

}  // namespace heddle::simd
