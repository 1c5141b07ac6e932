// Errors, settings, the log and view arguments.
#pragma once

#include <heddle/core/complex.hpp>
#include <heddle/core/error.hpp>
#include <heddle/core/log.hpp>
#include <heddle/core/settings.hpp>
#include <heddle/core/version.hpp>
#include <heddle/core/view_ref.hpp>
