// heddle.f90's routines for spectral elements, which check the sizes that C cannot.
#include <algorithm>
#include <utility>

#include <heddle/backends/c/sem.hpp>
#include <heddle/backends/fortran/descriptors.hpp>

using namespace heddle::fortran;

// A field's name in Fortran is its name here.
#define FIELD(x) (static_cast<double*>(contiguous(#x, x, points)))

namespace {

using Geometry = heddle_geometry* const*;

std::int64_t points_of(const char* name, const heddle::c::Handle* handle) {
  if (!handle) fail(name, " must have been made by heddle_create");
  return handle->points;
}

/// A scalar or a field.
heddle_coefficient coefficient(const char* name, Given given, double absent, std::int64_t points) {
  if (!given) return {absent, nullptr};
  if (given->rank == 0) return {*static_cast<const double*>(given->base_addr), nullptr};
  return {0, static_cast<const double*>(contiguous(name, given, points))};
}

int axis_of(int given) {
  if (given < 1 || given > 3) fail("axis must be 1, 2 or 3, but is ", given);
  return given - 1;
}

/// Calls work(the geometry's points).
template <std::invocable<std::int64_t> Work>
void run_on(const char* routine, Geometry geometry, int* stat, const Work& work) {
  run(routine, nullptr, stat, [&] { return work(points_of("geometry", *geometry)); });
}

}  // namespace

HEDDLE_FORTRAN heddle_fortran_gll(Given nodes, Given weights, int* stat) {
  run("heddle_gll", nullptr, stat, [&] {
    const std::int64_t points = size_of(nodes);
    return heddle_gll(static_cast<int>(points), FIELD(nodes), weights ? FIELD(weights) : nullptr);
  });
}

HEDDLE_FORTRAN heddle_fortran_geometry_create(heddle_geometry** geometry, Given x, Given y, Given z,
                                              int* stat) {
  run("heddle_create", nullptr, stat, [&] {
    const std::int64_t points = size_of(x), lx = x->dim[0].extent;
    if (x->dim[1].extent != lx || x->dim[2].extent != lx)
      fail("x must have the same extent along its first three axes");
    return heddle_geometry_create(geometry, static_cast<int>(lx), x->dim[3].extent, FIELD(x),
                                  FIELD(y), FIELD(z));
  });
}

HEDDLE_FORTRAN heddle_fortran_geometry_destroy(heddle_geometry** geometry) {
  heddle_geometry_destroy(std::exchange(*geometry, nullptr));
}

HEDDLE_FORTRAN heddle_fortran_refresh(Geometry geometry, int* stat) {
  finish("heddle_refresh", heddle_geometry_refresh(*geometry), nullptr, stat);
}

HEDDLE_FORTRAN heddle_fortran_helmholtz(Geometry geometry, Given u, Given out, Given h1, Given h2,
                                        int* stat) {
  run_on("heddle_helmholtz", geometry, stat, [&](std::int64_t points) {
    return heddle_helmholtz(*geometry, FIELD(u), FIELD(out), coefficient("h1", h1, 1, points),
                            coefficient("h2", h2, 0, points));
  });
}

HEDDLE_FORTRAN heddle_fortran_helmholtz_diagonal(Geometry geometry, Given out, Given h1, Given h2,
                                                 int* stat) {
  run_on("heddle_helmholtz_diagonal", geometry, stat, [&](std::int64_t points) {
    return heddle_helmholtz_diagonal(*geometry, FIELD(out), coefficient("h1", h1, 1, points),
                                     coefficient("h2", h2, 0, points));
  });
}

HEDDLE_FORTRAN heddle_fortran_mass(Geometry geometry, Given u, Given out, int* stat) {
  run_on("heddle_mass", geometry, stat,
         [&](std::int64_t points) { return heddle_mass(*geometry, FIELD(u), FIELD(out)); });
}

HEDDLE_FORTRAN heddle_fortran_opgrad(Geometry geometry, Given u, Given ux, Given uy, Given uz,
                                     int* stat) {
  run_on("heddle_opgrad", geometry, stat, [&](std::int64_t points) {
    return heddle_opgrad(*geometry, FIELD(u), FIELD(ux), FIELD(uy), FIELD(uz));
  });
}

HEDDLE_FORTRAN heddle_fortran_dudxyz(Geometry geometry, Given u, Given out, int axis, int* stat) {
  run_on("heddle_dudxyz", geometry, stat, [&](std::int64_t points) {
    return heddle_dudxyz(*geometry, FIELD(u), FIELD(out), axis_of(axis));
  });
}

HEDDLE_FORTRAN heddle_fortran_cdtp(Geometry geometry, Given u, Given out, int axis, int* stat) {
  run_on("heddle_cdtp", geometry, stat, [&](std::int64_t points) {
    return heddle_cdtp(*geometry, FIELD(u), FIELD(out), axis_of(axis));
  });
}

HEDDLE_FORTRAN heddle_fortran_conv1(Geometry geometry, Given vx, Given vy, Given vz, Given u,
                                    Given out, int* stat) {
  run_on("heddle_conv1", geometry, stat, [&](std::int64_t points) {
    return heddle_conv1(*geometry, FIELD(vx), FIELD(vy), FIELD(vz), FIELD(u), FIELD(out));
  });
}

HEDDLE_FORTRAN heddle_fortran_curl(Geometry geometry, Given vx, Given vy, Given vz, Given wx,
                                   Given wy, Given wz, int* stat) {
  run_on("heddle_curl", geometry, stat, [&](std::int64_t points) {
    return heddle_curl(*geometry, FIELD(vx), FIELD(vy), FIELD(vz), FIELD(wx), FIELD(wy), FIELD(wz));
  });
}

HEDDLE_FORTRAN heddle_fortran_gs_create(heddle_gs** gs, Given ids, const int* comm, int* stat) {
  run("heddle_create", nullptr, stat, [&] {
    const std::int64_t points = size_of(ids);
    return heddle_gs_create(gs, points,
                            static_cast<const std::int64_t*>(contiguous("ids", ids, points)), comm);
  });
}

HEDDLE_FORTRAN heddle_fortran_gs_destroy(heddle_gs** gs) {
  heddle_gs_destroy(std::exchange(*gs, nullptr));
}

HEDDLE_FORTRAN heddle_fortran_gather_scatter(heddle_gs* const* gs, Given u, const int* op,
                                             const int* fields, int* stat) {
  run("heddle_gather_scatter", nullptr, stat, [&] {
    const int count = value_or(fields, 1);
    const std::int64_t points = points_of("gs", *gs) * std::max(count, 1);
    if (op && (*op < HEDDLE_ADD || *op > HEDDLE_MAX))
      fail("op must be heddle_add, heddle_mul, heddle_min or heddle_max, but is ", *op);
    return heddle_gather_scatter(*gs, FIELD(u), count, static_cast<heddle_op>(value_or(op, 0)));
  });
}

HEDDLE_FORTRAN heddle_fortran_multigrid_create(heddle_multigrid** multigrid, Geometry geometry,
                                               heddle_gs* const* gs, Given mask, Given h1, Given h2,
                                               int* stat) {
  run("heddle_create", nullptr, stat, [&] {
    const double* zeros = nullptr;
    std::array<heddle_coefficient, 2> h{};
    points_of("gs", *gs);
    (*gs)->together([&] {
      const std::int64_t points = points_of("geometry", *geometry);
      if (mask) zeros = FIELD(mask);
      h = {coefficient("h1", h1, 1, points), coefficient("h2", h2, 0, points)};
    });
    return heddle_multigrid_create(multigrid, *geometry, *gs, zeros, h[0], h[1]);
  });
}

HEDDLE_FORTRAN heddle_fortran_multigrid_destroy(heddle_multigrid** multigrid) {
  heddle_multigrid_destroy(std::exchange(*multigrid, nullptr));
}

HEDDLE_FORTRAN heddle_fortran_multigrid_solve(heddle_multigrid* const* multigrid, Given b, Given x,
                                              const double* tolerance, const int* max_iterations,
                                              int* iterations, double* residual, int* stat) {
  run("heddle_multigrid_solve", nullptr, stat, [&] {
    const std::int64_t points = points_of("multigrid", *multigrid);
    std::array<double*, 2> fields{};
    (*multigrid)->together([&] { fields = {FIELD(b), FIELD(x)}; });
    heddle_solve_result result{};
    const heddle_error error =
        heddle_multigrid_solve(*multigrid, fields[0], fields[1], value_or(tolerance, 0.0),
                               value_or(max_iterations, 0), &result);
    if (iterations) *iterations = result.iterations;
    if (residual) *residual = result.residual;
    return error;
  });
}
