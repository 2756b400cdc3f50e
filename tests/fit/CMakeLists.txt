tautnn_add_test(fit SOURCES fit.cpp)
