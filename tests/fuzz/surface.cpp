#include <heddle/backends/assimp/surface.hpp>

#include "fuzz/fuzz.hpp"
#include "support/environment.hpp"

void parse(std::string_view input) {
  static const ScratchFile stl(".stl"), off(".off");
  const auto& path = (input.substr(0, 8).find("OFF") == input.npos ? stl : off).path;
  std::ofstream(path, std::ios::binary) << input;
  heddle::assimp::read_surface(path);
}
