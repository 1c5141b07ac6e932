cmake_minimum_required(VERSION 3.25)
project(Consumer LANGUAGES CXX)

find_package(Heddle 0.1 REQUIRED)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE heddle::heddle)

find_package(Heddle REQUIRED COMPONENTS json)
add_executable(profiles profiles.cpp)
target_link_libraries(profiles PRIVATE heddle::json)
add_custom_command(TARGET profiles POST_BUILD
  COMMAND profiles ${CMAKE_CURRENT_SOURCE_DIR}/../../tune/version1.json)

if(NOT Kokkos_ENABLE_CUDA AND NOT Kokkos_ENABLE_HIP AND NOT Kokkos_ENABLE_SYCL)
  find_package(Heddle REQUIRED COMPONENTS emulated racecheck)
  foreach(component emulated racecheck)
    add_executable(${component} emulated.cpp)
    target_link_libraries(${component} PRIVATE heddle::${component})
    add_custom_command(TARGET ${component} POST_BUILD COMMAND ${component})
  endforeach()
endif()

if(WITH_LIBRARY)
  find_package(Heddle REQUIRED COMPONENTS compiled)
  add_executable(linked ../../../examples/bands/main.cpp)
  target_link_libraries(linked PRIVATE heddle::compiled)
  add_custom_command(TARGET linked POST_BUILD COMMAND linked 17)
endif()
