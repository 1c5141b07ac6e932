find_package(Catch2 3 REQUIRED)
include(Catch)

add_library(heddle_test_options INTERFACE)
target_include_directories(heddle_test_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(heddle_test_options INTERFACE heddle_options Catch2::Catch2)

add_library(heddle_test_main OBJECT support/main.cpp)
target_link_libraries(heddle_test_main PUBLIC heddle_test_options)

# heddle_add_test(NAME SOURCE...): the program test-NAME, each of whose cases is a CTest test.
function(heddle_add_test name)
  add_executable(test-${name} ${ARGN})
  target_link_libraries(test-${name} PRIVATE heddle_test_main)
  set_target_properties(test-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  catch_discover_tests(test-${name} TEST_PREFIX "${name}: " DISCOVERY_MODE PRE_TEST
    PROPERTIES SKIP_RETURN_CODE 4)
endfunction()

add_subdirectory(mesh)
