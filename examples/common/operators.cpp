#include "common/operators.hpp"

HEDDLE_SEM_INSTANTIATE(examples::Common<heddle::sem::Helmholtz, float>);
HEDDLE_COMMON_OPERATORS(HEDDLE_SEM_INSTANTIATE, float);
HEDDLE_COMMON_OPERATORS(HEDDLE_SEM_INSTANTIATE, double);
