cmake_minimum_required(VERSION 3.21)
project(tautnn VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Neural networks as C++ types, checked and planned by the compiler")

option(TAUTNN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TAUTNN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TAUTNN_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TAUTNN_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
set(TAUTNN_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
include(cmake/tautnn-targets.cmake)

if(TAUTNN_INSTALL)
  include(cmake/install.cmake)
endif()

if(TAUTNN_BUILD_TESTS OR TAUTNN_BUILD_EXAMPLES OR TAUTNN_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()
