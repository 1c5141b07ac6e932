// Puts Heddle's gemm and packm microkernels into a packaged BLIS 0.9 or 2, at run time. It edits
// BLIS's context for the whole process, so call it once, before anything else uses BLIS.
#pragma once

// BLIS defines VOID, which Kokkos uses as a name.
#pragma push_macro("VOID")
#include <blis.h>
#pragma pop_macro("VOID")

#include <set>
#include <string>
#include <vector>

#include <heddle/backends/blis/kernels.hpp>
#include <heddle/blas/family.hpp>
#include <heddle/core/setting.hpp>

namespace heddle::blis {

struct Options {
  bool count = false;       ///< for `calls`; threads then contend for the counters
  bool small_sizes = true;  ///< false: BLIS keeps its own unpacked kernels for small products
};

struct Calls {
  blas::Index gemm, packm;
};

/// How often BLIS has called Heddle's kernels for T, if they were installed with `count`.
template <Real T>
Calls calls() {
  return {detail::Slot<T>::gemm_calls, detail::Slot<T>::packm_calls};
}

namespace detail {

static_assert(sizeof(dim_t) == sizeof(Index), "Heddle: BLIS must have 64-bit integers inside");

template <std::copyable F>
void_fp untyped(F function) {
  return reinterpret_cast<void_fp>(function);
}

/// BLIS's own trsm kernels assume its own tile, so they give way to its reference ones.
template <Real T>
void set_kernels(num_t type, cntx_t* context, bool small_sizes) {
  const bool rows = Slot<T>::kernel.along == blas::Along::n;
  const auto solves = {BLIS_GEMMTRSM_L_UKR, BLIS_GEMMTRSM_U_UKR, BLIS_TRSM_L_UKR, BLIS_TRSM_U_UKR};
  cntx_t plain;
#if defined(BLIS_VERSION_MAJOR) && BLIS_VERSION_MAJOR >= 2
  bli_cntx_init(&plain);
  bli_gks_init_ref_cntx(&plain);
  for (const auto id : solves) {
    bli_cntx_set_ukr_dt(bli_cntx_get_ukr_dt(type, id, &plain), type, id, context);
  }
  bli_cntx_free(&plain);
  bli_cntx_set_ukr_dt(untyped(Slot<T>::gemm), type, BLIS_GEMM_UKR, context);
  bli_cntx_set_ukr_dt(untyped(Slot<T>::packm_2), type, BLIS_PACKM_KER, context);
  bli_cntx_set_ukr_pref_dt(rows, type, BLIS_GEMM_UKR_ROW_PREF, context);
  for (const auto id : {BLIS_BBM, BLIS_BBN}) bli_cntx_set_blksz_def_dt(type, id, 1, context);
  for (const auto id : {BLIS_MT, BLIS_NT, BLIS_KT}) {
    if (small_sizes) bli_cntx_set_blksz_def_dt(type, id, 0, context);
  }
#else
  bli_gks_init_ref_cntx(&plain);
  for (const auto id : solves) {
    bli_cntx_set_l3_nat_ukrs(1, id, type, bli_cntx_get_l3_nat_ukr_dt(type, id, &plain), rows,
                             context);
  }
  bli_cntx_set_l3_nat_ukrs(1, BLIS_GEMM_UKR, type, untyped(Slot<T>::gemm), rows, context);
  const int widths[] = {Slot<T>::kernel.mr, Slot<T>::kernel.nr};
  for (const int width : widths) {
    if (width >= BLIS_NUM_PACKM_KERS) continue;  // BLIS packs wider panels itself
    bli_cntx_set_packm_kers(1, width, type, untyped(Slot<T>::packm_0), context);
  }
  for (const auto id : {BLIS_MT, BLIS_NT, BLIS_KT}) {
    if (small_sizes) bli_blksz_set_def(0, type, bli_cntx_get_l3_sup_thresh(id, context));
  }
#endif
}

template <Real T>
void check_installable(const AnyMicrokernel<T>& kernel) {
  if (Slot<T>::kernel.mr != 0) heddle::detail::fail("BLIS already has a kernel of Heddle's");
#if !defined(BLIS_VERSION_MAJOR) || BLIS_VERSION_MAJOR < 2
  if (kernel.nr == 1)
    heddle::detail::fail("nr must be over 1, or BLIS 0.9's complex trsm is wrong");
#endif
  if (Index{kernel.mr} * kernel.nr * sizeof(T) > BLIS_STACK_BUF_MAX_SIZE) {
    heddle::detail::fail("a tile of ", kernel.mr, " x ", kernel.nr, " must fit in this BLIS's ",
                         BLIS_STACK_BUF_MAX_SIZE, " bytes");
  }
}

}  // namespace detail

template <Real T>
void install(const blas::AnyMicrokernel<T>& kernel, const Options& options = {}) {
  detail::check_installable(kernel);
  constexpr num_t type = sizeof(T) == 4 ? BLIS_FLOAT : BLIS_DOUBLE;
  bli_init();
  auto* const context = const_cast<cntx_t*>(bli_gks_query_cntx());
  detail::Slot<T>::kernel = kernel;
  detail::Slot<T>::counting = options.count;
  detail::set_kernels<T>(type, context, options.small_sizes);
  const auto set = [&](auto id, blas::Index size) {
    bli_cntx_set_blksz_def_dt(type, id, size, context);
    bli_cntx_set_blksz_max_dt(type, id, size, context);
  };
  const auto [mc, kc, nc] = detail::blocking_of(kernel, blas::detail::machine_caches());
  set(BLIS_MR, kernel.mr), set(BLIS_NR, kernel.nr);
  set(BLIS_MC, mc), set(BLIS_KC, kc), set(BLIS_NC, nc);
}

namespace detail {

/// The kernel that BLIS_MR_D and BLIS_NR_D, or their _S forms, ask for: without them, the first.
template <Real T>
blas::AnyMicrokernel<T> chosen_from(const std::vector<blas::AnyMicrokernel<T>>& kernels) {
  const auto side = [](std::string_view name) {
    return Setting{
        .name = name, .type = Setting::Type::integer, .max = 4096, .fallback = "0", .help = {}};
  };
  const Setting rows = side(sizeof(T) == 4 ? "BLIS_MR_S" : "BLIS_MR_D");
  const Setting columns = side(sizeof(T) == 4 ? "BLIS_NR_S" : "BLIS_NR_D");
  const int mr = read(rows).integer, nr = read(columns).integer;
  blas::AnyMicrokernel<T> kernel{};
  if (find_shape<T>(kernels, mr, nr, kernel)) return kernel;

  std::set<std::pair<int, int>> shapes;
  for (const auto& other : kernels) shapes.emplace(other.mr, other.nr);
  std::string largest;
  for (auto at = shapes.begin(); at != shapes.end(); ++at) {
    if (std::next(at) != shapes.end() && std::next(at)->first == at->first) continue;
    largest += heddle::detail::concat(largest.empty() ? "" : ", ", at->first, 'x', at->second);
  }
  heddle::detail::fail("no kernel has ", rows.name, '=', mr, " and ", columns.name, '=', nr,
                       ", where 0 is any; the largest tiles, which may be turned, are ", largest);
}

}  // namespace detail

/// Installs both types, from every shape that fits. That compiles the whole family.
template <blas::Available Isa = blas::isa::Native>
void install(const Options& options = {}) {
  const auto choose = []<Real T>(T) {
    auto kernels = blas::family<Isa, T>();
    kernels.insert(kernels.begin(), blas::Microkernel<Isa, T>::any());
    const auto kernel = detail::chosen_from(kernels);
    detail::check_installable(kernel);
    return kernel;
  };
  const auto for_float = choose(1.0F);
  install(choose(1.0), options);
  install(for_float, options);
}

}  // namespace heddle::blis
