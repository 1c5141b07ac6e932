// A library's BLAS and LAPACK. Where a routine overwrites its input, each call copies that first.
#pragma once

#include <algorithm>
#include <memory>

#include "batched/problem.hpp"
#include "blas/libraries.hpp"
#include "wide/case.hpp"

namespace bench::wide {

template <Number N>
struct Workspace {
  Workspace(const Case& c, const Shapes& s)
      : length(8 * std::min(c.m, c.n) * std::min(c.m, c.n) + 2 * static_cast<int>(s.a.size()) +
               80 * std::max({c.m, c.n, c.k}) + 300 * std::min(c.m, c.n) + 5000),
        a(s.a.size()),
        b(std::max<Index>(s.b.size(), Index{std::max(c.m, c.n)} * s.b.n)),
        tau(c.n) {}

  int length;
  std::vector<N> a, b, tau, work = std::vector<N>(length);
  std::vector<RealOf<N>> reals = std::vector<RealOf<N>>(length),
                         values = std::vector<RealOf<N>>(tau.size());
  std::vector<int> integers = std::vector<int>(length), pivots = std::vector<int>(2 * tau.size());
  int info = 0, found = 0;
};

template <Number N>
class Routines {
  static constexpr bool real = heddle::Real<N>;
  static constexpr int one = 1;
  static constexpr N unit = 1, zero = 0;
  static constexpr RealOf<N> none = 0, whole = 1;
  using Work = Workspace<N>;
  using In = const Arrays<N>&;

 public:
  Routines(const Library& library, const Case& given) : library_(library), c_(given), s_(given) {
    using enum Operation;
    if (!library.handle) return;
    if (c_.operation == gemm || c_.operation == syrk || c_.operation == trsm) {
      add_blas();
      return;
    }
    work_ = std::make_shared<Work>(c_, s_);
    c_.operation <= hegv    ? add_eigen()
    : c_.operation == svd   ? add_svd()
    : c_.operation <= potrf ? add_square()
                            : add_qr();
  }

  std::vector<Way<N>> ways;

 private:
  /// run(call, arrays, workspace). A library that lacks the routine has no such way.
  template <std::copy_constructible Run>
  void add(const std::string& name, const Run& run) {
    if (!dlsym(library_.handle, (letter_of<N> + name + '_').c_str())) return;
    ways.push_back({library_.name + ' ' + name,
                    [run, call = routine(name), work = work_](In p) { run(call, p, work.get()); }});
  }

  auto routine(const std::string& name) const { return library_.routine(letter_of<N>, name); }

  static N* copy(const N* from, Extents e, N* to) {
    return std::copy_n(from, e.size(), to) - e.size();
  }

  /// A complex routine takes its real workspace between the others.
  template <std::copy_constructible Call>
  static void with_arrays(const Call& call, Work* w) {
    if constexpr (real) {
      call(w->work.data(), &w->length, w->integers.data(), &w->length, &w->info);
    } else {
      call(w->work.data(), &w->length, w->reals.data(), &w->length, w->integers.data(), &w->length,
           &w->info);
    }
  }

  template <std::copy_constructible Call, std::copyable... Last>
  static void with_reals(const Call& call, Work* w, Last... last) {
    if constexpr (real) {
      call(w->work.data(), &w->length, last..., &w->info);
    } else {
      call(w->work.data(), &w->length, w->reals.data(), last..., &w->info);
    }
  }

  void add_blas() {
    const Case c = c_;
    const Shapes s = s_;
    const char *const op_a = c.transposes_a ? "C" : "N", *const op_b = c.transposes_b ? "C" : "N";
    const N* const beta = c.adds ? &unit : &zero;
    if (c.operation == Operation::syrk) {
      add(real ? "syrk" : "herk", [=](auto call, In p, Work*) {
        call("L", "N", &c.m, &c.n, &whole, p.a, &c.m, &none, p.x, &c.m);
      });
    } else if (c.operation == Operation::trsm) {
      add("trsm", [=](auto call, In p, Work*) {
        call("L", "L", "N", "N", &c.n, &c.k, &unit, p.a, &c.n, copy(p.b, s.b, p.x), &c.n);
      });
      if (c.k == 1)
        add("trsv", [=](auto call, In p, Work*) {
          call("L", "N", "N", &c.n, p.a, &c.n, copy(p.b, s.b, p.x), &one);
        });
    } else {
      add("gemm", [=](auto call, In p, Work*) {
        call(op_a, op_b, &c.m, &c.n, &c.k, &unit, p.a, &s.a.m, p.b, &s.b.m, beta, p.x, &c.m);
      });
      if (c.n > 1) return;
      add("gemv", [=](auto call, In p, Work*) {
        call(op_a, &s.a.m, &s.a.n, &unit, p.a, &s.a.m, p.b, &one, beta, p.x, &one);
      });
      if (c.m > 1) return;
      const std::string dot = std::string("cblas_") + letter_of<N> +
                              (real             ? "dot"
                               : c.transposes_a ? "dotc_sub"
                                                : "dotu_sub");
      void* const symbol = dlsym(library_.handle, dot.c_str());
      if (!symbol) return;
      ways.push_back({library_.name + " dot", [=](In p) {
                        N sum;
                        if constexpr (real) {
                          sum = reinterpret_cast<N (*)(int, const N*, int, const N*, int)>(symbol)(
                              c.k, p.a, 1, p.b, 1);
                        } else {
                          reinterpret_cast<void (*)(int, const N*, int, const N*, int, N*)>(symbol)(
                              c.k, p.a, 1, p.b, 1, &sum);
                        }
                        *p.x = c.adds ? *p.x + sum : sum;
                      }});
    }
  }

  void add_eigen() {
    const Case c = c_;
    const Shapes s = s_;
    const std::string sy = real ? "sy" : "he";
    const char* const job = c.vectors ? "V" : "N";
    const auto input = [=](In p, Work* w) { return copy(p.a, s.a, c.vectors ? p.x : w->a.data()); };
    const auto standard = [=](auto call, In p, Work* w) {
      return [=](auto... rest) { call(job, "L", &c.n, input(p, w), &c.n, p.w, rest...); };
    };
    const auto general = [=](auto call, In p, Work* w) {
      return [=](auto... rest) {
        call(&one, job, "L", &c.n, input(p, w), &c.n, copy(p.b, s.b, w->b.data()), &c.n, p.w,
             rest...);
      };
    };
    if (c.operation == Operation::hegv) {
      add(sy + "gvd", [=](auto call, In p, Work* w) { with_arrays(general(call, p, w), w); });
      if (c.n <= 100)
        add(sy + "gv", [=](auto call, In p, Work* w) { with_reals(general(call, p, w), w); });
      return;
    }
    if (c.k == c.n) {
      add(sy + "evd", [=](auto call, In p, Work* w) { with_arrays(standard(call, p, w), w); });
      if (c.n <= 100)
        add(sy + "ev", [=](auto call, In p, Work* w) { with_reals(standard(call, p, w), w); });
    }
    add(sy + "evr", [=](auto call, In p, Work* w) {
      with_arrays(
          [&](auto... rest) {
            call(job, c.k < c.n ? "I" : "A", "L", &c.n, copy(p.a, s.a, w->a.data()), &c.n, &none,
                 &none, &one, &c.k, &none, &w->found, w->values.data(), p.x, &c.n, w->pivots.data(),
                 rest...);
          },
          w);
      std::copy_n(w->values.data(), c.k, p.w);
    });
  }

  void add_svd() {
    const Case c = c_;
    const Shapes s = s_;
    const char* const job = c.vectors ? "S" : "N";
    const auto with_jobs = [=](auto call, In p, Work* w, auto... jobs) {
      return [=](auto... rest) {
        call(jobs..., &c.m, &c.n, copy(p.a, s.a, w->a.data()), &c.m, p.w, p.x, &c.m, p.y, &s.values,
             rest...);
      };
    };
    add("gesdd", [=](auto call, In p, Work* w) {
      with_reals(with_jobs(call, p, w, job), w, w->integers.data());
    });
    if (s.values <= 100)
      add("gesvd",
          [=](auto call, In p, Work* w) { with_reals(with_jobs(call, p, w, job, job), w); });
  }

  void add_square() {
    using enum Operation;
    const Case c = c_;
    const Shapes s = s_;
    const auto factor_lu = [=, call = routine("getrf")](In p, Work* w) {
      call(&c.n, &c.n, copy(p.a, s.a, p.x), &c.n, w->pivots.data(), &w->info);
    };
    if (c.operation == gesv) {
      add("gesv", [=](auto call, In p, Work* w) {
        call(&c.n, &c.k, copy(p.a, s.a, w->a.data()), &c.n, w->pivots.data(), copy(p.b, s.b, p.x),
             &c.n, &w->info);
      });
    } else if (c.operation == posv) {
      add("potrs", [=, factor = routine("potrf")](auto call, In p, Work* w) {
        factor("L", &c.n, copy(p.a, s.a, w->a.data()), &c.n, &w->info);
        call("L", &c.n, &c.k, w->a.data(), &c.n, copy(p.b, s.b, p.x), &c.n, &w->info);
      });
    } else if (c.operation == inv) {
      add("getri", [=](auto call, In p, Work* w) {
        factor_lu(p, w);
        call(&c.n, p.x, &c.n, w->pivots.data(), w->work.data(), &w->length, &w->info);
      });
    } else if (c.operation == potrf) {
      add("potrf",
          [=](auto call, In p, Work* w) { call("L", &c.n, copy(p.a, s.a, p.x), &c.n, &w->info); });
    } else {
      add("getrf", [=](auto, In p, Work* w) { factor_lu(p, w); });
    }
  }

  void add_qr() {
    using enum Operation;
    const Case c = c_;
    const Shapes s = s_;
    const auto factor = [=, call = routine("geqrf")](In p, Work* w) {
      call(&c.m, &c.n, copy(p.a, s.a, p.x), &c.m, w->tau.data(), w->work.data(), &w->length,
           &w->info);
    };
    if (c.operation == geqrf) {
      add("geqrf", [=](auto, In p, Work* w) { factor(p, w); });
    } else if (c.operation == qr) {
      add(real ? "orgqr" : "ungqr", [=](auto call, In p, Work* w) {
        factor(p, w);
        for (int j = 0; j < c.n; ++j) std::copy_n(p.x + Index{j} * c.m, j + 1, p.y + j * c.n);
        call(&c.m, &c.n, &c.n, p.x, &c.m, w->tau.data(), w->work.data(), &w->length, &w->info);
      });
    } else if (c.operation == ormqr) {
      add(real ? "ormqr" : "unmqr", [=](auto call, In p, Work* w) {
        for (int j = 0; j < c.n; ++j) w->tau[j] = p.b[c.m + Index{j} * s.b.m];
        call("L", real ? "T" : "C", &c.m, &c.n, &c.n, p.b, &s.b.m, w->tau.data(),
             copy(p.a, s.a, p.x), &c.m, w->work.data(), &w->length, &w->info);
      });
    } else {
      add_least_squares();
    }
  }

  /// gels is a peer only where the rank is full.
  void add_least_squares() {
    const Case c = c_;
    const Shapes s = s_;
    const int rows = std::max(c.m, c.n);
    const auto between_copies = [=](In p, Work* w, const auto& solve) {
      for (Index j = 0; j < c.k; ++j) std::copy_n(p.b + j * c.m, c.m, w->b.data() + j * rows);
      solve(&c.m, &c.n, &c.k, copy(p.a, s.a, w->a.data()), &c.m, w->b.data(), &rows);
      for (Index j = 0; j < c.k; ++j) std::copy_n(w->b.data() + j * rows, c.n, p.x + j * c.n);
    };
    if (c.structure == Structure::random) {
      add("gels", [=](auto call, In p, Work* w) {
        between_copies(p, w, [&](auto... first) {
          call("N", first..., w->work.data(), &w->length, &w->info);
        });
      });
      return;
    }
    static constexpr RealOf<N> rcond = 100 * std::numeric_limits<RealOf<N>>::epsilon();
    add("gelsy", [=](auto call, In p, Work* w) {
      std::fill_n(w->pivots.data(), c.n, 0);
      between_copies(p, w, [&](auto... first) {
        with_reals(
            [&](auto... rest) { call(first..., w->pivots.data(), &rcond, &w->found, rest...); }, w);
      });
    });
    add("gelsd", [=](auto call, In p, Work* w) {
      between_copies(p, w, [&](auto... first) {
        with_reals(
            [&](auto... rest) { call(first..., w->values.data(), &rcond, &w->found, rest...); }, w,
            w->integers.data());
      });
    });
  }

  const Library& library_;
  Case c_;
  Shapes s_;
  std::shared_ptr<Work> work_;
};

}  // namespace bench::wide
