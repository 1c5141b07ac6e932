cmake_minimum_required(VERSION 3.25)
project(FromFortran LANGUAGES Fortran)

find_package(MPI REQUIRED)
find_package(Heddle REQUIRED COMPONENTS fortran)
add_executable(from-fortran main.f90)
target_link_libraries(from-fortran PRIVATE heddle::fortran MPI::MPI_Fortran)
