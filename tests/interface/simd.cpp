#include <catch2/catch_template_test_macros.hpp>
#include <cmath>

#include <heddle/simd.hpp>

#include "interface/support.hpp"

namespace interface::of_simd {

namespace simd = heddle::simd;
using Pack = simd::Pack<double, 2>;

static_assert(heddle::Real<float> && simd::Lanes<Pack> && simd::Lanes<float>);
static_assert(simd::InstructionSet<simd::Native> && simd::width<float, simd::Portable<>> == 4);
static_assert(std::same_as<simd::NumberOf<Pack>, Pack::value_type> &&
              simd::lanes_of<Pack> == Pack::size);
static_assert(std::same_as<Pack::mask_type, simd::Mask<double, 2>>);
#if defined(__AVX512VL__)
static_assert(std::same_as<simd::Native, simd::Avx512>);
#elif defined(__AVX2__) && defined(__FMA__)
static_assert(std::same_as<simd::Native, simd::Avx2>);
#elif defined(__aarch64__)
static_assert(std::same_as<simd::Native, simd::Neon>);
#endif

TEST_CASE("packs") {
  alignas(Pack) double numbers[] = {4, -9};
  simd::prefetch(numbers);
  Pack x = Pack::load(numbers);
  CHECK(simd::sum(simd::sqrt(simd::abs(x))) == 5);
  CHECK(simd::mul_add(x, x, Pack::load_first(numbers, 1))[0] == 20);
  CHECK(simd::lane(simd::max(x, Pack(0)) - simd::min(x, Pack(0)), 1) == 9);

  const auto low = Pack::mask_type::first(1);
  CHECK((simd::all(low ^ (x < 0)) && !simd::any(low & !low) && (low | (x >= 0))[0]));
  x = simd::select(low, -x * 2 / 4 + 1,
                   simd::from_lanes<Pack>([](int lane) { return 10.0 * lane; }));
  x.store(numbers);
  CHECK((numbers[0] == -1 && numbers[1] == 10));

  (((x += 1) *= 4) -= 2) /= 2;
  x.stream(numbers);
  simd::stream_fence();
  simd::set_lane(x, 0, 3.0);
  x.store_first(numbers, 1);
  CHECK((numbers[0] == 3 && numbers[1] == 21));
}

TEMPLATE_TEST_CASE("the tutorial's arithmetic is the same on packs and numbers", "", Pack, double) {
  using V = TestType;
  const V x = simd::select(V(-2) > V(0), V(1),
                           simd::sqrt(simd::abs(V(-16))) * 2.0 + simd::max(V(-1), V(0)));
  const V y = simd::from_lanes<V>([&](int n) { return std::log2(simd::lane(x, n)); });
  CHECK((simd::all(simd::min(x, y) == V(3)) && !simd::any(y > V(3))));
}

}  // namespace interface::of_simd
