#include "wide/case.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include <heddle/core/integers.hpp>
#include <heddle/core/text.hpp>

namespace bench::wide {
namespace {

using enum Operation;

/// The same on every standard library.
class Dice {
 public:
  Dice(std::uint64_t seed, int number)
      : seed_(seed), next_(1000 * static_cast<std::uint64_t>(number)) {}

  double fraction() { return heddle::detail::random_fraction(seed_, next_++); }
  bool chance(double odds) { return fraction() < odds; }

  /// Evenly in the logarithm.
  int between(int low, int high) {
    return static_cast<int>(low * std::pow((std::max(low, high) + 1.0) / low, fraction()));
  }

  template <std::copyable T>
  T among(std::initializer_list<T> all) {
    return all.begin()[static_cast<int>(fraction() * static_cast<double>(all.size()))];
  }

 private:
  std::uint64_t seed_, next_;
};

bool is_one_of(Operation operation, std::initializer_list<Operation> all) {
  return std::ranges::count(all, operation) > 0;
}

void draw_sizes(Case& c, Dice& dice) {
  const int n = dice.between(2, c.operation == eigh ? 1000 : 600);
  c.m = c.n = c.k = n;
  if (is_one_of(c.operation, {eigh, hegv})) {
    if (c.operation == eigh && c.vectors && dice.chance(0.3)) c.k = dice.between(1, n / 8);
  } else if (c.operation == gemm) {
    const int shape = dice.among({0, 0, 0, 1, 1, 1, 2, 2, 3, 4});
    if (shape == 1) c.m = dice.between(2, 2000);
    if (shape == 1) c.n = dice.between(2, 600);
    if (shape == 2) c.k = dice.between(2, 3000);
    if (shape == 2) c.n = 1;
    if (shape == 3) c.k = dice.between(16, 100000);
    if (shape == 3) c.m = c.n = 1;
    if (shape == 4) c.k = 1;
  } else if (c.operation == syrk) {
    c.n = dice.between(2, 2000);
  } else if (is_one_of(c.operation, {svd, qr, geqrf, ormqr, lstsq}) && dice.chance(0.7)) {
    c.n = dice.between(2, 200);
    c.m = c.n * dice.between(1, 100000 / c.n) + dice.between(1, 9);
    if (dice.chance(0.6)) c.m = c.n * dice.between(1, 8) + dice.between(1, 9);
    if (is_one_of(c.operation, {svd, lstsq}) && dice.chance(0.25)) std::swap(c.m, c.n);
  }
  if (is_one_of(c.operation, {trsm, gesv, posv, lstsq}))
    c.k = dice.chance(0.5) ? 1 : dice.between(2, c.operation == lstsq ? 30 : 300);
}

}  // namespace

double Case::flops() const {
  const double rows = std::max(m, n), order = std::min(m, n), columns = k;
  const double each =
      operation == gemm   ? 2 * rows * order * columns
      : operation == syrk ? static_cast<double>(m) * m * n
      : is_one_of(operation, {eigh, hegv, svd})
          ? (vectors && k > n / 2 ? 12 : 3) * rows * order * order
          : 2 * rows * order * (order + (operation == lstsq || operation <= posv ? columns : 0));
  return each * (type >= Type::c64 ? 4 : 1);
}

Shapes::Shapes(const Case& c) : a{c.m, c.n} {
  const int order = std::min(c.m, c.n);
  switch (c.operation) {
    case hegv:
      b = a;
      [[fallthrough]];
    case eigh:
      values = c.k;
      x = {c.n, c.vectors ? c.k : 0};
      break;
    case svd:
      values = order;
      x = {c.m, c.vectors ? order : 0};
      y = {c.vectors ? order : 0, c.n};
      break;
    case gemm:
      a = c.transposes_a ? Extents{c.k, c.m} : Extents{c.m, c.k};
      b = c.transposes_b ? Extents{c.n, c.k} : Extents{c.k, c.n};
      x = {c.m, c.n};
      break;
    case syrk:
      x = {c.m, c.m};
      break;
    case trsm:
    case gesv:
    case posv:
    case lstsq:
      b = {c.m, c.k};
      x = {c.n, c.k};
      break;
    case qr:
      x = a;
      y = {c.n, c.n};
      break;
    case ormqr:  // B has the reflectors of A, and their tau as its last row
      b = {c.m + 1, c.n};
      [[fallthrough]];
    default:
      x = a;
  }
}

std::string Case::name() const {
  using heddle::detail::concat;
  constexpr std::array operations{"eigh",  "hegv", "svd",   "gemm",  "syrk",
                                  "trsm",  "gesv", "posv",  "inv",   "getrf",
                                  "potrf", "qr",   "geqrf", "ormqr", "lstsq"};
  const auto word = [](auto choice, const auto& words) { return words[static_cast<int>(choice)]; };
  const bool has_k =
      is_one_of(operation, {gemm, trsm, gesv, posv, lstsq}) || (operation == eigh && k < n);
  return concat(word(operation, operations), '/',
                word(type, std::array{"f32", "f64", "c64", "c128"}), '/', m, 'x', n,
                has_k ? concat('x', k) : "", "/b", batch, '/',
                word(layout, std::array{"right", "left", "columns", "strided"}), '/',
                word(interface, std::array{"line", "plan", "symbol"}),
                word(structure, std::array{"", "/graded", "/low-rank", "/banded", "/clustered"}),
                vectors ? "" : "/values", transposes_a ? "/ta" : "", transposes_b ? "/tb" : "",
                adds ? "/adds" : "", threads > 1 ? "/2threads" : "");
}

Case draw(std::uint64_t seed, int number) {
  Dice dice(seed, number);
  Case c{};
  c.operation = dice.among({eigh, eigh, eigh, eigh,  eigh,  hegv, svd,   svd,   svd,   svd,
                            svd,  gemm, gemm, gemm,  gemm,  gemm, gemm,  syrk,  trsm,  gesv,
                            gesv, posv, inv,  getrf, potrf, qr,   geqrf, ormqr, lstsq, lstsq});
  const bool spectral = is_one_of(c.operation, {eigh, hegv, svd});
  c.type = dice.among({Type::f32, Type::f64, Type::f64, Type::c64, Type::c128});
  c.vectors = !spectral || dice.chance(0.7);
  // A matrix takes at most some tens of milliseconds, and a batch a few.
  do draw_sizes(c, dice);
  while (c.flops() > 4e9 || Shapes(c).a.size() > 1 << 20);
  const Shapes shapes(c);
  const double entries = static_cast<double>(shapes.a.size() + shapes.b.size() + shapes.x.size());
  const int most =
      static_cast<int>(std::clamp(std::min(3e8 / c.flops(), 1e6 / entries), 1.0, 5000.0));
  c.batch = dice.chance(0.35) ? 1 : std::min(most, dice.between(2, most));

  const bool has_symbol = !is_one_of(c.operation, {syrk, trsm, inv, qr, lstsq});
  const bool has_plan =
      !is_one_of(c.operation, {syrk, geqrf, ormqr}) && !(c.operation == gemm && c.n == 1);
  c.interface = has_symbol && c.batch == 1 && dice.chance(0.35) ? Interface::symbol
                : has_plan && dice.chance(0.5)                  ? Interface::plan
                                                                : Interface::line;
  c.layout = c.interface == Interface::symbol
                 ? Layout::columns
                 : dice.among({Layout::right, Layout::right, Layout::left, Layout::columns,
                               Layout::strided});
  if (is_one_of(c.operation, {eigh, svd}) && dice.chance(0.3)) {
    c.structure = dice.among(
        {Structure::graded, Structure::low_rank, Structure::banded, Structure::clustered});
  }
  if (c.operation == lstsq && dice.chance(0.2)) c.structure = Structure::low_rank;
  if (c.operation == gemm) {
    c.transposes_a = dice.chance(0.3);
    c.transposes_b = c.n > 1 && dice.chance(0.3);
    c.adds = dice.chance(0.3);
  }
  c.threads = c.interface != Interface::symbol && dice.chance(0.12) ? 2 : 1;
  return c;
}

}  // namespace bench::wide
