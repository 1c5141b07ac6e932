# Each public header must compile alone. Headers of another CPU's back end are left to the isa lane.
set(include_root ${PROJECT_SOURCE_DIR}/include)
option(HEDDLE_TEST_EVERY_HEADER "Compile the headers within each family alone too" OFF)
set(patterns ${include_root}/heddle/*.hpp)
if(HEDDLE_TEST_EVERY_HEADER)
  list(APPEND patterns ${include_root}/heddle/*/*.hpp)
endif()
file(GLOB headers CONFIGURE_DEPENDS RELATIVE ${include_root} ${patterns})
if(NOT TARGET heddle::mpi)
  list(REMOVE_ITEM headers heddle/backends/mpi.hpp)
endif()
foreach(header IN LISTS headers)
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT alone/${name}.cpp CONTENT "#include <${header}>\n")
  list(APPEND alone ${CMAKE_CURRENT_BINARY_DIR}/alone/${name}.cpp)
endforeach()
add_library(headers-alone OBJECT ${alone})
target_link_libraries(headers-alone PRIVATE heddle_options $<TARGET_NAME_IF_EXISTS:heddle::mpi>)
target_compile_options(headers-alone PRIVATE -O0)
add_dependencies(tests headers-alone)
add_test(NAME "project: each public header compiles alone"
  COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target headers-alone)
set_tests_properties("project: each public header compiles alone" PROPERTIES RESOURCE_LOCK build)

heddle_add_test(project layers.cpp docs.cpp)
target_compile_definitions(test-project PRIVATE "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")

# heddle_add_rejection(NAME MESSAGE): the case NAME of rejected.cpp must fail to compile, and say why.
function(heddle_add_rejection name message)
  add_library(rejected-${name} OBJECT EXCLUDE_FROM_ALL rejected.cpp)
  set_target_properties(rejected-${name} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(rejected-${name} PRIVATE heddle_options)
  target_compile_definitions(rejected-${name} PRIVATE ${name})
  add_test(NAME "project: ${name} does not compile"
    COMMAND ${CMAKE_COMMAND} --build ${PROJECT_BINARY_DIR} --target rejected-${name})
  set_tests_properties("project: ${name} does not compile" PROPERTIES
    PASS_REGULAR_EXPRESSION "error: [^\n]*Heddle: ${message}" RESOURCE_LOCK build)
endfunction()

heddle_add_rejection(CONST_OUTPUT "an output cannot be a view of const")
heddle_add_rejection(OTHER_SCALAR "this view's scalar type is not the plan's")
heddle_add_rejection(HUGE_ORDER "specialised orders run from 2 to 24")
heddle_add_rejection(GPU_POLICY_ON_HOST "Dmma needs a CUDA space, double")
heddle_add_rejection(TILE_PAST_REGISTERS "this tile needs more registers than the instruction set has")
heddle_add_rejection(TENSOR_CORES_ON_HOST "this policy of Gemm cannot run on this space")
heddle_add_rejection(FLOW_POLICY_ON_HOST "this policy of Residual cannot run on this space")
heddle_add_rejection(FAST_MATH "-ffast-math breaks")
target_compile_options(rejected-FAST_MATH PRIVATE -ffast-math -Wfatal-errors)

# Mistakes that show when the program runs. It is built as by someone who forgot -march.
add_executable(mistakes mistakes.cpp)
add_dependencies(tests mistakes)
target_link_libraries(mistakes PRIVATE heddle::heddle)
target_compile_options(mistakes PRIVATE -O0)
set_target_properties(mistakes PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
function(heddle_add_mistake name message)
  add_test(NAME "project: the mistake '${name}' is named" COMMAND mistakes ${name})
  set_tests_properties("project: the mistake '${name}' is named" PROPERTIES
    PASS_REGULAR_EXPRESSION "${message}" SKIP_REGULAR_EXPRESSION "skipped")
endfunction()
heddle_add_mistake(early "Kokkos is not running; start main with")
heddle_add_mistake(late "outlives Kokkos; declare it after")
heddle_add_mistake(flags "add -march=native")

if(HEDDLE_INSTALL)
  add_test(NAME "project: an installed copy is found, after a move, and solves"
    COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DWORK=${CMAKE_CURRENT_BINARY_DIR}/install
            -DKokkos_DIR=${Kokkos_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER} -DGENERATOR=${CMAKE_GENERATOR}
            "-DLINKER_FLAGS=${CMAKE_EXE_LINKER_FLAGS}" -P ${CMAKE_CURRENT_SOURCE_DIR}/install.cmake)
endif()
