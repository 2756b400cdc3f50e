# Install rules and the CPack archive. Nothing needs building first.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/tautnn")

configure_package_config_file(cmake/tautnn-config.cmake.in tautnn-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(tautnn-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/tautnn DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES cmake/tautnn-targets.cmake
              "${PROJECT_BINARY_DIR}/tautnn-config.cmake"
              "${PROJECT_BINARY_DIR}/tautnn-config-version.cmake"
        DESTINATION "${package_dir}")
install(FILES LICENSE README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "tautnn-${PROJECT_VERSION}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
include(CPack)
