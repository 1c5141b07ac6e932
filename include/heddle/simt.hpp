// The vocabulary that GPU kernels are written in. It is experimental: names may change.
#pragma once

#include <heddle/simt/launcher.hpp>
#include <heddle/simt/line_product.hpp>
#include <heddle/simt/target.hpp>
