#include <heddle/mesh.hpp>

#include "fuzz/fuzz.hpp"
#include "support/environment.hpp"

void parse(std::string_view input) {
  static const ScratchFile file(".mesh");
  std::ofstream(file.path, std::ios::binary) << input;
  heddle::mesh::read(file.path).global_ids(3);
}
