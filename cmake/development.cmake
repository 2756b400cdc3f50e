# Settings for the project's own programs. None of them reaches a consumer.

if(NOT TARGET tautnn::tautnn)
  message(STATUS "tautnn: tests, examples and benchmarks are left out. "
                 "They need: ${tautnn_tautnn_MISSING}")
  return()
endif()

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(TAUTNN_ARCH_FLAGS "-march=native" CACHE STRING
    "Instruction set of this project's own tests, examples and benchmarks")

# Consumers see our headers as system headers. Here their warnings must show.
set_target_properties(tautnn::core PROPERTIES IMPORTED_NO_SYSTEM ON)

add_library(tautnn_warnings INTERFACE)
add_library(tautnn_native INTERFACE)
if(NOT MSVC)
  target_compile_options(tautnn_warnings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wpedantic;-Wconversion;-Wshadow>")
  # A newer compiler's new warning should not stop someone who only wants to run an example.
  if("$ENV{CI}")
    target_compile_options(tautnn_warnings INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:-Werror>")
  endif()
  target_compile_options(tautnn_native INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${TAUTNN_ARCH_FLAGS}>")
endif()

# For programs that precompile our headers.
add_library(tautnn_precompiled INTERFACE)
_tautnn_quiet_precompiled_headers(tautnn_precompiled INTERFACE)

# Memory for time: g++ spends a sixth of a test's compilation collecting garbage below 2 GB.
if("$ENV{CI}" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:--param=ggc-min-heapsize=2097152>)
endif()

if(TARGET tautnn-import)
  target_link_libraries(tautnn_importer PRIVATE tautnn_warnings)
  target_link_libraries(tautnn-import PRIVATE tautnn_warnings)
endif()

enable_testing()
if(TAUTNN_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(TAUTNN_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(TAUTNN_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
