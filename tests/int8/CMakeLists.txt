tautnn_add_test(int8 UNITY SOURCES stated.cpp quantize.cpp)

tautnn_add_wrong_programs(wrong_programs.cpp)
add_library(right_int8 OBJECT wrong_programs.cpp)
target_link_libraries(right_int8 PRIVATE tautnn::core tautnn_test_settings)
