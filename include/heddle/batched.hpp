// Linear systems, least squares, symmetric eigenproblems and singular values, of one matrix or a
// batch.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/batched/calls.hpp>
#include <heddle/batched/in_kernel.hpp>
#include <heddle/batched/instances.hpp>
#include <heddle/batched/linear_calls.hpp>
#include <heddle/batched/linear_in_kernel.hpp>
#include <heddle/batched/linear_plans.hpp>
#include <heddle/batched/packs.hpp>
#include <heddle/batched/plans.hpp>
#include <heddle/batched/stages.hpp>
HEDDLE_END_PRECISE
