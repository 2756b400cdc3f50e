find_package(doctest CONFIG REQUIRED)

set(TAUTNN_TEST_OPTIMIZATION "-O1" CACHE STRING "Optimization level of the tests")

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

# xtensor takes longer to parse than most tests take to compile, so it is parsed once.
add_library(tautnn_test_header OBJECT testing/precompiled.cpp)
target_link_libraries(tautnn_test_header PRIVATE tautnn::tautnn tautnn_native tautnn_test_settings)
target_precompile_headers(tautnn_test_header PRIVATE testing/precompiled.hpp)

# tautnn_add_test(NAME [CORE] SOURCES file...) adds the program test_NAME and the test NAME.
# With CORE it has tautnn::core alone, and the caller chooses its instruction set.
function(tautnn_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "CORE" "" "SOURCES")
  add_executable(test_${name} ${arg_SOURCES})
  if(arg_CORE)
    target_link_libraries(test_${name} PRIVATE tautnn::core)
  else()
    target_link_libraries(test_${name} PRIVATE tautnn::tautnn tautnn_native)
    target_precompile_headers(test_${name} REUSE_FROM tautnn_test_header)
  endif()
  target_link_libraries(test_${name} PRIVATE tautnn_test_settings tautnn_test_main)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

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
