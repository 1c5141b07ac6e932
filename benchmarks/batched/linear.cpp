// The linear solvers and the tall SVD on row-major input, beside LAPACK's, Eigen's and MKL's
// compact routines. The peers get contiguous matrices by columns.
#include "batched/linear.hpp"

#include "wide/batch.hpp"
#include "wide/by_lapack.hpp"

namespace bench {
namespace {

using wide::Case;
using wide::Operation;

/// With their packing, `chunk` matrices at a time. They do not pivot.
wide::Side by_mkl_compact(const Library& mkl, const Case& c, const wide::Batch<double>& batch,
                          int chunk) {
  enum : int {
    by_columns = 102,
    plain = 111,
    transposed,
    upper = 121,
    lower,
    given = 131,
    unit,
    left = 141
  };
  const auto routine = [&](const std::string& name) {
    return [symbol = dlsym(mkl.handle, ("mkl_d" + name + "_compact").c_str()),
            format = mkl.find<int()>("mkl_get_format_compact")(), chunk](auto... arguments) {
      reinterpret_cast<void (*)(int, decltype(arguments)..., int, int)>(symbol)(
          by_columns, arguments..., format, chunk);
    };
  };
  const int n = c.n, columns = c.operation == Operation::inv ? n : 1, size = n * n * chunk;
  std::vector<const double*> a, b, x;
  for (int number = 0; number < c.batch; ++number) {
    a.push_back(batch[number].a);
    b.push_back(batch[number].b);
    x.push_back(batch[number].x);
  }
  const Kokkos::View<double*, Kokkos::HostSpace> memory("compact", 3 * size);
  wide::Side side = batch.side({{heddle::detail::concat("compact by ", chunk), {}}});
  side.run = [=, pack = routine("gepack"), unpack = routine("geunpack"), potrf = routine("potrf"),
              getrf = routine("getrfnp"), getri = routine("getrinp"), trsm = routine("trsm")] {
    double *const factors = memory.data(), *const sides = factors + size;
    int info = 0;
    const auto solve = [&](int triangle, int op, int diagonal) {
      trsm(int{left}, triangle, op, diagonal, n, 1, 1.0, factors, n, sides, n);
    };
    for (int first = 0; first < c.batch; first += chunk) {
      pack(n, n, &a[first], n, factors, n);
      c.operation == Operation::posv ? potrf(int{lower}, n, factors, n, &info)
                                     : getrf(n, n, factors, n, &info);
      if (c.operation == Operation::inv) {
        getri(n, factors, n, sides, size, &info);
      } else {
        pack(n, 1, &b[first], n, sides, n);
        solve(lower, plain, c.operation == Operation::posv ? given : unit);
        c.operation == Operation::posv ? solve(lower, transposed, given)
                                       : solve(upper, plain, given);
      }
      unpack(n, columns, &x[first], n, c.operation == Operation::inv ? factors : sides, n);
    }
  };
  return side;
}

Contest contest(const Case& c) {
  const wide::Batch<double> batch(c);
  const int times = c.n <= 8 && c.m <= 1000 ? 10 : 1;
  Contest contest{
      static_cast<double>(c.batch * times), batch.runner(wide::by_heddle(c, batch[0]), times), {}};
  const auto add = [&](const std::string& name, const std::vector<wide::Way<double>>& ways) {
    contest.peers.push_back({name, {}});
    for (const auto& way : ways)
      contest.peers.back().variants.push_back(batch.runner(batch.side({way}), times));
  };
  for (const Library& library : libraries()) {
    library.set_threads(1);
    if (library.name != "openblas" && library.name != "mkl") continue;
    add(library.name, wide::Routines<double>(library, c).ways);
    if (library.name != "mkl" || !library.handle || c.n > 32 || c.m != c.n) continue;
    for (const int chunk : {16, 64, c.batch})
      contest.peers.back().variants.push_back(
          batch.runner(by_mkl_compact(library, c, batch, chunk), times));
  }
  if (c.m == c.n) add("eigen", linear_by_eigen(c));
  return contest;
}

void add(const std::string& name, Operation operation, int m, int n, double target) {
  const Case c{operation,
               wide::Type::f64,
               m,
               n,
               1,
               n > 32 ? 1 : 1024,
               wide::Layout::right,
               wide::Interface::plan,
               wide::Structure::random,
               true,
               false,
               false,
               false,
               1};
  add_case(name, [=] { return contest(c); },
           {{"openblas", target}, {"mkl", target}, {"eigen", target}});
}

}  // namespace

void add_linear_cases() {
  const auto add_sizes = [](const char* name, Operation operation,
                            const std::array<double, 4>& targets) {
    for (const int n : {3, 4, 8, 16, 32, 500})
      add(concat(name, "/f64/n", n), operation, n, n, targets[(n > 4) + (n > 8) + (n > 32)]);
  };
  add_sizes("posv", Operation::posv, {10, 6, 3.5, 0.9});
  add_sizes("gesv", Operation::gesv, {7, 3, 3, 0.9});
  add_sizes("inv", Operation::inv, {3, 1.5, 1.7, 0.9});
  add("lstsq/f64/33x7", Operation::lstsq, 33, 7, 4.5);
  for (const auto& [m, n] :
       {std::pair{100000, 3}, {100000, 10}, {10000, 20}, {1000, 3}, {200, 50}}) {
    for (const bool vectors : {true, false}) {
      const Case c{Operation::svd,
                   wide::Type::f64,
                   m,
                   n,
                   n,
                   1,
                   wide::Layout::right,
                   wide::Interface::plan,
                   wide::Structure::random,
                   vectors,
                   false,
                   false,
                   false,
                   1};
      const double target = vectors ? 1.2 : 1.6;
      add_case(concat("svd/f64/", m, 'x', n, vectors ? "" : "/values"), [=] { return contest(c); },
               {{"openblas", target}, {"mkl", target}});
    }
  }
}

}  // namespace bench
