// For headers that only pass a gather-scatter on, and so need not compile its set-up.
#pragma once

#include <heddle/comm/communicator.hpp>
#include <heddle/core/kokkos.hpp>
#include <heddle/simd/target.hpp>

namespace heddle::comm {

template <ExecutionSpace Space, Communicator Comm = SingleProcess,
          simd::InstructionSet Isa = simd::Native>
class GatherScatter;  // include <heddle/comm.hpp> to use it

}  // namespace heddle::comm
