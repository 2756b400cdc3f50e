add_executable(benchmark_csv read.cpp)
target_link_libraries(benchmark_csv PRIVATE tautnn::tautnn tautnn_native tautnn_warnings)
