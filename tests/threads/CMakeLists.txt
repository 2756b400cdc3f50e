# .ci/run also runs this under ThreadSanitizer.
find_package(Threads REQUIRED)
tautnn_add_test(threads SOURCES threads.cpp)
target_link_libraries(test_threads PRIVATE Threads::Threads)
