tautnn_add_test(report SOURCES
  ../testing/allocations.cpp file.cpp history.cpp metrics.cpp plots.cpp progress.cpp)

add_library(report_bare_tensor OBJECT EXCLUDE_FROM_ALL bare_tensor.cpp)
target_link_libraries(report_bare_tensor PRIVATE tautnn::tautnn)
target_compile_definitions(report_bare_tensor PRIVATE REJECTED)
set_target_properties(report_bare_tensor PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME report_bare_tensor
  COMMAND "${CMAKE_COMMAND}" --build "${PROJECT_BINARY_DIR}" --target report_bare_tensor)
set_tests_properties(report_bare_tensor PROPERTIES
  PASS_REGULAR_EXPRESSION "say what the outputs are" RUN_SERIAL ON)
