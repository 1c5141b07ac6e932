# heddle._native, which holds libheddle's dense part. pyproject.toml builds it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native NOMINSIZE NB_SUPPRESS_WARNINGS native.cpp)
target_compile_features(_native PRIVATE cxx_std_20)
target_compile_options(_native PRIVATE -Wall -Wextra)
# Debian keeps the headers of its own NumPy among Python's.
target_include_directories(_native SYSTEM BEFORE PRIVATE ${Python_NumPy_INCLUDE_DIRS})
heddle_hold_dense(_native PyInit__native)
install(TARGETS _native LIBRARY DESTINATION heddle)
