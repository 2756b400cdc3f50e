tautnn_add_test(kernels CORE UNITY
  SOURCES blocks.cpp convolutions.cpp int8.cpp one_row.cpp products.cpp maps.cpp)
target_link_libraries(test_kernels PRIVATE tautnn_native)
tautnn_add_test(xtensor UNITY SOURCES unfolding.cpp xtensor.cpp)
