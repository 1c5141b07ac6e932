// Selection header: the instruction sets that have microkernels, one line for each file.
#pragma once

#include <heddle/backends/arm/microkernels/neon.hpp>
#include <heddle/backends/arm/microkernels/sme.hpp>
#include <heddle/backends/arm/microkernels/sve.hpp>
#include <heddle/backends/riscv/microkernels/rvv.hpp>
#include <heddle/backends/x86/microkernels/avx2.hpp>
#include <heddle/backends/x86/microkernels/avx512.hpp>
#include <heddle/blas/portable.hpp>
