// The programs' partitioner: METIS, if it was found.
#pragma once

#include <heddle/mesh/partition.hpp>

#ifdef HEDDLE_WITH_METIS
#include <heddle/backends/metis/partition.hpp>
#endif

namespace examples {

#ifdef HEDDLE_WITH_METIS
inline constexpr auto partitioner = &heddle::metis::partition;
#else
inline constexpr auto partitioner = &heddle::mesh::bisect;
#endif

}  // namespace examples
