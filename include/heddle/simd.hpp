// The CPU vocabulary: instruction-set tags, Pack and Mask. It does not need Kokkos.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/simd/lanes.hpp>
#include <heddle/simd/pack.hpp>
HEDDLE_END_PRECISE
