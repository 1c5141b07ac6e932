// The policies of the solvers' plans. Each names a route, and a plan compiles only the routes of
// its policy. Auto has all of them, and OneOf joins some of the first four.
#pragma once

namespace heddle::batched {

/// Jacobi's method, for square matrices of order up to 4: in a SIMD lane, or in a GPU's thread.
struct Jacobi {};

/// Reflectors and implicit QR: in a SIMD lane, or in a GPU's shared memory.
struct QrIteration {};

/// A blocked reduction, and divide and conquer. It takes any size.
struct DivideAndConquer {};

/// The same through a band matrix, for eigenproblems.
struct TwoStage {};

/// For the linear solvers: a matrix in each SIMD lane, or in part of a warp.
struct Unblocked {};

/// For the linear solvers: recursive or by panels, on gemm. It takes any size.
struct Blocked {};

}  // namespace heddle::batched
