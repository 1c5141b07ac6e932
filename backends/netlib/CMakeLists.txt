# The one compiled library. It needs no Kokkos, and has the instruction set of HEDDLE_ARCH_FLAGS.
add_library(heddle-netlib SHARED gemm.cpp eigen.cpp linear.cpp)
target_link_libraries(heddle-netlib PRIVATE heddle_profiles heddle_solvers_float heddle_solvers_double)
add_library(heddle::netlib ALIAS heddle-netlib)
target_compile_features(heddle-netlib PRIVATE cxx_std_20)
target_include_directories(heddle-netlib PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_compile_options(heddle-netlib PRIVATE $<TARGET_PROPERTY:heddle_options,INTERFACE_COMPILE_OPTIONS>)
set_target_properties(heddle-netlib PROPERTIES
  CXX_VISIBILITY_PRESET hidden LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(HEDDLE_INSTALL)
  install(TARGETS heddle-netlib OPTIONAL)
endif()
