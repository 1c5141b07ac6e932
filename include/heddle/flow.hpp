// A high-order solver for compressible flow on blocks of cells, and its kernels.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/flow/ghosts.hpp>
#include <heddle/flow/immersed.hpp>
#include <heddle/flow/reductions.hpp>
#include <heddle/flow/reflux.hpp>
#include <heddle/flow/regrid.hpp>
#include <heddle/flow/residual.hpp>
#include <heddle/flow/runge_kutta.hpp>
#include <heddle/flow/sample.hpp>
#include <heddle/flow/simulation.hpp>
#include <heddle/flow/surface.hpp>
#include <heddle/flow/variables.hpp>
HEDDLE_END_PRECISE
