tautnn_add_test(report SOURCES
  ../testing/allocations.cpp file.cpp history.cpp metrics.cpp plots.cpp progress.cpp)

# tautnn_add_wrong_programs would not know where xtensor is.
if(NOT MSVC)
  add_test(NAME message.bare_tensor COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/bare_tensor.cpp -DCASE=BARE_TENSOR
    "-DFLAGS=-I$<JOIN:$<TARGET_PROPERTY:test_report,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
    -P ${PROJECT_SOURCE_DIR}/tests/diagnostics/check.cmake)
endif()
