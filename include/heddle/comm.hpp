// The communicator concept and gather-scatter.
#pragma once

#include <heddle/comm/communicator.hpp>
#include <heddle/comm/gather_scatter.hpp>
