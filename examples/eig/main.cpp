// heddle-eig: solves the matrices in a file, and checks the results.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <fstream>
#include <iostream>
#include <nlohmann/json.hpp>
#include <sstream>
#include <string>

#include <heddle/core/log.hpp>

#include "common/dense.hpp"
#include "common/program.hpp"
#include "eig/matrices.hpp"
#include "eig/solve.hpp"

namespace eig {
namespace {

using examples::Dense;
using heddle::Status;
using heddle::logging::warn;
using Json = nlohmann::ordered_json;

struct Request {
  std::string file, precision, output;
  bool svd = false, json = false;
};

struct Result {
  Status status;
  std::vector<double> values;
  examples::Ratios ratios;
};

struct Report {
  std::string kernel;
  std::vector<Result> results = {};
};

Matrices read(const Request& request) try {
  if (!std::filesystem::exists(request.file)) fail("it does not exist");
  if (std::filesystem::is_directory(request.file)) fail("it is a directory");
  const std::ifstream in(request.file, std::ios::binary);
  if (!in) fail("it cannot be read");
  const std::string bytes = (std::ostringstream() << in.rdbuf()).str();
  if (bytes.empty()) fail("it is empty");
  Matrices x = bytes.starts_with(npy_magic) ? read_npy(bytes) : read_matrix_market(bytes);
  if (!request.svd && x.m != x.n)
    fail("a matrix of ", x.m, " x ", x.n, " has no eigenvalues; try --svd");
  return x;
} catch (const heddle::Error& error) {
  fail(request.file, ": ", error.what());
}

template <heddle::AnyView View>
void write(const Request& request, bool batch, const char* name, const View& view) {
  using S = typename View::value_type;
  if (request.output.empty()) return;
  std::vector<Index> shape;
  for (int r = !batch; r < heddle::detail::rank_of<View>; ++r)
    shape.push_back(static_cast<Index>(view.extent(r)));
  write_npy(request.output + '-' + name + ".npy",
            (heddle::Complex<S> ? "c" : "f") + std::to_string(sizeof(S)), shape,
            std::as_bytes(std::span(view.data(), view.size())));
}

/// NaN if a part is.
double largest_part(std::span<const std::complex<double>> entries) {
  double most = 0;
  for (const auto z : entries) {
    for (const double part : {std::abs(z.real()), std::abs(z.imag())}) {
      if (std::isnan(part) || part > most) most = part;
    }
  }
  return most;
}

/// It allows for the roundings of a product such as Q D Q^H.
bool is_hermitian(const Dense& a, examples::Precision precision) {
  const double size = largest_part(a.hermitian().entries);
  return !std::isfinite(size) ||
         largest_part((a - a.adjoint()).entries) <= 16 * std::sqrt(a.n) * precision.ulp * size;
}

void warn_if_unfit_for_float(const Matrices& x) {
  using Limits = std::numeric_limits<float>;
  for (Index b = 0, size = x.m * x.n; b < x.count; ++b) {
    const double most = largest_part(std::span(x.entries).subspan(b * size, size));
    if (std::isfinite(most) && most > 0 && (most < Limits::min() || most > Limits::max())) {
      return warn("matrix ", b, " is too ", most > 1 ? "large" : "small",
                  " for f32; try --precision f64");
    }
  }
}

template <heddle::RealOrComplex S>
Report solve(const Request& request, const Matrices& x) {
  constexpr auto precision = examples::precision_of<S>();
  const Batch<S> a("a", x.count, x.m, x.n);
  for (Index b = 0, size = x.m * x.n; b < x.count; ++b) {
    const auto first = x.entries.begin() + b * size;
    Dense{x.m, x.n, {first, first + size}}.copy_to(a, b);
  }
  const auto [kernel, u, s, vh, status] = request.svd ? svd<S>(a) : eigh<S>(a);
  Report report{kernel};
  if (request.svd) {
    write(request, x.batch, "u", u);
    write(request, x.batch, "s", s);
    write(request, x.batch, "vh", vh);
    for (Index b = 0; b < x.count; ++b) {
      const auto values = examples::values_of(s, b);
      report.results.push_back(
          {status(b), values,
           ratios(Dense::of(a, b), Dense::of(u, b), values, Dense::of(vh, b), precision)});
    }
    return report;
  }
  write(request, x.batch, "w", s);
  write(request, x.batch, "v", u);
  std::vector<Index> lopsided;
  for (Index b = 0; b < x.count; ++b) {
    const Dense given = Dense::of(a, b), vectors = Dense::of(u, b);
    const auto values = examples::values_of(s, b);
    report.results.push_back(
        {status(b), values,
         ratios(given.hermitian(), vectors, values, vectors.adjoint(), precision)});
    if (!is_hermitian(given, precision)) lopsided.push_back(b);
  }
  if (!lopsided.empty()) {
    warn("matrix ", lopsided[0], " is not symmetric", x.complex ? " (Hermitian)" : "",
         lopsided.size() > 1 ? heddle::detail::concat(", nor are ", lopsided.size() - 1, " more")
                             : "",
         "; only the lower triangle is used");
  }
  return report;
}

/// JSON has null for a NaN.
void print_json(const Request& request, const Matrices& x, const char* type, const Report& report) {
  Json matrices = Json::array();
  for (const Result& result : report.results) {
    matrices.push_back({{"status", to_string(result.status)},
                        {"values", result.values},
                        {"residual", result.ratios.residual},
                        {"orthogonality", result.ratios.orthogonality}});
  }
  const Json all{{"file", request.file},
                 {"problem", request.svd ? "svd" : "eigh"},
                 {"type", type},
                 {"rows", x.m},
                 {"columns", x.n},
                 {"space", space_name()},
                 {"kernel", report.kernel},
                 {"matrices", std::move(matrices)}};
  std::cout << all.dump(-1, ' ', false, Json::error_handler_t::replace) << '\n';
}

void print_summary(const Request& request, const Matrices& x, const char* type,
                   const Report& report) {
  std::cout << (request.svd ? "Singular values" : "Eigenvalues") << " of " << x.count
            << (x.count == 1 ? " matrix" : " matrices") << " of " << x.m << " x " << x.n << ", in "
            << type << ", on " << space_name() << '\n';
  examples::Ratios worst;
  Index solved = 0, failed = 0;
  for (Index b = 0; b < x.count; ++b) {
    const Result& result = report.results[b];
    if (result.status != Status::ok) {
      if (++failed <= 10) std::cout << "matrix " << b << ": " << to_string(result.status) << '\n';
      continue;
    }
    worst = {std::max(worst.residual, result.ratios.residual),
             std::max(worst.orthogonality, result.ratios.orthogonality)};
    if (++solved > 5) continue;
    std::cout << "matrix " << b << ':';
    for (std::size_t k = 0, n = result.values.size(); k < n; ++k) {
      if (k == 4 && n > 8) std::cout << " ...", k = n - 4;
      std::cout << ' ' << result.values[k];
    }
    std::cout << '\n';
  }
  std::cout << solved << " solved, " << failed << " failed\n";
  if (solved == 0) return;
  std::cout.precision(2);
  std::cout << "worst residual " << worst.residual << " and orthogonality " << worst.orthogonality
            << ", where LAPACK's tests allow " << examples::Ratios::limit << '\n';
}

void run(const Request& request) {
  for (const char* name : {"-w.npy", "-v.npy", "-u.npy", "-s.npy", "-vh.npy"}) {
    std::error_code absent;
    if (!request.output.empty() &&
        std::filesystem::equivalent(request.file, request.output + name, absent)) {
      fail("--output ", request.output, " would write over the input");
    }
  }
  const Matrices x = read(request);
  const bool single = request.precision.empty() ? x.single_precision : request.precision == "f32";
  if (single) warn_if_unfit_for_float(x);
  const auto solver =
      x.complex ? (single ? solve<Kokkos::complex<float>> : solve<Kokkos::complex<double>>)
                : (single ? solve<float> : solve<double>);
  const char* const type = x.complex ? (single ? "c64" : "c128") : (single ? "f32" : "f64");
  (request.json ? print_json : print_summary)(request, x, type, solver(request, x));
}

}  // namespace
}  // namespace eig

int main(int argc, char** argv) {
  CLI::App app(
      "Solves the symmetric or Hermitian eigenproblems in a file, or their SVDs, and checks the "
      "results.",
      "heddle-eig");
  eig::Request request;
  app.add_option("file", request.file,
                 "A NumPy .npy file with a matrix or a batch, or a Matrix Market file")
      ->required();
  app.add_flag("--svd", request.svd, "Find the thin singular value decomposition");
  app.add_option("--precision", request.precision,
                 "By default f32 if the file holds that, and else f64")
      ->transform(CLI::IsMember({"f32", "f64"}, CLI::ignore_case));
  app.add_option("--output", request.output,
                 "Write PREFIX-w.npy and PREFIX-v.npy, or with --svd -u, -s and -vh")
      ->type_name("PREFIX");
  app.add_flag("--json", request.json, "Print one JSON object");
  return examples::run_program(app, argc, argv, [&] { eig::run(request); });
}
