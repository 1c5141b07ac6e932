find_package(nlohmann_json 3 REQUIRED)

heddle_add_test(programs programs.cpp ukr.cpp eig.cpp)
add_dependencies(tests programs)
target_link_libraries(test-programs PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(test-programs PRIVATE
  "HEDDLE_PROGRAM_DIR=\"${PROJECT_BINARY_DIR}/bin\"" "HEDDLE_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
