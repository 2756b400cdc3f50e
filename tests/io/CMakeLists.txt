find_package(Threads REQUIRED)
# export_header.cpp is first, because it includes exported headers before their networks.
tautnn_add_test(io UNITY UNOPTIMIZED
  SOURCES export_header.cpp checkpoint.cpp encoding.cpp identity.cpp other_networks.cpp weights.cpp)
# It checks the names of types, and so cannot put them in a namespace.
set_source_files_properties(identity.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(test_io PRIVATE Threads::Threads)

tautnn_add_wrong_programs(wrong_programs.cpp)
add_library(right_export OBJECT wrong_programs.cpp)
target_link_libraries(right_export PRIVATE tautnn::core tautnn_test_settings)
