tautnn_add_test(layers SOURCES ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp)
tautnn_add_test(initialisation CORE SOURCES initialisation.cpp)
