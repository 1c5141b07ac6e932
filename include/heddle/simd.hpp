// The CPU vocabulary: instruction-set tags, Pack and Mask. It does not need Kokkos.
#pragma once

#include <heddle/simd/lanes.hpp>
#include <heddle/simd/pack.hpp>
