tautnn_add_test(math CORE UNITY SOURCES dual.cpp elementary.cpp random.cpp)
target_link_libraries(test_math PRIVATE tautnn_native)
