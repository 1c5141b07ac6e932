#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <thread>

#include "c/support.hpp"

namespace {
std::atomic<long> allocations = 0;
}

// The library's allocations come here too. nvcc would also replace the device's operators.
#ifndef __CUDA_ARCH__
void* operator new[](std::size_t size) {
  ++allocations;
  return operator new(size);
}
void operator delete[](void* memory) noexcept { operator delete(memory); }
void operator delete[](void* memory, std::size_t) noexcept { operator delete(memory); }
#endif

namespace from_c {
namespace {

std::vector<double> eigenvalues(const Owned<double>& given, heddle_plan* plan = nullptr) {
  const Owned<double> a = given;  // NOLINT(performance-*): each thread writes its own descriptor
  Owned<double> w{a.extents[0], a.extents[1]};
  const bool right = heddle_eigh(plan, a, nullptr, w, nullptr, nullptr, 0, 0) == HEDDLE_OK;
  return right ? w.values : std::vector<double>{};
}

}  // namespace

TEST_CASE("the number of threads changes no bit, and many threads may call at once") {
  const auto a = definite<double>(500, 12);
  REQUIRE(heddle_set_threads(1) == HEDDLE_OK);
  CHECK(heddle_threads() == 1);
  const auto alone = eigenvalues(a);
  REQUIRE(alone.size() == 6000);
  REQUIRE(heddle_set_threads(3) == HEDDLE_OK);
  std::atomic<int> same = 0;
  {
    std::vector<std::jthread> callers(6);
    for (auto& caller : callers) {
      caller = std::jthread([&] {
        for (int turn = 0; turn < 10; ++turn) same += eigenvalues(a) == alone;
      });
    }
  }
  CHECK(same == 60);
  heddle_set_threads(0);
}

TEST_CASE("each thread has its own message") {
  refused(heddle_set_threads(-1), "is -1");
  std::jthread([] { heddle_set_threads(-2); }).join();
  CHECK_THAT(heddle_message(), ContainsSubstring("is -1"));
}

TEST_CASE("a child process can call after its parent has used threads") {
  const auto a = definite<double>(500, 12);
  REQUIRE(heddle_set_threads(3) == HEDDLE_OK);
  const auto before = eigenvalues(a);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    bool same = eigenvalues(a) == before;
    std::jthread([&] { same &= eigenvalues(a) == before; }).join();
    _exit(same ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
  CHECK(eigenvalues(a) == before);
  heddle_set_threads(0);
}

TEST_CASE("a plan keeps its workspace, and serves one call at a time") {
  heddle_plan* plan = nullptr;
  REQUIRE(heddle_plan_create(&plan, 2) == HEDDLE_OK);
  const auto a = definite<double>(4, 90), smaller = definite<double>(3, 80);
  const auto first = eigenvalues(a, plan);
  const long before = allocations;
  CHECK(eigenvalues(a, plan) == first);
  CHECK(eigenvalues(smaller, plan).size() == 240);
  CHECK(allocations == before);
  CHECK(eigenvalues(a) == first);
  CHECK(allocations > before);

  const auto reenter = [](double, void* same) {
    const Owned<double> one{1, 1}, det{1};
    return static_cast<double>(heddle_det(static_cast<heddle_plan*>(same), one, det, nullptr));
  };
  Owned<double> x{1, 1};
  REQUIRE(heddle_funm(plan, Owned<double>{1, 1}, x, nullptr, reenter, plan, 0) == HEDDLE_OK);
  refused(static_cast<heddle_error>(x.values[0]), "is in another call");
  heddle_plan_destroy(plan);
}

}  // namespace from_c
