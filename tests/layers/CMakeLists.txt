tautnn_add_test(layers FIXTURES SOURCES cpu.cpp)
tautnn_add_test(wiring CORE UNOPTIMIZED FIXTURES SOURCES wiring.cpp)
tautnn_add_test(initialisation CORE SOURCES initialisation.cpp)
