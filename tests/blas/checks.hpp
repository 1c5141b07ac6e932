// Checks of an instruction set's microkernels, and of whole products around them. They need neither
// Kokkos nor Catch2, so that they can be cross-compiled.
#pragma once

#include <bit>
#include <complex>
#include <tuple>

#include <heddle/blas/cpu/blocked.hpp>
#include <heddle/blas/family.hpp>

#include "ukr/contract.hpp"

namespace blas = heddle::blas;

/// For each tile operation: the default tile along each side, and the smallest, a middle and the
/// longest one at other unrolls. A small one has its loads a little and a whole step ahead.
template <class Isa, class T>
void check_microkernels(ukr::Tally& tally) {
  const auto check_operation = [&]<class Operation>(Operation) {
    using Turned = blas::DefaultTile<Isa, T, blas::Along::n>;
    const auto usual = blas::Microkernel<Isa, T, Turned, Operation>::any();
    ukr::check_contract(usual, tally);
    ukr::check_gemm(usual.turned(blas::Along::m), tally);
    const auto check_tile = [&]<std::size_t N, int Unroll>() {
      constexpr blas::TileSize size = blas::detail::fitting_tiles<Isa, T, Operation>[N];
      using Shape = blas::Tile<size.vectors, size.scalars>;
      ukr::check_contract(blas::Microkernel<Isa, T, Shape, Operation, Unroll>::any(), tally);
    };
    if constexpr (!Operation::traits.outer) {
      using Shape = blas::Tile<2, 4>;
      ukr::check_gemm(blas::Microkernel<Isa, T, Shape, Operation, 2, 3>::any(), tally);
      ukr::check_gemm(blas::Microkernel<Isa, T, Shape, Operation, 1, 8>::any(), tally);
    }
    constexpr std::size_t count = blas::detail::fitting_tiles<Isa, T, Operation>.size();
    check_tile.template operator()<0, 5>();
    if constexpr (std::same_as<Operation, blas::DefaultOperation<Isa>>) {
      check_tile.template operator()<count / 3, 3>();
      check_tile.template operator()<count - 1, 1>();
    }
  };
  std::apply([&](auto... operations) { (check_operation(operations), ...); },
             typename Isa::Operations{});
}

/// The definition of gemm, in the standard library's arithmetic.
template <class S>
void multiply_plainly(const blas::detail::Product<S>& p) {
  const auto number = [](S x, [[maybe_unused]] bool conjugate = false) {
    if constexpr (heddle::Real<S>) {
      return x;
    } else {
      return std::complex(x.re, conjugate ? -x.im : x.im);
    }
  };
  for (blas::Index j = 0; j < p.n; ++j) {
    for (blas::Index i = 0; i < p.m; ++i) {
      auto sum = number(S(0));
      for (blas::Index l = 0; l < p.k; ++l)
        sum += number(p.a(i, l), p.conjugates.a) * number(p.b(l, j), p.conjugates.b);
      const auto old = p.beta == S(0) ? number(S(0)) : number(p.beta) * number(p.c(i, j));
      p.c(i, j) = std::bit_cast<S>(number(p.alpha) * sum + old);
    }
  }
}

/// Random products of a few tiles, in blocks of two tiles, on every route.
template <class Isa, class Given>
void check_products(int cases, ukr::Tally& tally) {
  using S = blas::detail::EntryFor<Given>;
  using T = blas::detail::RealOf<S>;
  constexpr bool outer = blas::DefaultOperation<Isa>::traits.outer;
  constexpr int parts = blas::detail::parts<S>;
  const auto kernel = blas::Microkernel<Isa, T>::any();
  const blas::detail::Blocked<S, std::conditional_t<outer, blas::isa::Native, Isa>> blocked(
      kernel, {2 * kernel.mr, 8, 2 * kernel.nr});
  std::uint64_t drawn = 0;
  const auto below = [&](int limit) {
    return static_cast<int>(heddle::detail::random_bits(7, drawn++) % limit);
  };
  const auto scalar = [&](int real) {
    if constexpr (heddle::Real<S>) {
      return S(static_cast<T>(real));
    } else {
      return S(static_cast<T>(real), static_cast<T>(real == 0 ? 0 : below(3) - 1));
    }
  };
  for (int c = 0; c < cases; ++c) {
    const int m = 1 + below(3 * blocked.tile_rows()), n = 1 + below(3 * blocked.tile_columns() + 9);
    const int k = below(12), kinds[] = {below(5), below(5), below(5)};
    const ukr::Layout in_a(kinds[0], m, k), in_b(kinds[1], k, n), in_c(kinds[2], m, n);
    const ukr::Guarded<T> a(parts * in_a.size, 1), b(parts * in_b.size, 2);
    const ukr::Guarded<T> found(parts * in_c.size, 3);
    blas::detail::Product<S> p{m,
                               n,
                               k,
                               scalar(below(6) - 2),
                               in_a.over(reinterpret_cast<const S*>(a.data())),
                               in_b.over(reinterpret_cast<const S*>(b.data())),
                               scalar(below(3)),
                               {},
                               {below(2) == 0, below(2) == 0}};
    if (p.beta == S(0)) std::ranges::fill(found, std::numeric_limits<T>::quiet_NaN());
    std::vector<T> expected(found.begin(), found.end());
    p.c = in_c.over(reinterpret_cast<S*>(expected.data()));
    multiply_plainly(p);

    p.c = in_c.over(reinterpret_cast<S*>(found.data()));
    p = p.oriented();
    const blas::detail::Route route{p.a.row_stride != 1 || c % 2 == 0, c / 2 % 2 == 0};
    const ukr::Guarded<T> work(blocked.workspace(p, route), 4);
    blocked(p, route, work.data());
    tally.compare(found, expected, "product of bytes m n k layouts route",
                  {sizeof(S), m, n, k, kinds[0], kinds[1], kinds[2], c % 4});
  }
}
