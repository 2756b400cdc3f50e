tautnn_add_test(fit UNITY UNOPTIMIZED SOURCES fit.cpp impute.cpp names.cpp resume.cpp scalers.cpp)

# tautnn_add_wrong_programs would not know where xtensor is.
if(NOT MSVC)
  foreach(case FIT_SEVERAL_OUTPUTS TRACED_LOSS_WITHOUT_SHAPES)
    string(TOLOWER "message.${case}" name)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/wrong_programs.cpp -DCASE=${case}
      "-DFLAGS=-I$<JOIN:$<TARGET_PROPERTY:test_fit,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
      -P ${PROJECT_SOURCE_DIR}/tests/diagnostics/check.cmake)
  endforeach()
endif()
