#include <ceed.h>

#include <algorithm>
#include <memory>

#include <heddle/core/error.hpp>

#include "sem/peers.hpp"

#if !CEED_VERSION_GE(0, 12, 0)
#define CEED_BASIS_NONE CEED_BASIS_COLLOCATED
#endif

namespace bench {
namespace {

void require(int status) {
  if (status != 0) heddle::detail::fail("libCEED failed with status ", status);
}

/// The pointwise part. It is compiled here, for this CPU, as a libCEED user's own would be.
int apply_factors(void*, CeedInt q, const CeedScalar* const* in, CeedScalar* const* out) {
  const double* du = in[0];
  const double* g = in[1];
  double* flux = out[0];
#pragma omp simd
  for (CeedInt p = 0; p < q; ++p) {
    const double r = du[p], s = du[q + p], t = du[2 * q + p];
    flux[p] = g[p] * r + g[3 * q + p] * s + g[4 * q + p] * t;
    flux[q + p] = g[3 * q + p] * r + g[q + p] * s + g[5 * q + p] * t;
    flux[2 * q + p] = g[4 * q + p] * r + g[5 * q + p] * s + g[2 * q + p] * t;
  }
  return 0;
}

/// CEED's BK5: collocated quadrature, a strided restriction and no assembly.
class Poisson {
 public:
  Poisson() = default;
  Poisson(const Poisson&) = delete;
  Poisson& operator=(const Poisson&) = delete;

  ~Poisson() {
    CeedOperatorDestroy(&operator_);
    CeedQFunctionDestroy(&function_);
    for (CeedVector* vector : {&u_, &out_, &factors_}) CeedVectorDestroy(vector);
    for (CeedElemRestriction* layout : {&field_layout_, &factor_layout_})
      CeedElemRestrictionDestroy(layout);
    CeedBasisDestroy(&basis_);
    CeedDestroy(&ceed_);
  }

  void set_up(const char* back_end, const PoissonData& data) {
    require(CeedInit(back_end, &ceed_));
    const auto elements = static_cast<CeedInt>(data.elements);
    const CeedInt cube = data.lx * data.lx * data.lx;
    const CeedSize points = data.elements * cube;
    const CeedInt field_strides[] = {1, cube, cube};
    const CeedInt factor_strides[] = {1, cube, 6 * cube};
    require(CeedBasisCreateTensorH1Lagrange(ceed_, 3, 1, data.lx, data.lx, CEED_GAUSS_LOBATTO,
                                            &basis_));
    require(CeedElemRestrictionCreateStrided(ceed_, elements, cube, 1, points, field_strides,
                                             &field_layout_));
    require(CeedElemRestrictionCreateStrided(ceed_, elements, cube, 6, 6 * points, factor_strides,
                                             &factor_layout_));

    require(CeedVectorCreate(ceed_, points, &u_));
    require(CeedVectorCreate(ceed_, points, &out_));
    require(CeedVectorCreate(ceed_, 6 * points, &factors_));
    require(CeedVectorSetArray(u_, CEED_MEM_HOST, CEED_USE_POINTER, const_cast<double*>(data.u)));
    require(CeedVectorSetArray(out_, CEED_MEM_HOST, CEED_USE_POINTER, data.out));
    double* packed = nullptr;
    require(CeedVectorGetArrayWrite(factors_, CEED_MEM_HOST, &packed));
    for (std::int64_t n = 0; n < 6 * data.elements; ++n) {
      std::copy_n(data.factors[n % 6] + n / 6 * cube, cube, packed + n * cube);
    }
    require(CeedVectorRestoreArray(factors_, &packed));

    require(CeedQFunctionCreateInterior(ceed_, 1, apply_factors, __FILE__ ":apply_factors",
                                        &function_));
    require(CeedQFunctionAddInput(function_, "du", 3, CEED_EVAL_GRAD));
    require(CeedQFunctionAddInput(function_, "g", 6, CEED_EVAL_NONE));
    require(CeedQFunctionAddOutput(function_, "flux", 3, CEED_EVAL_GRAD));
    require(
        CeedOperatorCreate(ceed_, function_, CEED_QFUNCTION_NONE, CEED_QFUNCTION_NONE, &operator_));
    require(CeedOperatorSetField(operator_, "du", field_layout_, basis_, CEED_VECTOR_ACTIVE));
    require(CeedOperatorSetField(operator_, "g", factor_layout_, CEED_BASIS_NONE, factors_));
    require(CeedOperatorSetField(operator_, "flux", field_layout_, basis_, CEED_VECTOR_ACTIVE));
  }

  void operator()() const {
    require(CeedOperatorApply(operator_, u_, out_, CEED_REQUEST_IMMEDIATE));
  }

 private:
  Ceed ceed_ = nullptr;
  CeedBasis basis_ = nullptr;
  CeedElemRestriction field_layout_ = nullptr, factor_layout_ = nullptr;
  CeedVector u_ = nullptr, out_ = nullptr, factors_ = nullptr;
  CeedQFunction function_ = nullptr;
  CeedOperator operator_ = nullptr;
};

/// libCEED aborts when it is asked for a back end that it was built without, so the families to
/// try follow from its own default, which is the best that it has.
std::vector<std::string> back_ends() {
  Ceed ceed = nullptr;
  const char* resource = nullptr;
  require(CeedInit("/cpu/self", &ceed));
  require(CeedGetResource(ceed, &resource));
  const std::string best(resource);
  CeedDestroy(&ceed);

  std::vector<std::string> families{"/cpu/self/opt/"};
  if (const auto family = best.substr(0, best.rfind('/') + 1); family != families[0])
    families.push_back(family);
  std::vector<std::string> all;
  for (const std::string& family : families)
    all.insert(all.end(), {family + "serial", family + "blocked"});
  return all;
}

}  // namespace

NamedCalls libceed_calls(const PoissonData& data) {
  NamedCalls calls;
  for (const std::string& back_end : back_ends()) {
    const auto poisson = std::make_shared<Poisson>();
    poisson->set_up(back_end.c_str(), data);
    calls.emplace_back(back_end, [poisson] { (*poisson)(); });
  }
  return calls;
}

}  // namespace bench
