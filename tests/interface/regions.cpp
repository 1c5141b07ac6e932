#include <string>
#include <vector>

#include <heddle/batched.hpp>
#include <heddle/blas.hpp>
#include <heddle/comm.hpp>
#include <heddle/flow.hpp>
#include <heddle/mesh.hpp>
#include <heddle/sem.hpp>

#include "interface/support.hpp"

HEDDLE_BATCHED_EXTERN(double);

namespace interface::of_regions {

/// The outermost regions that a call opens, and "unbalanced" unless it closes them all.
template <class Call>
std::vector<std::string> regions_of(const Call& call) {
  namespace tools = Kokkos::Tools::Experimental;
  static std::vector<std::string> names;
  static int depth;
  names.clear();
  depth = 0;
  tools::set_push_region_callback([](const char* name) {
    if (depth++ == 0) names.emplace_back(name);
  });
  tools::set_pop_region_callback([] { --depth; });
  try {
    call();
  } catch (const heddle::Error&) {
    names.emplace_back("thrown");
  }
  tools::set_push_region_callback(nullptr);
  tools::set_pop_region_callback(nullptr);
  if (depth != 0) names.emplace_back("unbalanced");
  return names;
}

TEST_CASE("each family's calls open a region of Kokkos Tools") {
  using Names = std::vector<std::string>;
  const auto a = matrix(2, 2, {2, 1, 1, 2}), c = matrix(2, 2, {0, 0, 0, 0});
  CHECK(regions_of([&] {
          heddle::gemm(a, a, c);
          heddle::eigh(a);
          heddle::svd(a);
          heddle::batched::potrf(Host(), c);
          heddle::batched::potrf(Host(), matrix(1, 2, {1, 1}));
        }) == Names{"heddle::blas::gemm", "heddle::batched::syev", "heddle::batched::gesvd",
                    "heddle::batched::potrf", "heddle::batched::potrf", "thrown"});

  const auto mesh = heddle::mesh::box({.elements = {2, 1, 1}});
  const heddle::sem::Geometry<Host, double> geometry(Host(), mesh, 3);
  const heddle::sem::Helmholtz<Host, double, heddle::any_size> helmholtz(Host(), geometry);
  const heddle::comm::GatherScatter<Host> gs(Host(), mesh.global_ids(3));
  const auto u = geometry.make_field(), out = geometry.make_field();
  CHECK(regions_of([&] {
          helmholtz(u, out);
          gs(out);
        }) == Names{"heddle::sem::helmholtz", "heddle::comm::gather_scatter"});

  const std::vector<heddle::flow::Placement> blocks{{{0, 0, 0}, {1, 1, 1}}};
  const heddle::flow::Grid<Host, double> grid(Host(), {{2, 2, 2}}, blocks);
  CHECK(regions_of([&] { heddle::flow::copy(grid, grid.make_field(), grid.make_field()); }) ==
        Names{"heddle::flow::copy"});
}

}  // namespace interface::of_regions
