cmake_minimum_required(VERSION 3.25)
project(Ellipse LANGUAGES CXX)

find_package(Heddle REQUIRED)
add_executable(ellipse main.cpp)
target_link_libraries(ellipse PRIVATE heddle::heddle)
