tautnn_add_test(signals SOURCES ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp)
