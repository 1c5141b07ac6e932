# For `./dev check launches`: programs on a CUDA runtime without a device, in stand-in/.
find_program(HEDDLE_NVCC nvcc)
file(REAL_PATH ${HEDDLE_NVCC} nvcc)
cmake_path(GET nvcc PARENT_PATH cuda_bin)
find_path(HEDDLE_CUDA_INCLUDE_DIR cuda_runtime_api.h HINTS ${cuda_bin}/../include)
if(NOT HEDDLE_CUDA_INCLUDE_DIR OR Kokkos_ENABLE_HIP)
  return()
endif()

add_library(heddle_stand_in OBJECT EXCLUDE_FROM_ALL
  runtime/faults.cpp runtime/memory.cpp runtime/device.cpp runtime/kernels.cpp)
target_compile_features(heddle_stand_in PRIVATE cxx_std_20)
target_compile_options(heddle_stand_in PRIVATE -Wall -Wextra -Werror)
target_include_directories(heddle_stand_in SYSTEM PRIVATE ${HEDDLE_CUDA_INCLUDE_DIR})

# A build for the host has these too, so that the lint lane sees them.
add_library(launches-calls OBJECT EXCLUDE_FROM_ALL dense.cpp sem.cpp flow.cpp)
set_target_properties(launches-calls PROPERTIES UNITY_BUILD ON)
target_link_libraries(launches-calls PUBLIC heddle_test_options heddle_dense)
target_compile_options(launches-calls PRIVATE -O0)
if(NOT Kokkos_ENABLE_CUDA)
  return()
endif()

add_library(launches-planted OBJECT EXCLUDE_FROM_ALL planted.cpp)
target_link_libraries(launches-planted PUBLIC heddle_test_options)
if(NOT HEDDLE_PACK)
  return()
endif()

find_package(Python3 REQUIRED)
add_custom_target(launches)

# heddle_on_stand_in(NAME TARGET LIBRARY...): stand-in/NAME, of the target's objects and libraries.
# The stand-in comes before NVIDIA's archive, of which nothing is then taken.
function(heddle_on_stand_in name target)
  add_executable(${name}-on-stand-in EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${target}>)
  get_target_property(libraries ${target} LINK_LIBRARIES)
  list(FILTER libraries EXCLUDE REGEX "^::@")
  target_link_libraries(${name}-on-stand-in PRIVATE heddle_stand_in ${libraries} ${ARGN})
  set_target_properties(${name}-on-stand-in PROPERTIES
    OUTPUT_NAME ${name} RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/stand-in)
  add_custom_command(TARGET ${name}-on-stand-in POST_BUILD
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/tests/machine_code/kernels.py table
            $<TARGET_FILE:${name}-on-stand-in>)
  add_dependencies(launches ${name}-on-stand-in)
endfunction()

foreach(program IN LISTS heddle_packed)
  heddle_on_stand_in(${program} ${program})
endforeach()

heddle_on_stand_in(calls launches-calls heddle_test_main heddle_helmholtz heddle_multigrid heddle_residual)
catch_discover_tests(calls-on-stand-in TEST_PREFIX "launches: " DISCOVERY_MODE PRE_TEST
  PROPERTIES TIMEOUT 300)

heddle_on_stand_in(planted launches-planted)
add_test(NAME "launches: a right program passes" COMMAND planted-on-stand-in none)
function(heddle_plant message)
  foreach(fault IN LISTS ARGN)
    add_test(NAME "launches: the fault ${fault} is found" COMMAND planted-on-stand-in ${fault})
    set_tests_properties("launches: the fault ${fault} is found" PROPERTIES
      PASS_REGULAR_EXPRESSION "stand-in: ${message}")
  endforeach()
endfunction()
heddle_plant("the host touches device memory" host-read)
heddle_plant("a copy of 512 bytes leaves" long-copy)
heddle_plant("a host pointer is at byte 0" host-pointer host-pointer-in-loop host-pointer-in-large-loop)
heddle_plant("a launch is beyond the device's limits" threads blocks shared-memory)
heddle_plant("a kernel is missing" missing-kernel)
heddle_plant("an allocation inside the call" device-allocation host-allocation)
heddle_plant("a wait inside the call" fence large-loop pageable-copy)
