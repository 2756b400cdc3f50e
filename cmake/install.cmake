# Install rules, the CPack archive, and the packages for Arduino and PlatformIO. Nothing needs building
# first, other than the importer if it is on.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_DATADIR}/cmake/tautnn")

configure_package_config_file(cmake/tautnn-config.cmake.in tautnn-config.cmake
  INSTALL_DESTINATION "${package_dir}" PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_BINDIR)
write_basic_package_version_file(tautnn-config-version.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)

install(DIRECTORY include/tautnn DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES cmake/tautnn-compile-once.cmake cmake/tautnn-import.cmake cmake/tautnn-targets.cmake
              cmake/tautnn-variants.cmake
              "${PROJECT_BINARY_DIR}/tautnn-config.cmake"
              "${PROJECT_BINARY_DIR}/tautnn-config-version.cmake"
        DESTINATION "${package_dir}")
install(FILES LICENSE README.md CHANGELOG.md DESTINATION "${CMAKE_INSTALL_DOCDIR}")
install(DIRECTORY docs DESTINATION "${CMAKE_INSTALL_DOCDIR}")

if(TARGET tautnn-import)
  # It must still find ONNX and protobuf if those are in a conda environment.
  set_target_properties(tautnn-import PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  install(TARGETS tautnn-import)
else()
  set(CMAKE_SKIP_INSTALL_ALL_DEPENDENCY ON)
endif()

if(PROJECT_IS_TOP_LEVEL)
  file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/packages")
  add_custom_target(firmware_packages WORKING_DIRECTORY "${PROJECT_BINARY_DIR}/packages" VERBATIM
    COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} "-DDESCRIPTION=${PROJECT_DESCRIPTION}"
            -P "${PROJECT_SOURCE_DIR}/packaging/pack.cmake")
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME "tautnn-${PROJECT_VERSION}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
include(CPack)
