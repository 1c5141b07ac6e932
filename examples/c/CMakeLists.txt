cmake_minimum_required(VERSION 3.25)
project(FromC LANGUAGES C)

find_package(Heddle REQUIRED COMPONENTS c)
add_executable(from-c main.c)
target_link_libraries(from-c PRIVATE heddle::c)
