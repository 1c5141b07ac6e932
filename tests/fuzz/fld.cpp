#include <heddle/backends/files/fld.hpp>

#include "fuzz/fuzz.hpp"
#include "support/environment.hpp"

void parse(std::string_view input) {
  static const ScratchFile file("-0.f00001");
  std::ofstream(file.path, std::ios::binary) << input;
  if (input.starts_with('#')) {
    heddle::files::read_fld(file.path);
  } else {
    heddle::files::read_fld_index(file.path);
  }
}
