tautnn_add_test(data UNITY ALLOCATIONS
  SOURCES csv.cpp csv_layout.cpp csv_scoring.cpp csv_text.cpp dataset.cpp folds.cpp generators.cpp)
