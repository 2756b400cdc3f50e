cmake_minimum_required(VERSION 3.21)
project(tautnn VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Neural networks as C++ types, checked and planned by the compiler")

option(TAUTNN_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TAUTNN_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(TAUTNN_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TAUTNN_BUILD_IMPORTER
       "Build tautnn-import, which needs ONNX, protobuf, FlatBuffers, CLI11 and nlohmann-json" OFF)
option(TAUTNN_BUILD_CUDA "Build the examples, the CUDA tests and their benchmark with nvcc" OFF)
option(TAUTNN_INSTALL "Add install and package rules" ${PROJECT_IS_TOP_LEVEL})

if(TAUTNN_BUILD_CUDA)
  enable_language(CUDA)
  # nvcc never sees xsimd, and files that share a Model or a Plot must agree on that.
  set(TAUTNN_ARCH_FLAGS -DTAUTNN_NO_SIMD)
endif()

include(GNUInstallDirs)
set(TAUTNN_INCLUDE_DIR "${PROJECT_SOURCE_DIR}/include")
include(cmake/tautnn-targets.cmake)
include(cmake/tautnn-compile-once.cmake)
include(cmake/tautnn-import.cmake)
include(cmake/tautnn-variants.cmake)

# Inside a cross-compiled project, tautnn_import() builds one for the host instead.
if(TAUTNN_BUILD_IMPORTER AND (PROJECT_IS_TOP_LEVEL OR NOT CMAKE_CROSSCOMPILING))
  add_subdirectory(tools/importer)
endif()

if(TAUTNN_INSTALL)
  include(cmake/install.cmake)
endif()

if(TAUTNN_BUILD_TESTS OR TAUTNN_BUILD_EXAMPLES OR TAUTNN_BUILD_BENCHMARKS)
  include(cmake/development.cmake)
endif()

if(TAUTNN_BUILD_CUDA)
  include(cmake/cuda-programs.cmake)
endif()
