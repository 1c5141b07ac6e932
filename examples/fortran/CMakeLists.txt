cmake_minimum_required(VERSION 3.25)
project(FromFortran LANGUAGES CXX Fortran)

find_package(MPI REQUIRED COMPONENTS Fortran)
find_package(Heddle REQUIRED COMPONENTS mpi)

# A library of its own keeps Kokkos's flags away from the Fortran compiler.
add_library(bridge STATIC bridge.cpp)
target_link_libraries(bridge PRIVATE heddle::mpi)

add_executable(from-fortran main.f90 heddle.f90)
target_link_libraries(from-fortran PRIVATE bridge MPI::MPI_Fortran)
