// Each word of the vocabulary, against what it should compute.
#include <catch2/catch_template_test_macros.hpp>
#include <numeric>
#include <random>

#include "support/errors.hpp"
#include "support/gpu.hpp"

namespace vocabulary {

struct Plain {
  static constexpr int max_threads = 256;
};

template <class K>
void run(const Gpu& gpu, int blocks, simt::Shape shape, const K& kernel) {
  simt::Launcher<Gpu, K>(gpu, shape)(blocks, kernel);
}

std::vector<double> whole_numbers(int count, unsigned seed) {
  std::minstd_rand engine(seed);
  std::vector<double> values(count);
  for (double& value : values) value = static_cast<int>(engine() % 41) - 20;
  return values;
}

/// Each block reverses its part through the end of a shared array.
struct Reverse : Plain {
  double* data;
  int size;

  template <class B>
  HEDDLE_SIMT void operator()(B& block) const {
    block.template shared<float>(3);
    const auto array = block.template shared<double>(size);
    double& mine = data[block.index() * block.threads() + block.thread()];
    array.store(size - 1 - block.thread(), mine);
    block.sync();
    mine = array.load(size - block.threads() + block.thread());
  }
};

/// Writes a warp's sum, a neighbour's value by shuffle, and another's through shared memory.
struct Exchange : Plain {
  int* out;

  template <class B>
  HEDDLE_SIMT void operator()(B& block) const {
    const int t = block.warp() * block.warp_size() + block.lane();
    int sum = t;
    for (int mask = 1; mask < block.warp_size(); mask *= 2) sum += block.shuffle_xor(sum, mask);
    out[3 * t] = sum;
    out[3 * t + 1] =
        static_cast<int>(block.shuffle(t * 1.0, (block.lane() + 1) % block.warp_size()));
    const auto array = block.template shared<int>(block.threads());
    array.store(t, t);
    block.sync_warp();
    out[3 * t + 2] = array.load(t ^ 5);
  }
};

/// Group g sums its values, and passes them on through shared memory, g % 3 times.
struct InGroups : Plain {
  int* out;
  int width;

  template <class B>
  HEDDLE_SIMT void operator()(B& block) const {
    int* const row = block.template shared<int>(block.threads()).pointer();
    const int t = block.thread();
    int sum = t, passed = t;
    for (int turn = 0; turn < t / width % 3; ++turn) {
      for (int mask = 1; mask < width; mask *= 2)
        sum += block.shuffle_xor_in_group(sum, mask, width);
      row[t] = passed;
      block.sync_group(width);
      passed = row[t - t % width + (t + 1) % width];
      block.sync_group(width);
    }
    out[2 * t] = sum, out[2 * t + 1] = passed;
  }
};

/// C += A B on row-major matrices, one set for each product.
template <class I>
struct Multiply {
  static constexpr int max_threads = I::lanes;
  static constexpr simt::Features features = I::features;
  const double *a, *b;
  double* c;

  template <class B>
  HEDDLE_SIMT void operator()(B& block) const {
    using T = typename I::Scalar;
    const auto at = [](simt::Entry entry, int rows, int columns) {
      return (entry.product * rows + entry.row) * columns + entry.column;
    };
    const int lane = block.lane();
    T sum[I::results];
    for (int n = 0; n < I::results; ++n) sum[n] = static_cast<T>(c[at(I::c(lane, n), I::m, I::n)]);
    block.mma(I{}, static_cast<T>(a[at(I::a(lane), I::m, I::k)]),
              static_cast<T>(b[at(I::b(lane), I::k, I::n)]), sum);
    for (int n = 0; n < I::results; ++n) c[at(I::c(lane, n), I::m, I::n)] = sum[n];
  }
};

/// x = M x for each line of N values.
template <class I, int N>
struct MultiplyLines {
  static constexpr int max_threads = I::lanes;
  static constexpr simt::Features features = I::features;
  using T = typename I::Scalar;
  using Product = simt::LineProduct<I, N>;
  const T* matrix;
  T* lines;

  template <class B>
  HEDDLE_SIMT void operator()(B& block) const {
    T* line = lines + N * Product::line(block.lane());
    T x[Product::held], y[Product::held] = {};
    for (int n = 0; n < Product::held; ++n) {
      const int at = Product::position(block.lane(), n);
      x[n] = at < N ? line[at] : 7;
    }
    Product(block.lane(), matrix, N, 1).add(block, x, y);
    for (int n = 0; n < Product::held; ++n) {
      if (const int at = Product::position(block.lane(), n); at < N) line[at] = y[n];
    }
  }
};

template <class I, int N>
void check_lines(const Gpu& gpu) {
  using T = typename I::Scalar;
  const auto m = whole_numbers(N * N, 1), x = whole_numbers(N * I::lanes / I::k, 2);
  std::vector<T> expected(x.size());
  for (std::size_t p = 0; p < x.size(); ++p) {
    for (int l = 0; l < N; ++l) expected[p] += static_cast<T>(m[p % N * N + l] * x[p / N * N + l]);
  }
  const auto matrix = to_gpu(std::vector<T>(m.begin(), m.end()));
  const auto lines = to_gpu(std::vector<T>(x.begin(), x.end()));
  run(gpu, 1, {I::lanes}, MultiplyLines<I, N>{matrix.data(), lines.data()});
  CHECK(to_vector(lines) == expected);
}

/// Sums three rows of 64, which arrive one after another in one buffer, a half from each warp.
struct SumRows {
  static constexpr int max_threads = 64;
  static constexpr simt::Features features{.bulk_copies = true};
  const double* rows;
  double* out;

  template <class B>
  HEDDLE_SIMT void operator()(B& block) const {
    const auto barrier = block.barrier();
    const auto row = block.template shared<double>(64);
    if (block.thread() == 0) block.init(barrier, 2);
    double sum = 0;
    for (int phase = 0; phase < 3; ++phase) {
      block.sync();
      if (block.lane() == 0) {
        block.expect(barrier, 32 * 8);
        block.copy_async(row, block.thread(), rows + 64 * phase + block.thread(), 32, barrier);
      }
      block.wait(barrier, phase);
      sum += row.load(63 - block.thread());
    }
    out[63 - block.thread()] = sum;
  }
};

TEST_CASE("threads exchange values through shared memory, however large") {
  const Gpu gpu = EACH_GPU();
  const int most = simt::device_of(gpu).shared_bytes;
  const int size = GENERATE_COPY(100, most / 8 - 2);
  auto expected = whole_numbers(300, 1);
  const auto data = to_gpu(expected);
  run(gpu, 3, {100, 16 + 8 * size}, Reverse{{}, data.data(), size});
  for (auto part = expected.begin(); part != expected.end(); part += 100)
    std::reverse(part, part + 100);
  CHECK(to_vector(data) == expected);
}

TEST_CASE("lanes exchange values within their warp") {
  const Gpu gpu = EACH_GPU();
  const int width = simt::device_of(gpu).warp_size;
  const GpuArray<int> out("out", 3 * 128);
  run(gpu, 1, {128, 4 * 128}, Exchange{{}, out.data()});
  std::vector<int> expected;
  for (int t = 0; t < 128; ++t) {
    const int first = t - t % width;
    expected.insert(expected.end(),
                    {width * first + width * (width - 1) / 2, first + (t + 1) % width, t ^ 5});
  }
  CHECK(to_vector(out) == expected);
}

TEST_CASE("the groups of a warp go their own ways") {
  const Gpu gpu = EACH_GPU();
  for (const int width : {1, 4, 16, 32}) {
    if (width > simt::device_of(gpu).warp_size) continue;
    const GpuArray<int> out("out", 2 * 128);
    run(gpu, 1, {128, 4 * 128}, InGroups{{}, out.data(), width});
    std::vector<int> expected;
    for (int t = 0; t < 128; ++t) {
      const int first = t - t % width, turns = t / width % 3;
      const int sum = width * first + width * (width - 1) / 2;
      expected.insert(expected.end(), {turns == 0   ? t
                                       : turns == 1 ? sum
                                                    : width * sum,
                                       first + (t + turns) % width});
    }
    CHECK(to_vector(out) == expected);
  }
}

TEMPLATE_TEST_CASE("a matrix instruction multiplies, alone and on lines", "", simt::cuda::Dmma8x8x4,
                   simt::hip::Mfma16x16x4<float>, simt::hip::Mfma16x16x4<double>,
                   simt::hip::Mfma4x4x4) {
  using I = TestType;
  const Gpu gpu = gpu_with(I::features);
  const auto a = whole_numbers(I::lanes, 1), b = whole_numbers(I::lanes, 2);
  auto expected = whole_numbers(I::lanes * I::results, 3);
  const auto on_a = to_gpu(a), on_b = to_gpu(b), on_c = to_gpu(expected);
  run(gpu, 1, {I::lanes}, Multiply<I>{on_a.data(), on_b.data(), on_c.data()});
  for (int p = 0; p < std::ssize(expected); ++p) {
    const int row = p / I::n, product = row / I::m;
    for (int k = 0; k < I::k; ++k) {
      expected[p] += a[row * I::k + k] * b[(product * I::k + k) * I::n + p % I::n];
    }
  }
  CHECK(to_vector(on_c) == expected);

  check_lines<I, 3>(gpu);
  check_lines<I, 8>(gpu);
  check_lines<I, 18>(gpu);
}

TEST_CASE("bulk copies arrive phase after phase") {
  const Gpu gpu = gpu_with(SumRows::features);
  const auto rows = whole_numbers(3 * 64, 1);
  const auto given = to_gpu(rows);
  const GpuArray<double> out("out", 64);
  run(gpu, 1, {64, simt::barrier_bytes + 8 * 64}, SumRows{given.data(), out.data()});
  std::vector<double> expected(64);
  for (int p = 0; p < 3 * 64; ++p) expected[p % 64] += rows[p];
  CHECK(to_vector(out) == expected);
}

TEST_CASE("a launch that the device cannot take is an error that says why") {
  const Gpu gpu = EACH_GPU();
  const simt::Device device = simt::device_of(gpu);
  CHECK_ERROR(run(gpu, 1, {512}, Reverse{}), "it needs 512 threads in a block");
  CHECK_ERROR(run(gpu, 1, {64, device.shared_bytes + 1}, Reverse{}), "bytes of shared memory, and");
  CHECK_ERROR((simt::Launcher<Gpu, Reverse>(gpu, {64})(std::int64_t{1} << 31, {})),
              "it needs 2147483648 blocks");
  if (device.features.matrix_cores) {
    CHECK_ERROR(run(gpu, 1, {64}, SumRows{}), "it needs bulk asynchronous copies, which gfx");
  } else {
    CHECK_ERROR(run(gpu, 1, {64}, Multiply<simt::hip::Mfma4x4x4>{}), "it needs matrix cores");
  }

  const simt::Code from_older_ptx{64, simt::cuda::features_of(80)};
  CHECK(simt::detail::unsupported_reason({"sm_90", 32, 1024, 0, simt::cuda::features_of(90)},
                                         from_older_ptx, SumRows::features, {64}) ==
        "it was compiled for an architecture without bulk asynchronous copies");
}

}  // namespace vocabulary
