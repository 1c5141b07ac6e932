// The tags that every family's plans understand.
#pragma once

#include <concepts>
#include <type_traits>

#include <heddle/core/setting.hpp>
#include <heddle/simd/target.hpp>

namespace heddle {

/// A policy is an empty tag that names the kernels which a plan may use.
template <class P>
concept Policy = std::is_empty_v<P>;

/// The fastest kernel among those of several policies.
template <Policy... Policies>
struct OneOf {};

// The instruction set is part of these tags, and so of every plan's mangled name: translation
// units that are built for different CPUs do not share kernels.

template <simd::InstructionSet Isa>
struct AutoFor {};

template <simd::InstructionSet Isa>
struct ReferenceFor {};

/// The fastest of the family's own kernels.
using Auto = AutoFor<simd::Native>;

/// The plain kernel that all others are checked against. It runs on any space, at any size.
using Reference = ReferenceFor<simd::Native>;

struct PlanOptions {
  bool search = true;  ///< false: take the kernel that usually wins, and time nothing
  Settings settings = {};
};

/// The sizes that get specialised kernels: one (`8`) or a range (`Sizes{4, 10}`).
/// With a range, any other size runs a generic kernel; `any_size` compiles that one alone.
struct Sizes {
  int first;
  int last;
  bool exclusive = false;  ///< other sizes are an error

  constexpr Sizes(int only) : first(only), last(only), exclusive(true) {}
  constexpr Sizes(int from, int to) : first(from), last(to) {}
  /// nvcc spells a template argument out in this form for the host's compiler.
  constexpr Sizes(int from, int to, bool only) : first(from), last(to), exclusive(only) {}

  constexpr int count() const { return last < first ? 0 : last - first + 1; }
};

inline constexpr Sizes any_size{1, 0};

}  // namespace heddle
