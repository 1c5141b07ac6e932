// What the writers of the file formats share. They share no table with the readers.
#pragma once

#include <algorithm>
#include <bit>
#include <charconv>
#include <concepts>
#include <cstdio>
#include <type_traits>

#include "block.hpp"

namespace mesh_test {

inline constexpr std::array<Point, 8> corners{{{-1, -1, -1},
                                               {1, -1, -1},
                                               {1, 1, -1},
                                               {-1, 1, -1},
                                               {-1, -1, 1},
                                               {1, -1, 1},
                                               {1, 1, 1},
                                               {-1, 1, 1}}};

inline int element_id(int element) { return 1000 - 3 * element; }

/// Numbers as bytes or as text.
struct Output {
  bool binary = true, swapped = false;
  std::string text{};

  template <class... T>
    requires(std::is_arithmetic_v<T> && ...)
  void put(T... values) {
    (put_one(values), ...);
  }
  void put(Point p) { put(p.x, p.y, p.z); }
  void end_line() { text += binary ? "" : "\n"; }

 private:
  template <std::regular T>
  void put_one(T value) {
    if (binary) {
      auto bytes = std::bit_cast<std::array<char, sizeof(T)>>(value);
      if (swapped) std::reverse(bytes.begin(), bytes.end());
      text.append(bytes.data(), bytes.size());
    } else {
      std::array<char, 32> digits{};
      text.append(digits.data(), std::to_chars(digits.data(), &digits.back(), value).ptr) += ' ';
    }
  }
};

struct Face {
  int element, face, side;
};

inline std::vector<Face> outer_faces(const Block& block) {
  std::vector<Face> faces;
  for (int n = 0; n < 6 * block.elements(); ++n) {
    const int side = block.side(n / 6, n % 6);
    if (side >= 0 && side < 2 * block.dimension) faces.push_back({n / 6, n % 6, side});
  }
  return faces;
}

template <class... T>
  requires(std::is_scalar_v<T> && ...)
std::string printed(const char* format, T... values) {
  std::array<char, 100> text{};
  std::snprintf(text.data(), text.size(), format, values...);
  return text.data();
}

}  // namespace mesh_test
