#pragma once

// Hexahedral meshes: a box generator, file readers and global numbering. Needs no Kokkos.

#include <heddle/mesh/box.hpp>
#include <heddle/mesh/connectivity.hpp>
#include <heddle/mesh/mesh.hpp>
#include <heddle/mesh/read.hpp>
