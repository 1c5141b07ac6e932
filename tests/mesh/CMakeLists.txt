heddle_add_test(mesh block.cpp box.cpp conformity.cpp files.cpp fld.cpp gmsh.cpp gmsh_writer.cpp nek.cpp
  nek_writers.cpp partition.cpp plane.cpp poisson.cpp rea.cpp)
target_link_libraries(test-mesh PRIVATE heddle_partitioner)
target_compile_options(test-mesh PRIVATE -O1)
