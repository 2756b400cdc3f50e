tautnn_add_test(ops FIXTURES SOURCES cpu.cpp)
tautnn_add_test(op_samples CORE FIXTURES ALLOCATIONS SOURCES samples.cpp)
target_link_libraries(test_op_samples PRIVATE tautnn_native)
