tautnn_add_test(signals SOURCES ../testing/fixtures.cpp cpu.cpp differences.cpp pure_xtensor.cpp)
tautnn_add_test(streams CORE
  SOURCES ../testing/allocations.cpp ../testing/fixtures.cpp blocks.cpp streams.cpp)
target_link_libraries(test_streams PRIVATE tautnn_native)
tautnn_add_test(options SOURCES ../testing/fixtures.cpp options_cpu.cpp options_pure_xtensor.cpp)
tautnn_add_test(options_core CORE
  SOURCES ../testing/allocations.cpp ../testing/fixtures.cpp options_core.cpp)
target_link_libraries(test_options_core PRIVATE tautnn_native)
