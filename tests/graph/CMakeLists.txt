tautnn_add_test(deep CORE SOURCES deep.cpp)
