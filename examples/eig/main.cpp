// heddle-eig: solves the matrices in a file, and checks the results.
#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <iostream>
#include <list>
#include <nlohmann/json.hpp>
#include <string>

#include <heddle/backends/files/arrays.hpp>

#include "common/dense.hpp"
#include "common/memory.hpp"
#include "common/program.hpp"
#include "eig/solve.hpp"

namespace eig {
namespace {

using examples::Dense;
using heddle::Status;
using heddle::detail::fail;
using heddle::files::Index;
using heddle::files::Matrices;
using Json = nlohmann::ordered_json;

struct Request {
  std::string file, precision, triangle, output;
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

/// The entries, the solver's input and results, and for one matrix its workspace and checks.
void check_memory(const Matrices& x) {
  const auto entries = static_cast<double>(x.m * x.n),
             values = static_cast<double>(std::min(x.m, x.n));
  const double bytes =
      static_cast<double>(x.count) * (entries * (x.complex ? 64 : 40) + 40 * values + 400) +
      160 * entries;
  examples::check_fit(bytes, "its matrices");
  examples::check_fit(bytes, "its matrices", examples::process_bytes(), "this process may have");
}

Matrices read(const Request& request) {
  if (std::filesystem::is_regular_file(request.file)) {
    examples::check_fit(2.0 * static_cast<double>(std::filesystem::file_size(request.file)),
                        request.file + ": its bytes");
  }
  Matrices x = heddle::files::read_matrices(request.file, check_memory);
  if (!request.svd && x.m != x.n)
    fail(request.file, ": a matrix of ", x.m, " x ", x.n, " has no eigenvalues; try --svd");
  return x;
}

std::vector<std::string> outputs_of(const Request& request) {
  std::vector<std::string> paths;
  if (request.output.empty()) return paths;
  for (const char* name : request.svd ? std::vector{"u", "s", "vh"} : std::vector{"v", "w"})
    paths.push_back(request.output + '-' + name + ".npy");
  return paths;
}

/// In the order of `outputs_of`. No file is replaced until all are whole.
template <heddle::AnyView... Views>
void write(const Request& request, const Matrices& x, const Views&... views) {
  const std::vector<std::string> paths = outputs_of(request);
  std::list<heddle::detail::Draft> drafts;
  const auto add = [&]<heddle::AnyView View>(const View& view) {
    if (drafts.size() == paths.size()) return;
    heddle::files::detail::print_npy(drafts.emplace_back(paths[drafts.size()]), view, x.batch);
    drafts.back().finish();
  };
  (add(views), ...);
  for (auto& draft : drafts) draft.commit();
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

/// It allows for the roundings of a product such as Q D Q^H. Each entry is judged beside its own
/// row and column, so that a penalty elsewhere hides nothing.
bool is_hermitian(const Dense& a, examples::Precision precision) {
  const Dense lower = a.hermitian();
  if (!std::isfinite(largest_part(lower.entries))) return true;
  std::vector<double> roots(a.n);
  for (Index j = 0; j < a.n; ++j)
    roots[j] = std::sqrt(largest_part(std::span(lower.entries).subspan(j * a.n, a.n)));
  const double slack = 16 * std::sqrt(a.n) * precision.ulp;
  for (Index j = 0; j < a.n; ++j) {
    for (Index i = j; i < a.n; ++i) {
      if (!(std::abs(a(i, j) - std::conj(a(j, i))) <= slack * roots[i] * roots[j])) return false;
    }
  }
  return true;
}

void check_fit_for_float(const Matrices& x) {
  using Limits = std::numeric_limits<float>;
  for (Index b = 0, size = x.m * x.n; b < x.count && !x.single_precision; ++b) {
    const double most = largest_part(std::span(x.entries).subspan(b * size, size));
    if (std::isfinite(most) && most > 0 && (most < Limits::min() || most > Limits::max()))
      fail("matrix ", b, " is too ", most > 1 ? "large" : "small", " for f32; try --precision f64");
  }
}

/// Matrix b, with what an eigenproblem is to read in its lower triangle.
Dense matrix_of(const Request& request, const Matrices& x, Index b, examples::Precision precision) {
  const auto first = x.entries.begin() + b * x.m * x.n;
  Dense a{x.m, x.n, {first, first + x.m * x.n}};
  if (x.single_precision) precision = examples::precision_of<float>();
  if (!request.svd && request.triangle.empty() && !is_hermitian(a, precision)) {
    fail(request.file, ": matrix ", b, " is not symmetric", x.complex ? " (Hermitian)" : "",
         "; name the half that counts with --triangle lower or upper, or try --svd");
  }
  return request.triangle == "upper" ? a.adjoint() : a;
}

template <heddle::RealOrComplex S>
Report solve(const Request& request, const Matrices& x) {
  constexpr auto precision = examples::precision_of<S>();
  const Batch<S> a("a", x.count, x.m, x.n);
  for (Index b = 0; b < x.count; ++b) matrix_of(request, x, b, precision).copy_to(a, b);
  const auto [kernel, u, s, vh, status] = request.svd ? svd<S>(a) : eigh<S>(a);
  write(request, x, u, s, vh);
  Report report{kernel};
  for (Index b = 0; b < x.count; ++b) {
    const Dense given = Dense::of(a, b), left = Dense::of(u, b);
    const auto values = examples::values_of(s, b);
    report.results.push_back(
        {status(b), values,
         request.svd ? ratios(given, left, values, Dense::of(vh, b), precision)
                     : ratios(given.hermitian(), left, values, left.adjoint(), precision)});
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
  for (const std::string& path : outputs_of(request)) {
    std::error_code absent;
    if (std::filesystem::equivalent(request.file, path, absent))
      fail("--output ", request.output, " would write over the input");
    if (!std::filesystem::is_fifo(path, absent)) const heddle::detail::Draft trial(path);
  }
  const Matrices x = read(request);
  const bool single = request.precision.empty() ? x.single_precision : request.precision == "f32";
  if (single) check_fit_for_float(x);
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
  auto* const svd =
      app.add_flag("--svd", request.svd, "Find the thin singular value decomposition");
  app.add_option("--triangle", request.triangle, "Read only this half of each matrix")
      ->transform(CLI::IsMember({"lower", "upper"}, CLI::ignore_case))
      ->excludes(svd);
  app.add_option("--precision", request.precision,
                 "By default f32 if the file holds that, and else f64")
      ->transform(CLI::IsMember({"f32", "f64"}, CLI::ignore_case));
  app.add_option("--output", request.output,
                 "Write PREFIX-w.npy and PREFIX-v.npy, or with --svd -u, -s and -vh")
      ->type_name("PREFIX");
  app.add_flag("--json", request.json, "Print one JSON object");
  return examples::run_program(app, argc, argv, [&] { eig::run(request); });
}
