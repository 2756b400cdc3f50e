find_package(Threads REQUIRED)
tautnn_add_test(io SOURCES checkpoint.cpp encoding.cpp export_header.cpp identity.cpp other_networks.cpp
  weights.cpp)
target_link_libraries(test_io PRIVATE Threads::Threads)

tautnn_add_wrong_programs(wrong_programs.cpp)
add_library(right_export OBJECT wrong_programs.cpp)
target_link_libraries(right_export PRIVATE tautnn::core tautnn_test_settings)
