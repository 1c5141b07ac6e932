// Every operator at one order and in both types, compiled once for heddle-tune and the tests.
#pragma once

#include <heddle/sem/helmholtz.hpp>
#include <heddle/sem/instances.hpp>
#include <heddle/sem/operators.hpp>

namespace examples {

inline constexpr int common_lx = HEDDLE_TUNER_LX;

template <template <class, class, heddle::Sizes, class> class Operator, heddle::Real T>
using Common = Operator<Kokkos::DefaultExecutionSpace, T, common_lx, heddle::Auto>;

}  // namespace examples

#define HEDDLE_COMMON_OPERATORS(each, T)                   \
  each(examples::Common<heddle::sem::VectorHelmholtz, T>); \
  each(examples::Common<heddle::sem::StressHelmholtz, T>); \
  each(examples::Common<heddle::sem::Opgrad, T>);          \
  each(examples::Common<heddle::sem::Dudxyz, T>);          \
  each(examples::Common<heddle::sem::Cdtp, T>);            \
  each(examples::Common<heddle::sem::Conv1, T>);           \
  each(examples::Common<heddle::sem::Lambda2, T>)

// helmholtz.hpp has it in double.
HEDDLE_SEM_EXTERN(examples::Common<heddle::sem::Helmholtz, float>);
HEDDLE_COMMON_OPERATORS(HEDDLE_SEM_EXTERN, float);
HEDDLE_COMMON_OPERATORS(HEDDLE_SEM_EXTERN, double);
