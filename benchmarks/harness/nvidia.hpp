// NVIDIA's libraries are loaded at run time, so that a benchmark also runs where they are missing.
#pragma once

#include <dlfcn.h>

#include <concepts>
#include <string>
#include <type_traits>

#include "harness/spaces.hpp"

namespace bench::nvidia {

/// A routine of that library, which throws if it is missing or its status is not 0.
template <class F>
  requires std::is_function_v<F>
auto find(const std::string& library, const char* name) {
  void* const handle = dlopen(library.c_str(), RTLD_NOW);
  F* const routine = handle ? reinterpret_cast<F*>(dlsym(handle, name)) : nullptr;
  return [=](auto... arguments) {
    if (!routine) heddle::detail::fail(handle ? name : library.c_str(), " was not found");
    const int status = routine(arguments...);
    if (status != 0) heddle::detail::fail(name, " gave status ", status);
  };
}

/// One of a library's objects, with its default settings. It lives as long as the program.
template <std::copyable Object, std::invocable<Object*> Create>
Object made_by(const Create& create) {
  Object object{};
  create(&object);
  return object;
}

}  // namespace bench::nvidia
