# heddle::heddle, which is the headers, and those of its components whose libraries are found.

if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos)
endif()
if(NOT TARGET Kokkos::kokkos)
  message(FATAL_ERROR "Heddle's headers need Kokkos; set Kokkos_ROOT to its prefix. "
    "For dense linear algebra from C or Fortran alone, set HEDDLE_ENABLE_KOKKOS=OFF.")
endif()

add_library(heddle INTERFACE)
add_library(heddle::heddle ALIAS heddle)
target_compile_features(heddle INTERFACE cxx_std_20)
target_link_libraries(heddle INTERFACE Kokkos::kokkos)
# include/heddle/backends is a link to backends/, so both trees have one include root.
target_include_directories(heddle INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

if(HEDDLE_PACK)  # hypre and all that it links would crowd the archive
  list(REMOVE_ITEM heddle_components hypre)
endif()
foreach(component IN LISTS heddle_components)
  heddle_find_component(${component})
endforeach()

# See simd/precise.hpp. The compiler is that of whoever links the target.
if(Kokkos_ENABLE_SYCL)
  target_compile_options(heddle INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,IntelLLVM>:-fp-model=precise>)
endif()
