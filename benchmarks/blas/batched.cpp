// Batches of small products: in the second-level cache on a CPU, and from memory on a GPU.
#include <heddle/blas/plan.hpp>

#include "blas/common.hpp"
#include "blas/libraries.hpp"
#include "blas/peak.hpp"
#include "harness/roof.hpp"

#ifdef KOKKOS_ENABLE_CUDA
#include "blas/cublas.hpp"
#endif

namespace bench {
namespace {

using Data = Operands<Main, double>;

template <blas::Shapes Fixed, heddle::Policy P>
Runner planned(const std::shared_ptr<Data>& data) {
  const blas::Gemm<Main, double, Fixed, P> plan(Main(), data->e);
  return Data::runner(data, plan.choice().name,
                      [=] { plan(data->a, data->b, data->c, {.beta = 1}); });
}

[[maybe_unused]] BatchCalls clang_calls(int n) {
  auto* const run =
      libraries().back().find<void(Index, Index, const double*, const double*, double*)>("batched");
  if (!run) return {};
  return {{"FIXED", [=](Index count, const double* a, const double* b, double* c) {
             run(n, count, a, b, c);
           }}};
}

template <blas::Shapes Fixed>
Contest contest(int n, bool batch_fastest = false) {
  const Index count = (on_gpu ? 1536 << 20 : 192 << 10) / (3 * n * n * Index{sizeof(double)});
  const auto data = std::make_shared<Data>(blas::Extents{n, n, n, count}, batch_fastest);
  Contest contest{data->flops(data->calls()), planned<Fixed, heddle::Auto>(data), {}};
  if constexpr (on_gpu) {
#ifdef KOKKOS_ENABLE_CUDA
    // cuBLAS cannot take interleaved matrices, so it keeps its own layout.
    contest.peers.push_back(cublas::peer(batch_fastest ? std::make_shared<Data>(data->e) : data));
#endif
    contest.peers.push_back({"reference", {planned<heddle::any_size, heddle::Reference>(data)}});
    const Streams<double, 2, 1> streams{
        {data->a.data(), data->b.data()}, {data->c.data()}, count * n * n};
    contest.peers.push_back(roof<Main>(streams, data));
  } else {
    const auto add = [&](const char* name, const BatchCalls& calls) {
      Peer& peer = contest.peers.emplace_back(Peer{name, {}});
      for (const auto& named : calls) {
        peer.variants.push_back(Data::runner(data, named.first, [=, call = named.second] {
          call(count, data->a.data(), data->b.data(), data->c.data());
        }));
      }
    };
    add("libxsmm", libxsmm_calls(n));
    add("eigen", eigen_calls(n));
    add("kk", kokkos_kernels_calls(n));
    if (Fixed.m.exclusive) add("clang", clang_calls(n));
    contest.peers.push_back(peak<double>(contest.points));
  }
  return contest;
}

template <int N>
void add() {
  add_case(concat("batched-gemm/f64/n", N), [] { return contest<N>(N); },
           {{"libxsmm", 0.95}, {"eigen", 0.95}, {"kk", 0.95}, {"cublas", 1.2}});
  if (on_gpu) {
    add_case(concat("batched-gemm/f64/n", N, "/batch-fastest"), [] { return contest<N>(N, true); },
             {{"cublas", 1.2}});
  }
  add_case(concat("batched-gemm/f64/n", N, "/any-size"),
           [] { return contest<heddle::any_size>(N); });
}

}  // namespace

void add_batched_cases() { add<4>(), add<8>(), add<16>(), add<32>(); }

}  // namespace bench
