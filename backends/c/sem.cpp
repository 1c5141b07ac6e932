// heddle.h's routines for spectral elements.
#include <heddle.h>

#include <span>
#include <thread>

#include <heddle/backends/c/errors.hpp>
#include <heddle/backends/c/sem.hpp>
#include <heddle/tune/profile_scope.hpp>

namespace heddle::c {

/// One for each instruction set, or none in a library without Kokkos.
std::span<Start* const> spectral_element_parts();

namespace {

using heddle::detail::fail;

const SpectralElements& table() {
  if (spectral_element_parts().empty())
    fail("spectral elements need a library that was built with Kokkos");
  static const void* const chosen =
      spectral_element_parts()[chosen_set()](tune::detail::profile_reader);
  return *static_cast<const SpectralElements*>(chosen);
}

/// Kokkos keeps its pool with the thread that started it.
void check_thread() {
  static const std::thread::id first = std::this_thread::get_id();
  if (std::this_thread::get_id() != first)
    fail("all calls on spectral elements must come from one thread");
}

template <std::destructible T>
T& use(const char* name, T* handle) {
  if (!handle) fail(name, " must have been created, but is null");
  check_thread();
  return *handle;
}

template <std::destructible T, std::invocable Make>
heddle_error create(T** handle, const Make& make) {
  return guarded([&] {
    if (!handle) fail("the place for the new handle must not be null");
    *handle = nullptr;
    check_thread();
    *handle = make().release();
  });
}

heddle_error apply(heddle_geometry* geometry, Operator which, const Fields& fields) {
  return guarded([&] { use("geometry", geometry).apply(which, fields); });
}

}  // namespace
}  // namespace heddle::c

using namespace heddle::c;

heddle_error heddle_gll(int lx, double* nodes, double* weights) {
  return guarded([&] { table().gll(lx, nodes, weights); });
}

heddle_error heddle_geometry_create(heddle_geometry** geometry, int lx, int64_t elements,
                                    const double* x, const double* y, const double* z) {
  return create(geometry, [&] { return table().geometry(lx, elements, x, y, z); });
}

heddle_error heddle_geometry_refresh(heddle_geometry* geometry) {
  return guarded([&] { use("geometry", geometry).refresh(); });
}

void heddle_geometry_destroy(heddle_geometry* geometry) { delete geometry; }

heddle_error heddle_helmholtz(heddle_geometry* geometry, const double* u, double* out,
                              heddle_coefficient h1, heddle_coefficient h2) {
  return apply(geometry, Operator::helmholtz, {.u = u, .out = {out}, .h1 = h1, .h2 = h2});
}

heddle_error heddle_helmholtz_diagonal(heddle_geometry* geometry, double* out,
                                       heddle_coefficient h1, heddle_coefficient h2) {
  return apply(geometry, Operator::diagonal, {.out = {out}, .h1 = h1, .h2 = h2});
}

heddle_error heddle_mass(heddle_geometry* geometry, const double* u, double* out) {
  return apply(geometry, Operator::mass, {.u = u, .out = {out}});
}

heddle_error heddle_opgrad(heddle_geometry* geometry, const double* u, double* ux, double* uy,
                           double* uz) {
  return apply(geometry, Operator::opgrad, {.u = u, .out = {ux, uy, uz}});
}

heddle_error heddle_dudxyz(heddle_geometry* geometry, const double* u, double* out, int axis) {
  return apply(geometry, Operator::dudxyz, {.u = u, .out = {out}, .axis = axis});
}

heddle_error heddle_cdtp(heddle_geometry* geometry, const double* u, double* out, int axis) {
  return apply(geometry, Operator::cdtp, {.u = u, .out = {out}, .axis = axis});
}

heddle_error heddle_conv1(heddle_geometry* geometry, const double* vx, const double* vy,
                          const double* vz, const double* u, double* out) {
  return apply(geometry, Operator::conv1, {.u = u, .v = {vx, vy, vz}, .out = {out}});
}

heddle_error heddle_curl(heddle_geometry* geometry, const double* vx, const double* vy,
                         const double* vz, double* wx, double* wy, double* wz) {
  return apply(geometry, Operator::curl, {.v = {vx, vy, vz}, .out = {wx, wy, wz}});
}

heddle_error heddle_gs_create(heddle_gs** gs, int64_t points, const int64_t* ids, const int* comm) {
  return create(gs, [&] { return table().gs(points, ids, comm); });
}

void heddle_gs_destroy(heddle_gs* gs) { delete gs; }

heddle_error heddle_gather_scatter(heddle_gs* gs, double* u, int fields, heddle_op op) {
  return guarded([&] { use("gs", gs).combine(u, fields, op); });
}

heddle_error heddle_multigrid_create(heddle_multigrid** multigrid, heddle_geometry* geometry,
                                     heddle_gs* gs, const double* mask, heddle_coefficient h1,
                                     heddle_coefficient h2) {
  return create(multigrid, [&] {
    use("gs", gs).together([&] { use("geometry", geometry); });
    return gs->multigrid(*geometry, mask, h1, h2);
  });
}

void heddle_multigrid_destroy(heddle_multigrid* multigrid) { delete multigrid; }

heddle_error heddle_multigrid_solve(heddle_multigrid* multigrid, const double* b, double* x,
                                    double tolerance, int max_iterations,
                                    heddle_solve_result* result) {
  return guarded([&] {
    heddle_solve_result found{};
    const char* const why =
        use("multigrid", multigrid).solve(b, x, tolerance, max_iterations, found);
    if (result) *result = found;
    if (!why) return HEDDLE_OK;
    return report(HEDDLE_NOT_CONVERGED,
                  heddle::detail::concat("conjugate gradients stopped after ", found.iterations,
                                         " iterations at a relative residual of ", found.residual,
                                         ": ", why));
  });
}
