// The family sem: the operators' kernels and multigrid, on the default execution space.
#include <algorithm>
#include <cmath>
#include <memory>

#include <heddle/mesh/box.hpp>

#include "common/helmholtz.hpp"
#include "common/kershaw.hpp"
#include "common/operators.hpp"
#include "tune/multigrid.hpp"
#include "tune/verdict.hpp"

namespace tuner {
namespace {

namespace sem = heddle::sem;
using heddle::PlanOptions;
using heddle::tune::Choice;
using sem::GeometryKind;
using Space = Kokkos::DefaultExecutionSpace;

/// Each order of each operator is slow to compile, so all but Helmholtz in double have this one.
using examples::common_lx;

// The first of each is heddle-poisson's default.
std::vector<std::int64_t> orders{8, 6, 10, 4, 12, 7, 5, 9, 11, 3, 13, 14, 15, 16, 2};
std::vector<std::int64_t> sizes{1 << 18, 1 << 20, 1 << 16};

/// A box that needs this kind of geometry, and is in the same bucket as so many points.
heddle::mesh::Mesh box_of(std::int64_t points, int lx, GeometryKind kind) {
  const std::int64_t cube = lx * lx * lx, wanted = (points + cube - 1) / cube;
  const auto most = static_cast<std::int64_t>(heddle::tune::size_bucket(points)) / cube;
  const auto side = std::max<std::int64_t>(2, std::llround(std::cbrt(wanted))), layer = side * side;
  const auto layers = std::max<std::int64_t>(1, std::min(wanted + layer - 1, most) / layer);
  return heddle::mesh::box({.elements = {side, side, layers},
                            .deformation = kind == GeometryKind::affine ? 0 : 0.1,
                            .curved = kind == GeometryKind::stored});
}

template <heddle::Real T>
struct Operator {
  const char* name;
  Choice (*plan)(const sem::Geometry<Space, T>&, const PlanOptions&);
};

template <template <class, class, heddle::Sizes, class> class Plan, heddle::Real T>
Choice plan(const sem::Geometry<Space, T>& geometry, const PlanOptions& options) {
  return examples::Common<Plan, T>(geometry.space(), geometry, options).choice();
}

template <heddle::Real T>
std::vector<Operator<T>> operators(int lx) {
  std::vector<Operator<T>> all;
  if constexpr (std::same_as<T, double>) {
    all.push_back(
        {"helmholtz", [](const sem::Geometry<Space, T>& geometry, const PlanOptions& options) {
           return sem::Helmholtz<Space, T>(geometry.space(), geometry, options).choice();
         }});
  } else if (lx == common_lx) {
    all.push_back({"helmholtz", plan<sem::Helmholtz, T>});
  }
  if (lx != common_lx) return all;
  all.insert(all.end(), {{"vector_helmholtz", plan<sem::VectorHelmholtz, T>},
                         {"stress", plan<sem::StressHelmholtz, T>},
                         {"opgrad", plan<sem::Opgrad, T>},
                         {"dudxyz", plan<sem::Dudxyz, T>},
                         {"cdtp", plan<sem::Cdtp, T>},
                         {"conv1", plan<sem::Conv1, T>},
                         {"lambda2", plan<sem::Lambda2, T>}});
  return all;
}

/// The jobs share a geometry, which the first of them builds. A solve has covered Helmholtz, if
/// `solved`.
template <heddle::Real T>
void add_jobs(std::vector<Job>& all, std::int64_t points, int lx, GeometryKind kind, bool solved) {
  const auto geometry = std::make_shared<std::optional<sem::Geometry<Space, T>>>();
  for (const Operator<T>& one : operators<T>(lx)) {
    if (solved && one.name == std::string_view("helmholtz")) continue;
    all.push_back({heddle::detail::concat(sem::detail::key_of<T>(one.name, lx), '/',
                                          to_string(kind), "/points", points),
                   [=](const Context& context) {
                     if (!*geometry) geometry->emplace(Space{}, box_of(points, lx, kind), lx);
                     return retune(context, std::bind_front(one.plan, **geometry));
                   }});
  }
}

void add_solve(std::vector<Job>& all, const char* shape, std::int64_t points, int lx,
               const std::function<heddle::mesh::Mesh()>& mesh) {
  all.push_back({heddle::detail::concat(sem::detail::key_of<double>("multigrid", lx), '/', shape,
                                        "/points", points),
                 [=](const Context& context) { return tune_solve(context, mesh(), lx); }});
}

std::vector<Job> jobs() {
  std::vector<Job> all;
  for (const std::int64_t points : sizes) {
    for (const auto kind : {GeometryKind::stored, GeometryKind::affine, GeometryKind::trilinear}) {
      for (const std::int64_t lx : orders) {
        const int order = static_cast<int>(lx);
        const bool solved = lx == orders[0] && kind == GeometryKind::stored;
        if (solved)
          add_solve(all, "regular", points, order, [=] { return box_of(points, order, kind); });
        add_jobs<double>(all, points, order, kind, solved);
        add_jobs<float>(all, points, order, kind, solved);
      }
    }
    // The smallest such mesh that is in the bucket, if there is one.
    const auto lx = static_cast<int>(orders[0]);
    const std::uint64_t bucket = heddle::tune::size_bucket(points);
    const auto bucket_of = [&](std::int64_t n) {
      return heddle::tune::size_bucket(n * n * n * lx * lx * lx);
    };
    std::int64_t side = 6;
    while (bucket_of(side) < bucket) side += 6;
    if (bucket_of(side) == bucket)
      add_solve(all, "distorted", points, lx, [=] { return examples::kershaw(side, 0.5); });
  }
  return all;
}

[[maybe_unused]] const Registration family(
    {"sem",
     {{"--lx", "Points along an element's edge", sem::usual_sizes.first, sem::usual_sizes.last,
       &orders},
      {"--points", "Points in a process: elements times lx cubed", 1, 1 << 26, &sizes}},
     jobs});

}  // namespace
}  // namespace tuner
