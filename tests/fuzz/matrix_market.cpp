#include <heddle/backends/files/matrix_market.hpp>

#include "fuzz/fuzz.hpp"

void parse(std::string_view input) { heddle::files::detail::parse_matrix_market(input); }
