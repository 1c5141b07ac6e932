// The objects behind heddle.h's handles for spectral elements. Each instruction set derives its
// own.
#pragma once

#include <heddle.h>

#include <array>
#include <cstdint>
#include <functional>
#include <memory>

#include <heddle/backends/c/kernels.hpp>

namespace heddle::c {

enum class Operator { helmholtz, diagonal, mass, opgrad, dudxyz, cdtp, conv1, curl };

/// What an operator does not take is left out.
struct Fields {
  const double* u = nullptr;
  std::array<const double*, 3> v = {};
  std::array<double*, 3> out = {};
  heddle_coefficient h1 = {}, h2 = {};
  int axis = 0;
};

struct Handle {
  explicit Handle(std::int64_t local_points) : points(local_points) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  virtual ~Handle() = default;

  const std::int64_t points;
};

struct Collective : Handle {
  using Handle::Handle;

  /// Collective. If `check` throws on any rank, this throws on all.
  virtual void together(const std::function<void()>& check) const = 0;
};

}  // namespace heddle::c

struct heddle_geometry : heddle::c::Handle {
  using Handle::Handle;
  virtual void refresh() = 0;
  virtual void apply(heddle::c::Operator which, const heddle::c::Fields& fields) = 0;
};

struct heddle_multigrid : heddle::c::Collective {
  using Collective::Collective;
  /// Returns null, or why it has not converged.
  virtual const char* solve(const double* b, double* x, double tolerance, int max_iterations,
                            heddle_solve_result& result) = 0;
};

struct heddle_gs : heddle::c::Collective {
  using Collective::Collective;
  virtual void combine(double* u, int fields, heddle_op op) = 0;
  virtual std::unique_ptr<heddle_multigrid> multigrid(const heddle_geometry& geometry,
                                                      const double* mask, heddle_coefficient h1,
                                                      heddle_coefficient h2) = 0;
};

namespace heddle::c {

/// The table of an instruction set's part for spectral elements.
struct SpectralElements {
  void (*gll)(int lx, double* nodes, double* weights);
  std::unique_ptr<heddle_geometry> (*geometry)(int lx, std::int64_t elements, const double* x,
                                               const double* y, const double* z);
  std::unique_ptr<heddle_gs> (*gs)(std::int64_t points, const std::int64_t* ids, const int* comm);
};

}  // namespace heddle::c
