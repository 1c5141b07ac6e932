// MPI as Heddle's communicator, its transports, and a symmetric heap. Link heddle::mpi.
#pragma once

#include <heddle/backends/mpi/heap.hpp>
#include <heddle/backends/mpi/transports.hpp>
#include <heddle/comm.hpp>
