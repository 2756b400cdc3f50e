find_package(Threads REQUIRED)

tautnn_add_test(batches UNITY
  SOURCES batches.cpp predictions.cpp ../infer/users_layers.cpp ../weights/packed_weights.cpp)
tautnn_add_test(long_inputs ALLOCATIONS SOURCES long_inputs.cpp)
set_tests_properties(long_inputs PROPERTIES COST 100) # The longest under sanitizers starts first.

add_executable(export_several export_several.cpp)
target_link_libraries(export_several PRIVATE tautnn::tautnn tautnn_test_settings)
add_custom_command(OUTPUT heads_weights.hpp COMMAND export_several heads_weights.hpp
                   DEPENDS export_several)
tautnn_add_test(several_batches SOURCES several.cpp heads_weights.hpp)
target_include_directories(test_several_batches PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  tautnn_add_test(wide ALLOCATIONS SOURCES wide.cpp)
  target_link_libraries(test_wide PRIVATE Threads::Threads)
  target_link_options(test_wide PRIVATE "LINKER:--wrap=cblas_sgemm")
endif()
