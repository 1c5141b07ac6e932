#include "eig/matrices.hpp"
#include "fuzz/fuzz.hpp"

void parse(std::string_view input) { eig::read_matrix_market(input); }
