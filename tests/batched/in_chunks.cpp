// How the GPU benchmark keeps a peer that refuses a whole batch.
#include "batched/in_chunks.hpp"

#include <catch2/catch_test_macros.hpp>
#include <new>

TEST_CASE("a peer that refuses a long batch, or lacks the memory, gets it in chunks") {
  std::vector<double> a(1001), w(1001);
  const bench::Problem<double> all{bench::Kind::eigh, false,    1,        1001,    a.data(),
                                   nullptr,           w.data(), a.data(), a.data()};
  const auto limited = [](bench::Index memory, bench::Index batch) {
    return [=](const bench::Problem<double>& most) {
      if (most.count > memory) throw std::bad_alloc();
      return [=](const bench::Problem<double>& p) {
        if (p.count > batch) throw std::runtime_error("refused");
        for (bench::Index k = 0; k < p.count; ++k) p.w[k] += 1;
      };
    };
  };
  const auto prove = [](const std::function<void()>& run) { run(); };
  bench::Ways ways;
  add_in_chunks(ways, "never", all, limited(0, 0), prove);
  add_in_chunks(ways, "whole", all, limited(1001, 1001), prove);
  add_in_chunks(ways, "parts", all, limited(600, 200), prove);
  REQUIRE(ways.size() == 2);
  CHECK((ways[0].first == "whole" && ways[1].first == "parts in chunks of 126"));
  CHECK(w == std::vector(1001, 2.0));
}
