// Each C++ block of the manual, with the names that it takes from the text around it.
// CMakeLists.txt cuts the blocks out, and fails if one is missing here. The functions are inline
// and unused, so the compiler checks them in full and generates no code.
#include <heddle/backends/assimp/surface.hpp>
#include <heddle/backends/emulated/space.hpp>
#include <heddle/backends/files.hpp>
#include <heddle/backends/hdf5/restart.hpp>
#include <heddle/backends/hypre/boomer_amg.hpp>
#include <heddle/backends/json/profile.hpp>
#include <heddle/backends/metis/partition.hpp>
#include <heddle/backends/mpi.hpp>
#include <heddle/backends/mpi/runtime.hpp>
#include <heddle/backends/p4est/forest.hpp>
#include <heddle/batched.hpp>
#include <heddle/blas.hpp>
#include <heddle/comm.hpp>
#include <heddle/flow.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>
#include <iostream>

namespace batched = heddle::batched;
namespace flow = heddle::flow;
namespace sem = heddle::sem;
namespace simt = heddle::experimental::simt;

using Space = Kokkos::DefaultExecutionSpace;
using Field = sem::Field<Space, double>;
using Geometry = sem::Geometry<Space, double>;
using Matrix = Kokkos::View<double**>;
using Vector = Kokkos::View<double*>;
using Mesh = heddle::mesh::Mesh;
using Ranks = heddle::mpi::Communicator;

extern Space space;
extern int batch, m, n, k, lx;
extern Matrix a_i, b_i, c_i;
extern Vector w_i;
extern Field u, v, w, x, y, z, viscosity;
extern Mesh mesh;
extern Geometry geometry;
extern heddle::comm::GatherScatter<Space> gs;

#include "building-1.inc"

inline void eigen_1(const Vector& work) {
#include "eigen-1.inc"
}

inline void eigen_2() {
#include "eigen-2.inc"
}

inline void eigen_3(const Kokkos::TeamPolicy<>::member_type& member, const Matrix& a,
                    const Vector& w, const Vector& work) {
#include "eigen-3.inc"
}

inline void files_1() {
#include "files-1.inc"
}

inline void files_2() {
#include "files-2.inc"
}

inline void files_3(const Ranks& comm, std::span<const double> x, std::span<const double> y,
                    std::span<const double> z, std::span<const double> temperature) {
#include "files-3.inc"
}

inline void simulation_1() {
#include "simulation-1.inc"
}

inline void simulation_2(flow::Setup<Space, double>& setup, const Ranks& comm) {
#include "simulation-2.inc"
}

inline void flow_walls_1(flow::Setup<Space, double>& setup) {
#include "flow-walls-1.inc"
}

inline void flow_1(const Kokkos::View<double*****>& q) {
#include "flow-1.inc"
}

inline void flow_2(const flow::Domain& domain, const std::vector<heddle::p4est::Wish>& wishes) {
#include "flow-2.inc"
}

inline void gemm_1() {
#include "gemm-1.inc"
}

inline void gpu_1() {
#include "gpu-1.inc"
}

#include "back-ends-1.inc"

inline void back_ends_2(const simt::Emulated& space, int blocks, double* data) {
  using Space = simt::Emulated;
#include "back-ends-2.inc"
}

inline void linear_systems_1() {
#include "linear-systems-1.inc"
}

inline void meshes_1(int element, std::span<const double> nodes) {
#include "meshes-1.inc"
}

inline void microkernels_1(double alpha, double beta, const double* a, const double* b, double* c,
                           int lda, int ldb, int ldc, double* panel_a, double* panel_b) {
#include "microkernels-1.inc"
}

inline void operators_1(const Vector& d, const Vector& u_e, const Vector& w_e,
                        const Vector (&g_e)[6], const Vector& ur, const Vector& us,
                        const Vector& ut) {
#include "operators-1.inc"
}

inline void operators_2() {
#include "operators-2.inc"
}

extern Vector B, G11, G22, G33, G12, G13, G23, drdx, drdy, drdz, dsdx, dsdy, dsdz, dtdx, dtdy, dtdz;

inline void operators_3(const Kokkos::View<double***>& ggeo) {
#include "operators-3.inc"
}

inline void profiles_1(const sem::Helmholtz<Space, double, 8>& plan) {
#include "profiles-1.inc"
}

inline void running_1(const Ranks& comm, const std::string& file, Mesh (&make_mesh)()) {
#include "running-1.inc"
}

#include "running-2.inc"

inline void solver_1(const Kokkos::View<int*>& owner) {
#include "solver-1.inc"
}

using Faces = std::span<const heddle::mesh::BoundaryFace>;
extern sem::FunctionSpace<Space, double> functions;

inline void solver_2(Faces outlet, Faces walls, Faces plane) {
#include "solver-2.inc"
}

inline void solver_3(const Field& diagonal, const Field& b) {
#include "solver-3.inc"
}

inline void solver_4(const sem::ConjugateGradient<Space, double>& cg,
                     const sem::Helmholtz<Space, double, 8>& a,
                     const sem::Multigrid<Space, double, 8>& multigrid, const Field& b) {
#include "solver-4.inc"
}

inline void multigrid_1(const Field& b) {
#include "multigrid-1.inc"
}

inline void multigrid_2(const Ranks& comm) {
#include "multigrid-2.inc"
}

inline void time_stepping_1(Faces faces, const Field& g, const Field& b, const Field& h2,
                            const Field& p) {
#include "time-stepping-1.inc"
}

inline void time_stepping_2(double dt, const std::vector<heddle::mesh::Point>& points) {
#include "time-stepping-2.inc"
}

inline void transports_1(std::span<const std::int64_t> ids) {
#include "transports-1.inc"
}

inline void transports_2() {
#include "transports-2.inc"
}

inline void transports_3(double sum, const Matrix& mine) {
#include "transports-3.inc"
}

inline void tuning_1() {
#include "tuning-1.inc"
}

inline void tuning_2() {
#include "tuning-2.inc"
}
