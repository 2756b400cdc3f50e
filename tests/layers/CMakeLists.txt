tautnn_add_test(layers SOURCES ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp)
tautnn_add_test(wiring CORE SOURCES ../testing/fixtures.cpp wiring.cpp)
tautnn_add_test(initialisation CORE SOURCES initialisation.cpp)
