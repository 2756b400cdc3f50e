tautnn_add_test(signals SOURCES ../testing/fixtures.cpp cpu.cpp differences.cpp pure_xtensor.cpp)
tautnn_add_test(streams CORE SOURCES ../testing/allocations.cpp ../testing/fixtures.cpp streams.cpp)
target_link_libraries(test_streams PRIVATE tautnn_native)
