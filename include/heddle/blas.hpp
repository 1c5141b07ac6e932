// Matrix products: in one line, as a plan, inside your own kernel, or as microkernels.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/blas/family.hpp>
#include <heddle/blas/gemm.hpp>
#include <heddle/blas/in_kernel.hpp>
#include <heddle/blas/plan.hpp>
#include <heddle/blas/syrk.hpp>
HEDDLE_END_PRECISE
