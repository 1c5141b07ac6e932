heddle_add_test(mesh block.cpp box.cpp files.cpp gmsh.cpp nek.cpp poisson.cpp writers.cpp)
target_include_directories(test-mesh PRIVATE ${PROJECT_SOURCE_DIR}/examples)
