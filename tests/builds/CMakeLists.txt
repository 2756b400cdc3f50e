# The headers under the flags and macros of users' builds.
if(MSVC)
  message(STATUS "tautnn: the tests of g++ and clang flags are skipped with MSVC")
  return()
endif()

tautnn_add_test(fast_math CORE SOURCES fast_math.cpp ../engines/blocks.cpp)
target_link_libraries(test_fast_math PRIVATE tautnn_native)
target_compile_options(test_fast_math PRIVATE -O2 -ffast-math -fno-exceptions -fno-rtti)
target_compile_definitions(test_fast_math PRIVATE DOCTEST_CONFIG_NO_EXCEPTIONS_BUT_WITH_ALL_ASSERTS)

tautnn_add_test(include_order CORE SOURCES xtensor_first.cpp tautnn_first.cpp)
target_link_libraries(test_include_order PRIVATE tautnn::tautnn)
set_source_files_properties(xtensor_first.cpp PROPERTIES COMPILE_OPTIONS -UXTENSOR_USE_XSIMD)

# .ci/platforms builds this one with libc++ and for Windows too.
tautnn_add_test(whole_program CORE REPEAT SOURCES whole_program.cpp)
target_link_libraries(test_whole_program PRIVATE tautnn::tautnn)
target_compile_options(test_whole_program PRIVATE -O0)

foreach(header core tautnn compiled_once cuda)
  add_test(NAME old_standard.${header} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/old_standard.cpp -DCASE=HEADER
    "-DFLAGS=-I${TAUTNN_INCLUDE_DIR};-std=c++17;-UHEADER;-DHEADER=<tautnn/${header}.hpp>"
    -P ${PROJECT_SOURCE_DIR}/tests/diagnostics/check.cmake)
endforeach()

if(CMAKE_SYSTEM_NAME STREQUAL "Linux" AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  add_test(NAME mixed_simd COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/mixed_simd.sh"
    "${CMAKE_CXX_COMPILER}" "-I$<JOIN:$<TARGET_PROPERTY:test_fast_math,INCLUDE_DIRECTORIES>,;-I>"
    COMMAND_EXPAND_LISTS)

  # At -O0 nothing is inlined, so the variants share the most code. A sanitizer does not run in QEMU.
  if(NOT CMAKE_CXX_FLAGS MATCHES "-fsanitize|NO_FORCED_INLINING")
    add_executable(test_variants variants/main.cpp)
    tautnn_add_variants(test_variants variants/predict.cpp)
    target_link_libraries(test_variants PRIVATE tautnn::core tautnn_warnings)
    target_compile_options(test_variants PRIVATE -O0)
    add_test(NAME variants COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/variants/check.sh" $<TARGET_FILE:test_variants>)
    set_tests_properties(variants PROPERTIES SKIP_RETURN_CODE 77)

    # A debug build has registers and a one-row product of its own.
    add_executable(test_debug ../engines/one_row.cpp ../math/elementary.cpp)
    target_link_libraries(test_debug PRIVATE tautnn::core tautnn_native tautnn_test_settings tautnn_test_main)
    set_source_files_properties(../engines/one_row.cpp ../math/elementary.cpp PROPERTIES COMPILE_OPTIONS -O0)
    add_test(NAME debug COMMAND test_debug)
  endif()
endif()
