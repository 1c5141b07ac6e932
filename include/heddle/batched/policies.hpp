// The policies of the solvers' plans. Each names a route, and a plan compiles only the routes of
// its policy. Auto has all four, and OneOf joins some.
#pragma once

namespace heddle::batched {

/// Jacobi's method, for square matrices of order up to 4: in a SIMD lane, or in a GPU's thread.
struct Jacobi {};

/// Reflectors and implicit QR: in a SIMD lane, or in part of a warp.
struct QrIteration {};

/// A blocked reduction, and divide and conquer. It takes any size.
struct DivideAndConquer {};

/// The same through a band matrix, for eigenproblems.
struct TwoStage {};

}  // namespace heddle::batched
