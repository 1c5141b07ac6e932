// Compiled for a GPU, and never run.
#include "machine_code/catalogue.hpp"

void instantiate_kernels() { catalogue::launch_all(Kokkos::DefaultExecutionSpace{}); }
