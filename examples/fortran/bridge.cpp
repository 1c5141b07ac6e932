// What heddle.f90 calls. The arrays stay Fortran's, so the work runs on the host. No exception may
// cross into Fortran: each function reports its own, and returns 1.
#include <cstdint>
#include <iostream>
#include <span>

#include <heddle/backends/mpi.hpp>
#include <heddle/sem/helmholtz.hpp>

namespace {

namespace sem = heddle::sem;
using Space = Kokkos::DefaultHostExecutionSpace;
using In = Kokkos::View<const double*, Kokkos::HostSpace>;
using Out = Kokkos::View<double*, Kokkos::HostSpace>;

struct Operator {
  sem::Geometry<Space, double> geometry;
  // These orders get kernels of their own, and any other runs the generic one.
  sem::Helmholtz<Space, double, heddle::Sizes{4, 10}> helmholtz;
  heddle::comm::GatherScatter<Space, heddle::mpi::Communicator> gather_scatter;
};

template <std::invocable Work>
int guarded(const Work& work) {
  try {
    work();
    Kokkos::fence();
    return 0;
  } catch (const std::exception& error) {
    std::cerr << "heddle: " << error.what() << '\n';
    return 1;
  }
}

}  // namespace

extern "C" {

int heddle_start() {
  return guarded([] { Kokkos::initialize(); });
}

void heddle_stop() { Kokkos::finalize(); }

int heddle_create(Operator** made, int lx, int elements, const double* x, const double* y,
                  const double* z, const std::int64_t* ids, MPI_Fint ranks) {
  return guarded([&] {
    const std::size_t n = std::size_t(elements) * lx * lx * lx;
    const heddle::mpi::Communicator comm(MPI_Comm_f2c(ranks));
    const auto geometry = heddle::comm::together(comm, [&] {
      return sem::Geometry<Space, double>(Space(), lx, In(x, n), In(y, n), In(z, n));
    });
    *made = new Operator{geometry, {Space(), geometry}, {Space(), std::span(ids, n), comm}};
  });
}

void heddle_destroy(Operator* op) { delete op; }

int heddle_helmholtz(const Operator* op, const double* u, double* out, double h1, double h2) {
  const std::size_t n = op->geometry.points();
  return guarded([&] { op->helmholtz(In(u, n), Out(out, n), {.h1 = h1, .h2 = h2}); });
}

int heddle_gather_scatter(const Operator* op, double* u) {
  return guarded([&] { op->gather_scatter(Out(u, op->geometry.points())); });
}

int heddle_nodes(int lx, double* nodes) {
  return guarded([&] { std::ranges::copy(sem::Basis(lx).nodes(), nodes); });
}
}
