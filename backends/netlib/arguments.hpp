// What the files that export LAPACK's symbols share: the solvers, and the checks of work arrays.
#pragma once

#include <algorithm>
#include <cmath>

#include <heddle/backends/c/kernels.hpp>
#include <heddle/backends/netlib/fortran.hpp>

#define HEDDLE_EXPORT extern "C" [[gnu::visibility("default")]] void

namespace heddle::netlib::detail {

using namespace heddle::c;

using Int = const int*;
using Letter = const char*;

/// The least lengths of a routine's arrays of scalars, real numbers and integers.
struct Lengths {
  Index work, reals = 1, integers = 1;
};

/// Those arrays, each followed by its length. A routine may lack the second, or the last two.
template <Scalar S>
struct WorkArrays {
  S* work;
  const int* work_length;
  RealOf<S>* reals = nullptr;
  const int* reals_length = nullptr;
  int* integers = nullptr;
  const int* integers_length = nullptr;

  /// Checks the arguments and then the lengths, of which the first is at `position`. Returns
  /// whether there is work to do, which a query for the lengths has not.
  bool admits(const char* routine, std::initializer_list<Check> checks, int position,
              const Lengths& least, int* info) const {
    const auto asks = [](const int* length) { return length && *length == -1; };
    const bool query = asks(work_length) || asks(reals_length) || asks(integers_length);
    const auto lacks = [&](const int* length, Index needed) {
      return !query && length && *length < needed;
    };
    *info = -first_wrong(routine, checks);
    if (*info == 0) {
      *info = -first_wrong(
          routine, {{position, lacks(work_length, least.work)},
                    {position + 2, lacks(reals_length, least.reals)},
                    {position + (reals_length ? 4 : 2), lacks(integers_length, least.integers)}});
    }
    if (*info != 0) return false;
    const auto rounded_up = [](Index length) {
      const auto near = static_cast<RealOf<S>>(length);
      return static_cast<Index>(near) < length ? std::nextafter(near, 2 * near) : near;
    };
    *work = S(rounded_up(least.work));
    if (reals_length) *reals = rounded_up(least.reals);
    if (integers_length) *integers = static_cast<int>(least.integers);
    return !query;
  }
};

inline Op op_of(char letter) {
  return is(letter, "N") ? Op::none : is(letter, "C") ? Op::conjugate_transpose : Op::transpose;
}

inline int least_stride(int rows) { return std::max(1, rows); }

}  // namespace heddle::netlib::detail
