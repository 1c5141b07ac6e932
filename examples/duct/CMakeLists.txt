cmake_minimum_required(VERSION 3.25)
project(Duct LANGUAGES CXX)

find_package(Heddle REQUIRED)
add_executable(duct main.cpp)
target_link_libraries(duct PRIVATE heddle::heddle)
