// The simulation and its kernels, compiled once.
#include "common/residual.hpp"
#include "flow/solver.hpp"

template class heddle::flow::Simulation<solver::Space, double, heddle::p4est::Forest>;
template heddle::flow::Setup<solver::Space, double> solver::setup_of<solver::Space>(const Case&,
                                                                                    const Machine&);
