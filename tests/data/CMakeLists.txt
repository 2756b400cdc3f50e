tautnn_add_test(data SOURCES csv.cpp dataset.cpp generators.cpp ../testing/allocations.cpp)
