// Chooses the instruction set, once.
#include <heddle.h>

#include <algorithm>
#include <span>

#include <heddle/backends/c/errors.hpp>
#include <heddle/backends/c/kernels.hpp>
#include <heddle/core/library_call.hpp>
#include <heddle/tune/profile_scope.hpp>

namespace heddle::c {

std::span<const InstructionSet> instruction_sets();

namespace {

int choose() {
  const auto names = settings::max_isa.keywords;
  const auto level = [&](std::string_view name) {
    return name == "AUTO" ? names.end() : std::ranges::find(names, name);
  };
  const auto highest = level(read(settings::max_isa).text);
  const auto sets = instruction_sets();
  for (int at = static_cast<int>(sets.size()) - 1; at >= 0; --at) {
    if (level(sets[at].name) <= highest && sets[at].runs_here()) return at;
  }
  heddle::detail::fail("this library was built for ", sets.front().name, ", which this CPU or ",
                       settings::max_isa.name, " does not allow");
}

template <Real T>
const Precision<T>& precision() {
  static const void* const table = [] {
    const InstructionSet& set = instruction_sets()[chosen_set()];
    return (sizeof(T) == 4 ? set.for_float : set.for_double)(tune::detail::profile_reader);
  }();
  return *static_cast<const Precision<T>*>(table);
}

template <std::copyable Task>
const Task& task_of(const heddle::detail::library::Call& call) {
  if (call.task_bytes != sizeof(Task))
    heddle::detail::fail("the compiled library is not from the same sources as the headers");
  return *static_cast<const Task*>(call.task);
}

template <Scalar S>
void run(const heddle::detail::library::Call& call) {
  using enum heddle::detail::library::Routine;
  const Resources resources{.threads = call.threads, .settings = call.settings};
  const Kernels<S>& with = kernels<S>();
  switch (call.routine) {
    case eigen:
      return with.eigen(resources, task_of<EigenTask<S>>(call));
    case svd:
      return with.svd(resources, task_of<SvdTask<S>>(call));
    case linear:
      return with.linear(resources, static_cast<Method>(call.method), task_of<LinearTask<S>>(call));
    case gemm:
      return with.gemm(resources, task_of<blas::detail::Batch<S>>(call));
  }
}

}  // namespace

int chosen_set() {
  static const int chosen = choose();
  return chosen;
}

template <Scalar S>
const Kernels<S>& kernels() {
  if constexpr (Real<S>) {
    return precision<S>().real;
  } else {
    return precision<RealOf<S>>().complex;
  }
}

template const Kernels<float>& kernels();
template const Kernels<double>& kernels();
template const Kernels<Cx<float>>& kernels();
template const Kernels<Cx<double>>& kernels();

}  // namespace heddle::c

using namespace heddle::c;

const char* heddle_version(void) { return heddle::version.data(); }

const char* heddle_instruction_set(void) {
  const char* name = nullptr;
  guarded([&] { name = precision<double>().instruction_set; });
  return name;
}

const char* heddle_detail_run(const heddle::detail::library::Call* call) {
  const heddle_error error = guarded([&] {
    if (call->version != HEDDLE_VERSION) {
      heddle::detail::fail("the compiled library is version ", heddle::version,
                           ", so the program must be compiled with the headers of that");
    }
    if (call->real_bytes == 4) {
      call->complex ? run<Cx<float>>(*call) : run<float>(*call);
    } else {
      call->complex ? run<Cx<double>>(*call) : run<double>(*call);
    }
  });
  return error == HEDDLE_OK ? nullptr : heddle_message();
}
