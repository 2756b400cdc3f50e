tautnn_add_test(fit SOURCES fit.cpp names.cpp resume.cpp scalers.cpp)
