#include "batched/support.hpp"

#include <cmath>
#include <limits>

Dense Samples::random(Index m, Index n) {
  std::uniform_real_distribution<double> part(-1, 1);
  Dense a{m, n};
  for (auto& x : a.entries) x = {part(random_), complex_ ? part(random_) : 0};
  return a;
}

Dense Samples::unitary(Index n) {
  Dense q = random(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index step = 0; step < 2 * j + 2; ++step) {  // Gram and Schmidt, twice
      const Index k = step % (j + 1);
      std::complex<double> dot = 0;
      for (Index i = 0; i < n; ++i) dot += std::conj(q(i, k)) * q(i, j);
      for (Index i = 0; i < n; ++i)
        q(i, j) = k == j ? q(i, j) / std::sqrt(dot.real()) : q(i, j) - dot * q(i, k);
    }
  }
  return q;
}

Dense Samples::positive_definite(Index n) {
  std::vector<double> values(n);
  for (double& value : values) value = std::uniform_real_distribution<double>(0.5, 2)(random_);
  const Dense q = unitary(n);
  return (q.times_diagonal(values) * q.adjoint()).hermitian();
}

std::vector<Sample> Samples::families(Index m, Index n, bool hermitian) {
  const Index k = std::min(m, n);
  const double ulp = precision_.ulp;
  const Dense u = unitary(m),
              vh = hermitian ? u.adjoint().block(0, 0, k, n) : unitary(n).block(0, 0, k, n);
  const auto tidy = [&](const Dense& a) { return hermitian ? a.hermitian() : a; };
  std::vector<Sample> plain;

  const auto spectrum = [&](const std::string& name, bool signs, const auto& value) {
    std::vector<double> values(k);
    for (Index j = 0; j < k; ++j) {
      values[j] = value(j, static_cast<double>(j) / static_cast<double>(std::max<Index>(k - 1, 1)));
      if (hermitian && signs && random_() % 2 == 0) values[j] = -values[j];
    }
    Dense diagonal{m, n};
    for (Index j = 0; j < k; ++j) diagonal(j, j) = values[j];
    const Dense full = tidy(u.times_diagonal(values) * vh);
    std::ranges::sort(values);
    plain.push_back({"diagonal " + name, diagonal, values});
    plain.push_back({name, full, values});
  };
  spectrum("zero", false, [](Index, double) { return 0; });
  spectrum("ones", false, [](Index, double) { return 1; });
  spectrum("even", true, [&](Index, double t) { return 1 - t * (1 - ulp); });
  spectrum("geometric", true, [&](Index, double t) { return std::pow(ulp, t); });
  spectrum("one large", true, [&](Index j, double) { return j == 0 ? 1 : ulp; });
  spectrum("one small", true, [&](Index j, double) { return j == k - 1 ? ulp : 1; });
  spectrum("half the rank", false, [](Index j, double) { return j % 2; });
  spectrum("close", false, [&](Index j, double) { return 1 + static_cast<double>(j) * 3 * ulp; });

  const auto pattern = [&](const std::string& name, const auto& entry) {
    Dense a = random(m, n);
    for (Index at = 0; at < m * n; ++at) a.entries[at] = entry(at % m, at / m, a.entries[at]);
    plain.push_back({name, tidy(a)});
  };
  using Z = std::complex<double>;
  const auto next_to = [&](Index i, Index j) { return hermitian ? i == j + 1 : j == i + 1; };
  const auto graded = [&](Index steps) {
    return std::pow(ulp, 4 * static_cast<double>(steps) / static_cast<double>(m + n));
  };
  pattern("random", [](Index, Index, Z x) { return x; });
  pattern("all ones", [](Index, Index, Z) { return Z(1); });
  pattern("graded down", [&](Index i, Index j, Z x) { return x * graded(i + j); });
  pattern("graded up", [&](Index i, Index j, Z x) { return x * graded(m + n - 2 - i - j); });
  pattern("zero diagonal", [&](Index i, Index j, Z x) { return next_to(i, j) ? x : 0; });
  pattern("split", [&](Index i, Index j, Z x) {
    return (i == j && i % 4 != 1) || (next_to(i, j) && j % 5 != 2) ? x : 0;
  });
  pattern("glued", [&](Index i, Index j, Z) {
    return Z(i == j                    ? std::abs(static_cast<double>(i % 7) - 3) / 4
             : !next_to(i, j)          ? 0
             : std::max(i, j) % 7 == 0 ? std::sqrt(ulp)
                                       : 0.25);
  });
  pattern("wild", [&](Index i, Index j, Z x) {
    return i == 0 && j == 0 ? 1 : x * std::pow(precision_.least_normal, std::abs(x.real()));
  });

  std::vector<Sample> all = plain;
  const int low = std::ilogb(precision_.least_normal), spare = 2 + std::ilogb(m + n + 1);
  const int exponents[] = {low / 2, -low / 2, low - std::ilogb(ulp), -low - spare, low};
  for (std::size_t at = 2; at < plain.size(); ++at) {
    const int exponent = exponents[(at + m) % std::size(exponents)];
    Sample sample{plain[at].name + " times 2^" + std::to_string(exponent),
                  plain[at].a.scaled(exponent), plain[at].values};
    for (double& value : sample.values) value = std::ldexp(value, exponent);
    all.push_back(sample);
  }
  if (emulated && m * n > 16 * 16) {  // a third of them, and another third the next time
    int at = turn_++;
    std::erase_if(all, [&](const Sample&) { return at++ % 3 != 0; });
  }
  return all;
}

std::vector<NamedRoute> routes(bool two_stages) {
  const auto blocked = [](int stages_from, int leaf, int fused) {
    return heddle::Settings{{settings::tune_eigh_lanes_up_to, 0},
                            {settings::tune_eigh_values_lanes_up_to, 0},
                            {settings::tune_svd_lanes_up_to, 0},
                            {settings::tune_svd_values_lanes_up_to, 0},
                            {settings::tune_two_stage_from, stages_from},
                            {settings::tune_two_stage_values_from, stages_from},
                            {settings::tune_stedc_recursion_threshold, leaf},
                            {settings::tune_sytrd_fuse_panel_update, fused},
                            {settings::tune_sytrd_block_size, 3},
                            {settings::tune_gebrd_block_size, 3},
                            {settings::tune_ormqr_block_size, 5},
                            {settings::tune_sy2sb_bandwidth, 6},
                            {settings::tune_sy2sb_ormqr_nb, 4},
                            {settings::tune_sb2st_back_tile, 1},
                            {settings::tune_thread_up_to, 0},
                            {settings::tune_eigh_warp_up_to, 0},
                            {settings::tune_svd_warp_up_to, 0},
                            {settings::tune_latrd_wg_hint, 64},
                            {settings::tune_sb2st_back_subs, 4},
                            {settings::tune_stedc_merge_variant, fused ? "fused_cta" : "fused"},
                            {settings::tune_stedc_threads_per_root, fused ? 1 : 4},
                            {settings::tune_stedc_wg_multiplier, 1}};
  };
  std::vector<NamedRoute> all{{"shipped", {}}, {"blocked", blocked(9999, 4, 0)}};
  if (two_stages) all.push_back({"two stages", blocked(0, 16, 1)});
  return all;
}

void check_ratios(const examples::Ratios& ratios) {
  CHECK(ratios.residual < ratios.limit);
  CHECK(ratios.orthogonality < ratios.limit);
}

void check_values(const std::vector<double>& found, const std::vector<double>& right, Index n,
                  Precision precision) {
  REQUIRE(found.size() == right.size());
  double most = precision.least_normal, error = 0;
  for (std::size_t k = 0; k < found.size(); ++k) {
    most = std::max(most, std::abs(right[k]));
    if (!(std::abs(found[k] - right[k]) <= error) && !std::isnan(error))
      error = std::abs(found[k] - right[k]);
  }
  CHECK(error / most / precision.ulp <= examples::Ratios::limit * static_cast<double>(n));
}

void check_close(const Dense& x, const Dense& y, Precision precision) {
  REQUIRE((x.m == y.m && x.n == y.n));
  const double size = std::max(y.norm(), precision.least_normal);
  CHECK((x - y).norm() / size / precision.ulp <=
        examples::Ratios::limit * static_cast<double>(std::max(x.m, x.n)));
}

double determinant(Dense a) {
  double product = 1;
  for (Index k = 0; k < a.n; ++k) {
    Index pivot = k;
    for (Index i = k; i < a.n; ++i) pivot = std::abs(a(i, k)) > std::abs(a(pivot, k)) ? i : pivot;
    for (Index j = 0; j < a.n; ++j) std::swap(a(k, j), a(pivot, j));
    product *= (pivot == k ? 1 : -1) * a(k, k).real();
    for (Index j = k + 1; j < a.n; ++j) {
      for (Index i = k + 1; i < a.n; ++i) a(i, j) -= a(i, k) / a(k, k) * a(k, j);
    }
  }
  return product;
}

bool all_nan(const Dense& a) {
  return std::ranges::all_of(a.entries, [](auto x) { return std::isnan(x.real()); });
}
