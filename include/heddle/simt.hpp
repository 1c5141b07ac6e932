// The vocabulary that GPU kernels are written in. It is experimental: names may change.
#pragma once

#include <heddle/core/annotations.hpp>
#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/simt/launcher.hpp>
#include <heddle/simt/line_product.hpp>
#include <heddle/simt/target.hpp>
HEDDLE_END_PRECISE
