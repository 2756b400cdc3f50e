find_package(Threads REQUIRED)

tautnn_add_test(batches SOURCES
  batches.cpp predictions.cpp ../infer/users_layers.cpp ../weights/packed_weights.cpp)
tautnn_add_test(long_inputs SOURCES long_inputs.cpp ../testing/allocations.cpp)

if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  tautnn_add_test(wide SOURCES wide.cpp ../testing/allocations.cpp)
  target_link_libraries(test_wide PRIVATE Threads::Threads)
  target_link_options(test_wide PRIVATE "LINKER:--wrap=cblas_sgemm")
endif()
