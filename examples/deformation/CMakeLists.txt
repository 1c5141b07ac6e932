cmake_minimum_required(VERSION 3.25)
project(Deformation LANGUAGES CXX)

find_package(Heddle REQUIRED)
add_executable(deformation main.cpp)
target_link_libraries(deformation PRIVATE heddle::heddle)
