cmake_minimum_required(VERSION 3.25)
project(Bands LANGUAGES CXX)

find_package(Heddle REQUIRED)
add_executable(bands main.cpp)
target_link_libraries(bands PRIVATE heddle::heddle)
