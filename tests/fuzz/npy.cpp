#include <heddle/backends/files/npy.hpp>

#include "fuzz/fuzz.hpp"

void parse(std::string_view input) { heddle::files::detail::parse_npy(input); }
