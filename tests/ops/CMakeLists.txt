tautnn_add_test(ops SOURCES ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp)
tautnn_add_test(op_samples CORE SOURCES ../testing/allocations.cpp ../testing/fixtures.cpp samples.cpp)
target_link_libraries(test_op_samples PRIVATE tautnn_native)
