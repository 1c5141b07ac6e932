// The instruction sets and their kernels, by name.
#pragma once

#include <algorithm>
#include <regex>
#include <string>
#include <tuple>
#include <vector>

#include <heddle/blas/family.hpp>
#include <heddle/core/error.hpp>

namespace ukr {

namespace blas = heddle::blas;
using heddle::detail::concat;
using heddle::detail::fail;

struct Isa {
  blas::detail::IsaTraits traits;
  std::vector<blas::detail::OperationTraits> operations;
};

inline const std::vector<Isa>& all_isas() {
  static const std::vector<Isa> all = [] {
    std::vector<Isa> isas;
    blas::detail::for_each_isa([&]<blas::MicrokernelIsa I>(I) {
      const auto traits = [](auto... each) { return std::vector{decltype(each)::traits...}; };
      isas.push_back({I::traits, std::apply(traits, typename I::Operations{})});
    });
    return isas;
  }();
  return all;
}

/// In capitals, and without spaces, hyphens and underscores.
inline std::string plain(std::string_view word) {
  std::string text = heddle::detail::upper_case(heddle::detail::trim(word));
  std::erase_if(text, [](char c) { return c == '-' || c == '_' || c == ' '; });
  return text;
}

/// The position of a word among names, or an Error that lists them.
inline std::size_t index_of(std::string_view what, std::string_view word,
                            const std::vector<std::string_view>& names) {
  const auto found = std::ranges::find(names, plain(word), plain);
  if (found != names.end()) return found - names.begin();
  fail(what, " is \"", word, "\", but must be one of ", heddle::detail::join(names));
}

inline const Isa& isa_named(std::string_view word) {
  std::vector<std::string_view> names;
  for (const Isa& isa : all_isas()) names.push_back(isa.traits.name);
  return all_isas()[index_of("the instruction set", word, names)];
}

/// A kernel as a user names it. What is empty takes the default.
struct KernelWords {
  std::string type = "double";
  std::string operation = {};
  std::string tile = {};
  std::string along = "m";
  int unroll = 0;
  int distance = 0;
};

struct Kernel {
  const Isa* isa;
  int scalar_bytes;
  blas::detail::OperationTraits operation;
  blas::TileSize size;
  bool along_n;
  int unroll;
  int distance;

  Kernel(const Isa& of, const KernelWords& words) : isa(&of), distance(words.distance) {
    const std::vector<std::string_view> types{"float", "double", "f32", "f64", "s", "d"};
    scalar_bytes = index_of("the type", words.type, types) % 2 == 0 ? 4 : 8;
    std::vector<std::string_view> names;
    names.reserve(of.operations.size());
    for (const auto& each : of.operations) names.push_back(each.name);
    const std::string what = concat("the operation of ", of.traits.name);
    operation = of.operations[words.operation.empty() ? 0 : index_of(what, words.operation, names)];
    along_n = index_of("the side of the vectors", words.along, {"m", "n"}) == 1;
    unroll = words.unroll == 0 ? of.traits.unroll : words.unroll;
    if (unroll < 1 || unroll > 64) fail("the unroll is ", unroll, ", but must be from 1 to 64");

    size = blas::detail::default_size(of.traits, scalar_bytes);
    if (!words.tile.empty()) {
      const std::string tile = heddle::detail::upper_case(words.tile.substr(0, 64));
      std::smatch parts;
      if (!std::regex_match(tile, parts, std::regex(R"(\s*(\d{1,3})\s*X\s*(\d{1,3})\s*)"))) {
        fail("the tile is \"", words.tile, "\", but must be vectors by scalars, as in 3x8");
      }
      size = {std::stoi(parts[1]), std::stoi(parts[2])};
    }
    if (const char* why = unsupported_reason(operation)) {
      fail("a tile of ", size.vectors, 'x', size.scalars, " does not fit ", of.traits.name,
           " with ", operation.name, ", because ", why);
    }
    if (distance != 0 && operation.outer) fail("outer products take no distance");
    if (distance < 0 || distance > operation.longest_distance(size)) {
      fail("the distance is ", distance, ", but must be from 0 to ",
           operation.longest_distance(size), " for this tile and operation");
    }
  }

  const char* unsupported_reason(const blas::detail::OperationTraits& with) const {
    return blas::detail::unsupported_reason(isa->traits, with, scalar_bytes, size);
  }

  /// Multiply-adds for each load.
  double reuse() const {
    const int loads = size.vectors + size.scalars / operation.group(scalar_bytes) + operation.split;
    return static_cast<double>(operation.multiplies(size)) / loads;
  }

  const char* scalar() const { return scalar_bytes == 4 ? "float" : "double"; }

  /// Its C++ type, in the namespace heddle::blas.
  std::string type() const {
    return concat("Microkernel<isa::", isa->traits.spelling, ", ", scalar(), ", Tile<",
                  size.vectors, ", ", size.scalars, along_n ? ", Along::n" : "", ">, ",
                  operation.spelling, ", ", unroll, distance > 0 ? concat(", ", distance) : "",
                  '>');
  }

  /// Rows by columns. V stands for the lanes of a scalable vector.
  std::string shape() const {
    const auto vectors = [&](int count) {
      return isa->traits.scalable ? concat(count, 'V')
                                  : concat(count * isa->traits.vector_bytes / scalar_bytes);
    };
    std::string across = operation.outer ? vectors(size.scalars) : concat(size.scalars);
    if (operation.split > 0) across += concat('+', operation.split);
    return along_n ? across + " x " + vectors(size.vectors)
                   : vectors(size.vectors) + " x " + across;
  }

  /// The same with every tile that fits. A small one may get a shorter distance.
  std::vector<Kernel> family() const {
    std::vector<Kernel> all;
    blas::detail::for_each_tile(isa->traits, operation, scalar_bytes, [&](blas::TileSize tile) {
      all.emplace_back(*this).size = tile;
      all.back().distance = std::min(distance, operation.longest_distance(tile));
    });
    return all;
  }
};

}  // namespace ukr
