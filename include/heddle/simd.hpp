// The CPU vocabulary: instruction-set tags, Pack and Mask. It does not need Kokkos.
#pragma once

#include <heddle/simd/lanes.hpp>
#include <heddle/simd/pack.hpp>
#include <heddle/simd/root.hpp>
#include <heddle/simd/transpose.hpp>
