// Matrix products: in one line, as a plan, inside your own kernel, or as microkernels.
#pragma once

#include <heddle/blas/family.hpp>
#include <heddle/blas/gemm.hpp>
#include <heddle/blas/in_kernel.hpp>
#include <heddle/blas/plan.hpp>
