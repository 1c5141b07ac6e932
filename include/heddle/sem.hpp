// Spectral elements: bases, geometry, operators, function spaces and their solvers.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/sem/basis.hpp>
#include <heddle/sem/calls.hpp>
#include <heddle/sem/cfl.hpp>
#include <heddle/sem/conjugate_gradient.hpp>
#include <heddle/sem/convection.hpp>
#include <heddle/sem/filter.hpp>
#include <heddle/sem/function_space.hpp>
#include <heddle/sem/geometry.hpp>
#include <heddle/sem/helmholtz.hpp>
#include <heddle/sem/instances.hpp>
#include <heddle/sem/interpolation.hpp>
#include <heddle/sem/jacobi.hpp>
#include <heddle/sem/mask.hpp>
#include <heddle/sem/multigrid.hpp>
#include <heddle/sem/operators.hpp>
#include <heddle/sem/probes.hpp>
#include <heddle/sem/projection.hpp>
#include <heddle/sem/serial.hpp>
#include <heddle/sem/surface.hpp>
HEDDLE_END_PRECISE
