cmake_minimum_required(VERSION 3.25)
project(CustomPolicy LANGUAGES CXX)

find_package(Heddle REQUIRED)
add_executable(custom_policy main.cpp)
target_link_libraries(custom_policy PRIVATE heddle::heddle)
