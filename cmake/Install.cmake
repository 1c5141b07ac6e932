include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_DATADIR}/cmake/Heddle)

install(FILES README.md CHANGELOG.md LICENSE CITATION.cff TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(HEDDLE_ENABLE_KOKKOS)
  install(DIRECTORY include/heddle TYPE INCLUDE PATTERN backends EXCLUDE)
  install(DIRECTORY backends DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/heddle
    REGEX "/backends/(c|fortran|netlib|python)$" EXCLUDE)
  install(TARGETS heddle EXPORT HeddleTargets)
  install(EXPORT HeddleTargets NAMESPACE heddle:: DESTINATION ${package_dir})
endif()

configure_package_config_file(cmake/HeddleConfig.cmake.in HeddleConfig.cmake
  INSTALL_DESTINATION ${package_dir} PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
# Before 1.0, a minor version may ask for upgrade steps.
write_basic_package_version_file(HeddleConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${PROJECT_BINARY_DIR}/HeddleConfig.cmake ${PROJECT_BINARY_DIR}/HeddleConfigVersion.cmake
  cmake/Components.cmake DESTINATION ${package_dir})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_PACKAGE_FILE_NAME heddle-${PROJECT_VERSION})
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES ${PROJECT_SOURCE_DIR}/build/ /[.]git/)
  include(CPack)
endif()
