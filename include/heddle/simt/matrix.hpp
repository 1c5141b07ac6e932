#pragma once

#include <concepts>

#include <heddle/simt/block.hpp>

namespace heddle::experimental::simt {

/// A position in one of an instruction's matrices.
struct Entry {
  int row;
  int column;
  int product = 0;  ///< of several independent ones
};

/// A tag for C += A B, where A is m x k and B is k x n, with its lane layout. Each lane gives one
/// entry of A and one of B, and holds `results` entries of C.
template <class I>
concept MatrixInstruction = std::floating_point<typename I::Scalar> && requires(int lane, int n) {
  requires I::products* I::m* I::k == I::lanes&& I::products* I::k* I::n == I::lanes;
  requires I::products* I::m* I::n == I::lanes* I::results;
  { I::features } -> std::convertible_to<Features>;
  { I::a(lane) } -> std::same_as<Entry>;
  { I::b(lane) } -> std::same_as<Entry>;
  { I::c(lane, n) } -> std::same_as<Entry>;
};

}  // namespace heddle::experimental::simt
