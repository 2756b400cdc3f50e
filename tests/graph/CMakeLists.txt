tautnn_add_test(deep CORE SOURCES deep.cpp)
tautnn_add_test(passes CORE UNITY UNOPTIMIZED SOURCES memory.cpp passes.cpp)
