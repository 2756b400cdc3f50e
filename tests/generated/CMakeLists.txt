# To try other graphs: cmake -B build -DTAUTNN_FIRST_SEED=100 && ninja -C build test_generated
set(TAUTNN_FIRST_SEED 0 CACHE STRING "The seed of the first generated graph")

tautnn_add_test(generated UNOPTIMIZED FIXTURES SOURCES checks.cpp features.cpp graph.cpp seeds.cpp)
set_source_files_properties(seeds.cpp PROPERTIES
  COMPILE_DEFINITIONS TAUTNN_FIRST_SEED=${TAUTNN_FIRST_SEED})
