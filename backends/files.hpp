// Files of matrices and of fields: NumPy's .npy, Matrix Market, VTU and Nek's field files. It needs
// only POSIX.
#pragma once

#include <heddle/backends/files/arrays.hpp>
#include <heddle/backends/files/fld.hpp>
#include <heddle/backends/files/vtu.hpp>
