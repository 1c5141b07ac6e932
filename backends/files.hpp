// Files of matrices and of fields: NumPy's .npy, Matrix Market and VTU. It needs only POSIX.
#pragma once

#include <heddle/backends/files/arrays.hpp>
#include <heddle/backends/files/vtu.hpp>
