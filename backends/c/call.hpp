// One call of a dense routine from C: its checks, its runs and its statuses.
#pragma once

#include <heddle.h>

#include <complex>
#include <initializer_list>

#include <heddle/backends/c/batch.hpp>
#include <heddle/backends/c/errors.hpp>
#include <heddle/backends/c/kernels.hpp>
#include <heddle/core/one_call.hpp>

namespace heddle::c {

struct Scratch {
  Memory workspace, statuses;
};

}  // namespace heddle::c

struct heddle_plan {
  int threads = 0;
  heddle::c::Scratch scratch;
  heddle::detail::OneCall one_call;
};

namespace heddle::c {

using heddle::detail::ArrayRef;
using heddle::detail::fail;

/// An array as a routine lists it. Its type follows from the first array's.
struct Parameter {
  enum class Holds { scalars, reals, integers };

  const char* name;
  const heddle_array* array;
  int rank;
  Operand::Use use;
  Holds holds = Holds::scalars;
};

/// A run's arrays, by their places in the routine's list.
template <GivenScalar Given>
struct Arrays {
  using Entry = EntryFor<Given>;

  const Batch::Run& run;
  ArrayRef<Status> status;

  ArrayRef<const Given> in(int at) const { return run.get<const Given>(at); }
  ArrayRef<Given> out(int at) const { return run.get<Given>(at); }
  ArrayRef<RealOf<Entry>> reals(int at) const { return run.get<RealOf<Entry>>(at); }
  ArrayRef<int> integers(int at) const { return run.get<int>(at); }
};

template <Scalar S>
struct MethodAndTask {
  Method method;
  LinearTask<S> task;
};

class Call {
 public:
  /// Throws unless the arrays fit together, and the flags are among those allowed.
  Call(heddle_plan* plan, std::initializer_list<Parameter> parameters, const heddle_array* status,
       unsigned flags = 0, unsigned allowed = 0);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;
  ~Call();

  /// make(arrays) checks a run's extents, and returns its task.
  template <std::copy_constructible Make>
  heddle_error run(const Make& make) {
    switch (operands_[0].type) {
      case HEDDLE_FLOAT32:
        return run_as<float>(make);
      case HEDDLE_FLOAT64:
        return run_as<double>(make);
      case HEDDLE_COMPLEX64:
        return run_as<std::complex<float>>(make);
      default:
        return run_as<std::complex<double>>(make);
    }
  }

 private:
  using Operands = std::array<Operand, Batch::most_operands>;

  template <GivenScalar Given, std::copy_constructible Make>
  heddle_error run_as(const Make& make) {
    using Made = decltype(make(std::declval<Arrays<Given>>()));
    constexpr bool can_fail = !std::same_as<Made, blas::detail::Batch<EntryFor<Given>>>;
    const auto arrays = [&](const Batch::Run& run) {
      return Arrays<Given>{run, can_fail ? statuses_of(run) : ArrayRef<Status>{}};
    };
    try {
      if (batch_.size() > 1) make(arrays(batch_.first()));
    } catch (const Error& error) {
      fail("for each matrix, ", error.what());
    }
    for (Index number = 0; number < batch_.runs(); ++number) {
      const Batch::Run run = batch_.run(number);
      const Arrays<Given> given = arrays(run);
      const Made made = make(given);
      if (batch_.size() > 0) launch(made);
      if (can_fail) note_failures(run, given.status);
    }
    return outcome();
  }

  template <Scalar S>
  void launch(const EigenTask<S>& task) const {
    kernels<S>().eigen(resources_, task);
  }

  template <Scalar S>
  void launch(const SvdTask<S>& task) const {
    kernels<S>().svd(resources_, task);
  }

  template <Scalar S>
  void launch(const MethodAndTask<S>& made) const {
    kernels<S>().linear(resources_, made.method, made.task);
  }

  template <Scalar S>
  void launch(const blas::detail::Batch<S>& products) const {
    kernels<S>().gemm(resources_, products);
  }

  static Operands operands_of(std::initializer_list<Parameter> parameters,
                              const heddle_array* status);

  /// The caller's, or else the call's own.
  ArrayRef<Status> statuses_of(const Batch::Run& run);
  void note_failures(const Batch::Run& run, const ArrayRef<Status>& statuses);
  heddle_error outcome() const;

  heddle::detail::OneCall::Call entered_;
  int status_at_;
  Operands operands_;
  Batch batch_;
  Scratch own_;
  Scratch& scratch_;
  Status lone_status_ = Status::ok;
  Resources resources_;
  heddle_failure failure_{};
};

}  // namespace heddle::c
