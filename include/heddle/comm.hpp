// Communicators, transports, exchanges and gather-scatter. <heddle/backends/mpi.hpp> adds MPI.
#pragma once

#include <heddle/simd/precise.hpp>

HEDDLE_BEGIN_PRECISE
#include <heddle/comm/collectives.hpp>
#include <heddle/comm/exchange.hpp>
#include <heddle/comm/gather_scatter.hpp>
HEDDLE_END_PRECISE
