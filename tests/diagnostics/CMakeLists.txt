# tautnn_add_wrong_programs(FILE) adds a test for each `defined(CASE)` in FILE that has an `expect`
# line under it, with this build's compiler and with each of TAUTNN_OTHER_COMPILERS.
find_program(TAUTNN_CLANG clang++)
if(TAUTNN_CLANG AND NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  set(other_compilers "${TAUTNN_CLANG}")
endif()
set(TAUTNN_OTHER_COMPILERS "${other_compilers}" CACHE STRING "More compilers to check messages with")

# Parsing core.hpp is most of a case's time, so each compiler precompiles it first. `-include` finds
# core.hpp.gch without a core.hpp beside it.
if(NOT MSVC)
  foreach(compiler IN LISTS CMAKE_CXX_COMPILER TAUTNN_OTHER_COMPILERS)
    cmake_path(GET compiler FILENAME compiler_name)
    set(folder "${PROJECT_BINARY_DIR}/precompiled/${compiler_name}")
    file(MAKE_DIRECTORY "${folder}")
    add_test(NAME precompile.${compiler_name} COMMAND ${compiler} -std=c++20 -I${TAUTNN_INCLUDE_DIR}
      -DTAUTNN_NO_SIMD -w -x c++-header ${TAUTNN_INCLUDE_DIR}/tautnn/core.hpp -o ${folder}/core.hpp.gch)
    set_tests_properties(precompile.${compiler_name} PROPERTIES FIXTURES_SETUP core.${compiler_name})
  endforeach()
endif()

function(tautnn_add_wrong_programs file)
  if(MSVC)
    message(STATUS "tautnn: the checks of compiler messages are skipped with MSVC")
    return()
  endif()
  cmake_path(ABSOLUTE_PATH file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" source)
  string(REGEX MATCHALL "[A-Z_]+\\)\n *// expect:" cases "${source}")
  list(TRANSFORM cases REPLACE "\\).*" "")
  foreach(compiler IN LISTS CMAKE_CXX_COMPILER TAUTNN_OTHER_COMPILERS)
    cmake_path(GET compiler FILENAME compiler_name)
    set(flags -I${TAUTNN_INCLUDE_DIR} -DTAUTNN_NO_SIMD)
    if(source MATCHES "#include .tautnn/core.hpp")
      list(APPEND flags -include "${PROJECT_BINARY_DIR}/precompiled/${compiler_name}/core.hpp")
    endif()
    foreach(case IN LISTS cases)
      string(TOLOWER "message.${case}.${compiler_name}" name)
      add_test(NAME ${name} COMMAND ${CMAKE_COMMAND}
        -DCOMPILER=${compiler} -DSOURCE=${file} -DCASE=${case} "-DFLAGS=${flags}"
        -P ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check.cmake)
      set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED core.${compiler_name})
    endforeach()
  endforeach()
endfunction()

tautnn_add_wrong_programs(wrong_programs.cpp)
tautnn_add_wrong_programs(wrong_formulas.cpp)
tautnn_add_wrong_programs(wrong_ops.cpp)
tautnn_add_wrong_programs(wrong_options.cpp)

# With no case chosen the files must compile, or every case would fail for the wrong reason.
add_library(right_program OBJECT wrong_programs.cpp wrong_ops.cpp wrong_formulas.cpp wrong_options.cpp)
target_link_libraries(right_program PRIVATE tautnn::core tautnn_test_settings)
