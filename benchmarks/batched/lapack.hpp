// A library's LAPACK drivers. They overwrite their input, so each call copies it first.
#pragma once

#include <memory>

#include "batched/problem.hpp"
#include "blas/libraries.hpp"

namespace bench {

template <Number N>
Ways by_lapack(const Library& library, const Problem<N>& given) {
  if (!library.handle) return {};
  struct Room {
    int length;
    std::vector<N> work, copy;
    std::vector<RealOf<N>> reals = std::vector<RealOf<N>>(length);
    std::vector<int> integers = std::vector<int>(length);
    int info = 0, found = 0;
  };
  const int length = 8 * given.n * given.n + 300 * given.n + 5000;
  const auto room =
      std::make_shared<Room>(Room{length, std::vector<N>(length), std::vector<N>(length)});
  Ways ways;
  // pass(call, p, copy of A, room) gives the arguments.
  const auto add = [&](const std::string& name, bool in_place, const auto& pass) {
    const auto call = library.routine(letter_of<N>, name);
    ways.push_back(way(name, given, [=](const Problem<N>& p) {
      N* const a = in_place ? p.u : room->copy.data();
      std::copy_n(p.a, p.n * p.n, a);
      if (p.kind == Kind::general) std::copy_n(p.b, p.n * p.n, p.vh);
      pass(call, p, a, *room);
    }));
  };
  const char *const job = given.vectors ? "V" : "N", *const sides = given.vectors ? "S" : "N";
  static constexpr int one = 1;
  static constexpr RealOf<N> zero = 0;
  if (given.kind == Kind::general) {
    add("hegv", true, [=](auto call, auto& p, N* a, Room& r) {
      call(&one, job, "L", &p.n, a, &p.n, p.vh, &p.n, p.w, r.work.data(), &r.length, r.reals.data(),
           &r.info);
    });
    add("hegvd", true, [=](auto call, auto& p, N* a, Room& r) {
      call(&one, job, "L", &p.n, a, &p.n, p.vh, &p.n, p.w, r.work.data(), &r.length, r.reals.data(),
           &r.length, r.integers.data(), &r.length, &r.info);
    });
  } else if (given.kind == Kind::eigh) {
    add("syev", true, [=](auto call, auto& p, N* a, Room& r) {
      call(job, "L", &p.n, a, &p.n, p.w, r.work.data(), &r.length, &r.info);
    });
    add("syevd", true, [=](auto call, auto& p, N* a, Room& r) {
      call(job, "L", &p.n, a, &p.n, p.w, r.work.data(), &r.length, r.integers.data(), &r.length,
           &r.info);
    });
    add("syevr", false, [=](auto call, auto& p, N* a, Room& r) {
      const int rest = r.length - 2 * p.n;
      call(job, "A", "L", &p.n, a, &p.n, &zero, &zero, &one, &one, &zero, &r.found, p.w, p.u, &p.n,
           r.integers.data(), r.work.data(), &r.length, r.integers.data() + 2 * p.n, &rest,
           &r.info);
    });
  } else {
    add("gesvd", false, [=](auto call, auto& p, N* a, Room& r) {
      call(sides, sides, &p.n, &p.n, a, &p.n, p.w, p.u, &p.n, p.vh, &p.n, r.work.data(), &r.length,
           &r.info);
    });
    add("gesdd", false, [=](auto call, auto& p, N* a, Room& r) {
      call(sides, &p.n, &p.n, a, &p.n, p.w, p.u, &p.n, p.vh, &p.n, r.work.data(), &r.length,
           r.integers.data(), &r.info);
    });
  }
  return ways;
}

}  // namespace bench
