// Tuning profiles as files.
#pragma once

#include <heddle/backends/json/read.hpp>
#include <heddle/backends/json/write.hpp>
