#include "fuzz/fuzz.hpp"
#include "support/environment.hpp"
#include "ukr/ukrgen_files.hpp"

void parse(std::string_view input) {
  static const ScratchFile file(".yaml");
  std::ofstream(file.path, std::ios::binary) << input;
  if (input.starts_with('{')) {
    ukr::read_description(file.path);
  } else {
    ukr::read_ukrgen_files({.gemm = {"", file.path}, .packm = {}});
  }
}
