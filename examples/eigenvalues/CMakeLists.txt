cmake_minimum_required(VERSION 3.25)
project(Eigenvalues LANGUAGES CXX)

find_package(Heddle REQUIRED)
add_executable(eigenvalues main.cpp)
target_link_libraries(eigenvalues PRIVATE heddle::heddle)
