find_package(doctest CONFIG REQUIRED)

set(TAUTNN_TEST_OPTIMIZATION "-O1" CACHE STRING "Optimization level of the tests")
option(TAUTNN_TEST_UNITY "Compile the files of a test program as one, where it allows that" ON)

add_library(tautnn_test_settings INTERFACE)
target_link_libraries(tautnn_test_settings INTERFACE tautnn_warnings doctest::doctest)
target_include_directories(tautnn_test_settings INTERFACE "${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_definitions(tautnn_test_settings INTERFACE
  DOCTEST_CONFIG_SUPER_FAST_ASSERTS TAUTNN_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
if(NOT MSVC)
  target_compile_options(tautnn_test_settings INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:${TAUTNN_TEST_OPTIMIZATION}>")
endif()

add_library(tautnn_test_main STATIC testing/main.cpp)
target_link_libraries(tautnn_test_main PRIVATE tautnn::core tautnn_test_settings)

foreach(part fixtures allocations)
  add_library(tautnn_test_${part} OBJECT testing/${part}.cpp)
  target_link_libraries(tautnn_test_${part} PRIVATE tautnn::core tautnn_test_settings)
endforeach()

# These two add to the settings, and so come after them.
add_library(tautnn_test_optimized INTERFACE)
add_library(tautnn_test_unoptimized INTERFACE)
if(NOT MSVC)
  target_compile_options(tautnn_test_unoptimized INTERFACE -O0 -DTAUTNN_NO_FORCED_INLINING)
endif()

# The headers take longer to parse than many tests take to compile, so they are parsed once a level.
foreach(level optimized unoptimized)
  add_library(tautnn_header_${level} OBJECT EXCLUDE_FROM_ALL testing/precompiled.cpp)
  target_link_libraries(tautnn_header_${level} PRIVATE
    tautnn::tautnn tautnn_native tautnn_precompiled tautnn_test_settings tautnn_test_${level})
  target_precompile_headers(tautnn_header_${level} PRIVATE testing/precompiled.hpp)
endforeach()

add_custom_target(repeats)

# tautnn_add_test(NAME [OPTION...] SOURCES file...) adds the program test_NAME and the test NAME.
#   CORE         It has tautnn::core alone, and the caller chooses its instruction set.
#   UNITY        Its files are compiled as one, so each needs a namespace of its own.
#   UNOPTIMIZED  It tests logic rather than kernels, and compiles sooner at -O0.
#   FIXTURES     It uses testing/fixtures.hpp.
#   ALLOCATIONS  It uses testing/allocations.hpp, which replaces operator new.
#   REPEAT       It repeats other tests in another setting, and is left to `.ci/run repeats`.
function(tautnn_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CORE;UNITY;UNOPTIMIZED;FIXTURES;ALLOCATIONS;REPEAT" "" SOURCES)
  set(program test_${name})
  add_executable(${program} ${arg_SOURCES})
  set(level optimized)
  if(arg_UNOPTIMIZED)
    set(level unoptimized)
  endif()
  if(arg_CORE)
    target_link_libraries(${program} PRIVATE tautnn::core)
  else()
    target_link_libraries(${program} PRIVATE tautnn::tautnn tautnn_native tautnn_precompiled)
    target_precompile_headers(${program} REUSE_FROM tautnn_header_${level})
  endif()
  target_link_libraries(${program} PRIVATE tautnn_test_settings tautnn_test_${level} tautnn_test_main)
  if(arg_UNITY)
    set_target_properties(${program} PROPERTIES UNITY_BUILD ${TAUTNN_TEST_UNITY})
  endif()
  if(arg_FIXTURES)
    target_link_libraries(${program} PRIVATE tautnn_test_fixtures)
  endif()
  if(arg_ALLOCATIONS)
    target_link_libraries(${program} PRIVATE tautnn_test_allocations)
  endif()
  if(arg_REPEAT)
    set_target_properties(${program} PROPERTIES EXCLUDE_FROM_ALL ON)
    add_dependencies(repeats ${program})
    add_test(NAME repeat.${name} COMMAND ${program} CONFIGURATIONS Repeats)
  else()
    add_test(NAME ${name} COMMAND ${program})
  endif()
endfunction()

tautnn_add_test(pure_xtensor REPEAT FIXTURES ALLOCATIONS SOURCES layers/pure_xtensor.cpp
  ops/pure_xtensor.cpp signals/pure_xtensor.cpp signals/options_pure_xtensor.cpp train/pure_xtensor.cpp)

add_subdirectory(diagnostics)
add_subdirectory(builds)
add_subdirectory(math)
add_subdirectory(engines)
add_subdirectory(graph)
add_subdirectory(ops)
add_subdirectory(layers)
add_subdirectory(signals)
add_subdirectory(generated)
add_subdirectory(infer)
add_subdirectory(int8)
add_subdirectory(batch)
add_subdirectory(threads)
add_subdirectory(train)
add_subdirectory(data)
add_subdirectory(report)
add_subdirectory(io)
add_subdirectory(fit)
if(TAUTNN_BUILD_IMPORTER)
  add_subdirectory(importer)
endif()
