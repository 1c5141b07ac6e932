// The conventions of Fortran's BLAS and LAPACK: option letters, and the report of a wrong argument.
#pragma once

#include <cstddef>
#include <cstdio>
#include <initializer_list>
#include <string_view>

extern "C" [[gnu::weak, gnu::visibility("default")]] void xerbla_(const char* routine,
                                                                  const int* argument,
                                                                  std::size_t length);

namespace heddle::netlib::detail {

/// `letters` are capitals, and `given` has either case.
inline bool is(char given, std::string_view letters) {
  return letters.find(static_cast<char>(given & ~0x20)) != std::string_view::npos;
}

struct Check {
  int position;
  bool wrong;
};

/// Reports the first argument that is wrong, and returns its position, or 0.
inline int first_wrong(const char* routine, std::initializer_list<Check> checks) {
  for (const auto [position, wrong] : checks) {
    if (!wrong) continue;
    if (xerbla_ != nullptr) {
      xerbla_(routine, &position, 6);
    } else {
      std::fprintf(stderr, "%s: argument %d has an illegal value\n", routine, position);
    }
    return position;
  }
  return 0;
}

}  // namespace heddle::netlib::detail
