// Spectral elements on the host, in double. It is compiled for each instruction set, and then keeps
// no symbol but HEDDLE_START.
#include <array>
#include <cmath>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <heddle/backends/c/sem.hpp>
#include <heddle/comm.hpp>
#include <heddle/sem.hpp>

#ifdef HEDDLE_WITH_MPI
#include <heddle/backends/mpi.hpp>
#endif
#ifdef HEDDLE_WITH_HYPRE
#include <heddle/backends/hypre/boomer_amg.hpp>
#endif

namespace heddle::c {
namespace {

using heddle::detail::fail;
using Space = Kokkos::DefaultHostExecutionSpace;
using Helmholtz = sem::Helmholtz<Space, double, Sizes{HEDDLE_ORDERS}>;

constexpr Sizes orders{HEDDLE_ORDERS};

template <std::destructible T>
using Flat = Kokkos::View<T*, Kokkos::HostSpace>;

template <std::destructible T>
Flat<T> flat(const char* name, T* data, Index size) {
  if (size > 0 && !data) fail(name, " must not be null");
  return Flat<T>(data, static_cast<std::size_t>(size));
}

template <std::destructible T>
std::array<Flat<T>, 3> flat(const char* name, const std::array<T*, 3>& data, Index size) {
  return {flat(name, data[0], size), flat(name, data[1], size), flat(name, data[2], size)};
}

sem::Coefficient<Space, double> coefficient(const heddle_coefficient& given, Index points) {
  if (given.field) return flat("h", given.field, points);
  return given.value;
}

/// It is left running, since a caller's handles may live until the process ends.
void start_kokkos() {
  if (Kokkos::is_initialized()) return;
  std::string name = "heddle", quiet = "--kokkos-disable-warnings";
  std::array<char*, 3> words{name.data(), quiet.data(), nullptr};
  int count = 2;
  Kokkos::initialize(count, words.data());
}

/// An operator's plan is built at its first call.
class Geometry final : public heddle_geometry {
 public:
  Geometry(int lx, Index size, const double* x, const double* y, const double* z)
      : heddle_geometry(size),
        geometry(Space(), lx, flat("x", x, size), flat("y", y, size), flat("z", z, size)) {}

  sem::Geometry<Space, double> geometry;

  void refresh() override { geometry.refresh(); }

  void apply(Operator which, const Fields& f) override {
    if (f.axis < 0 || f.axis > 2) fail("axis must be 0, 1 or 2, but is ", f.axis);
    const auto axis = static_cast<sem::Axis>(f.axis);
    const sem::Coefficients<Space, double> h{coefficient(f.h1, points), coefficient(f.h2, points)};
    const auto out = flat("out", f.out[0], points);
    const auto u = [&] { return flat("u", f.u, points); };
    switch (which) {
      case Operator::helmholtz:
        return plan(helmholtz_)(u(), out, h);
      case Operator::diagonal:
        return plan(helmholtz_).diagonal(out, h);
      case Operator::mass:
        return plan(mass_)(u(), out);
      case Operator::opgrad:
        return plan(opgrad_)(u(), flat("out", f.out, points));
      case Operator::dudxyz:
        return plan(dudxyz_)(u(), out, axis);
      case Operator::cdtp:
        return plan(cdtp_)(u(), out, axis);
      case Operator::conv1:
        return plan(conv1_)(flat("v", f.v, points), u(), out);
      case Operator::curl:
        return plan(curl_)(flat("v", f.v, points), flat("out", f.out, points));
    }
  }

 private:
  template <std::movable Plan>
  const Plan& plan(std::optional<Plan>& kept) const {
    return kept ? *kept : kept.emplace(Space(), geometry);
  }

  std::optional<Helmholtz> helmholtz_;
  std::optional<sem::Mass<Space, double>> mass_;
  std::optional<sem::Opgrad<Space, double, orders>> opgrad_;
  std::optional<sem::Dudxyz<Space, double, orders>> dudxyz_;
  std::optional<sem::Cdtp<Space, double, orders>> cdtp_;
  std::optional<sem::Conv1<Space, double, orders>> conv1_;
  std::optional<sem::Curl<Space, double, orders>> curl_;
};

template <comm::Communicator Comm>
sem::MakeCoarseSolver large_coarse_solver([[maybe_unused]] const Comm& comm) {
#ifdef HEDDLE_WITH_HYPRE
  if constexpr (!std::same_as<Comm, comm::SingleProcess>) return hypre::boomer_amg(comm);
#endif
  return {};
}

template <comm::Communicator Comm>
class Multigrid final : public heddle_multigrid {
  using Functions = sem::FunctionSpace<Space, double, Comm>;

 public:
  Multigrid(const sem::Geometry<Space, double>& geometry, const Functions& functions,
            heddle_coefficient h1, heddle_coefficient h2)
      : heddle_multigrid(functions.points()),
        comm_(functions.communicator()),
        h_{copy(h1, fields_[0]), copy(h2, fields_[1])},
        helmholtz_(comm::together(comm_, [&] { return Helmholtz(Space(), geometry); })),
        multigrid_(functions, h_, {.large_coarse_solver = large_coarse_solver(comm_)}),
        cg_(functions) {}

  void together(const std::function<void()>& check) const override { comm::together(comm_, check); }

  const char* solve(const double* b, double* x, double tolerance, int max_iterations,
                    heddle_solve_result& result) override {
    sem::CgOptions options{.tolerance = tolerance};
    if (max_iterations != 0) options.max_iterations = max_iterations;
    together([&] { cg_.check(flat("b", b, points), flat("x", x, points), options); });
    const auto a = [&](const auto& u, const auto& out) { helmholtz_(u, out, h_); };
    const sem::CgResult found =
        cg_(a, multigrid_, flat("b", b, points), flat("x", x, points), options);
    result = {found.iterations, found.residual == 0 ? 0 : found.residual / found.reference};
    if (found.iterations == 0 && !std::isfinite(found.residual)) return "b or x is not finite";
    return found.converged() ? nullptr : to_string(found.status).data();
  }

 private:
  sem::Coefficient<Space, double> copy(heddle_coefficient given, std::vector<double>& kept) const {
    if (!given.field) return given.value;
    kept.assign(given.field, given.field + points);
    return coefficient({0, kept.data()}, points);
  }

  Comm comm_;
  std::array<std::vector<double>, 2> fields_;
  sem::Coefficients<Space, double> h_;
  Helmholtz helmholtz_;
  sem::Multigrid<Space, double, orders, Comm> multigrid_;
  sem::ConjugateGradient<Space, double, Comm> cg_;
};

template <comm::Communicator Comm>
class GatherScatter final : public heddle_gs {
 public:
  GatherScatter(Index size, const std::int64_t* ids, const Comm& comm)
      : heddle_gs(size),
        gs_(Space(), comm::together(comm, [&] { return ids_of(size, ids); }), comm) {}

  void together(const std::function<void()>& check) const override {
    comm::together(gs_.communicator(), check);
  }

  void combine(double* u, int fields, heddle_op op) override {
    if (fields < 1) fail("fields must be 1 or more, but is ", fields);
    if (op < HEDDLE_ADD || op > HEDDLE_MAX)
      fail("op must be a heddle_op, but is ", static_cast<int>(op));
    const Kokkos::View<double**, Kokkos::LayoutRight, Kokkos::HostSpace> all(
        flat("u", u, points).data(), fields, points);
    gs_(all, {.op = static_cast<comm::Op>(op), .components = fields});
  }

  std::unique_ptr<heddle_multigrid> multigrid(const heddle_geometry& given, const double* mask,
                                              heddle_coefficient h1,
                                              heddle_coefficient h2) override {
    const auto& geometry = static_cast<const Geometry&>(given).geometry;
    const sem::FunctionSpace<Space, double, Comm> free(geometry, gs_);
    std::vector<std::int64_t> prescribed;
    for (Index p = 0; mask && p < points; ++p) {
      if (mask[p] == 0) prescribed.push_back(p);
    }
    const auto functions = free.with(sem::Mask<Space>(Space(), gs_, prescribed));
    return std::make_unique<Multigrid<Comm>>(geometry, functions, h1, h2);
  }

 private:
  static std::span<const std::int64_t> ids_of(Index size, const std::int64_t* ids) {
    if (size < 0) fail("points must not be negative, but is ", size);
    return {flat("ids", ids, size).data(), static_cast<std::size_t>(size)};
  }

  comm::GatherScatter<Space, Comm> gs_;
};

void gll(int lx, double* nodes, double* weights) {
  const sem::Basis basis(lx);
  if (nodes) std::ranges::copy(basis.nodes(), nodes);
  if (weights) std::ranges::copy(basis.weights(), weights);
}

std::unique_ptr<heddle_geometry> make_geometry(int lx, Index elements, const double* x,
                                               const double* y, const double* z) {
  const Index n = std::ssize(sem::Basis(lx).nodes());
  if (elements < 0 || elements > comm::max_local_points / (n * n * n))
    fail("elements must be from 0 to ", comm::max_local_points / (n * n * n), ", but is ",
         elements);
  start_kokkos();
  return std::make_unique<Geometry>(lx, elements * n * n * n, x, y, z);
}

std::unique_ptr<heddle_gs> make_gs(Index points, const std::int64_t* ids, const int* comm) {
  start_kokkos();
  if (!comm)
    return std::make_unique<GatherScatter<comm::SingleProcess>>(points, ids, comm::SingleProcess{});
#ifdef HEDDLE_WITH_MPI
  if (!mpi::detail::running()) fail("comm is given, but MPI is not running");
  return std::make_unique<GatherScatter<mpi::Communicator>>(points, ids, MPI_Comm_f2c(*comm));
#else
  fail("comm is given, but this library was built without MPI");
#endif
}

constexpr SpectralElements table{gll, make_geometry, make_gs};

}  // namespace

extern "C" const void* HEDDLE_START(ProfileReader reader) {
  tune::detail::profile_reader = reader;
  return &table;
}

}  // namespace heddle::c
