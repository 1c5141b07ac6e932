#pragma once

// Hexahedral meshes: a box generator, file readers, global numbering and partitions. Needs no
// Kokkos.

#include <heddle/mesh/box.hpp>
#include <heddle/mesh/connectivity.hpp>
#include <heddle/mesh/distribute.hpp>
#include <heddle/mesh/mesh.hpp>
#include <heddle/mesh/partition.hpp>
#include <heddle/mesh/read.hpp>
#include <heddle/mesh/read_part.hpp>
