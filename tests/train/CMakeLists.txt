tautnn_add_test(train UNITY FIXTURES ALLOCATIONS SOURCES cpu.cpp trainer.cpp)
tautnn_add_test(train_core CORE UNITY FIXTURES ALLOCATIONS
  SOURCES check_gradients.cpp schedules.cpp spans.cpp)
tautnn_add_test(heads FIXTURES ALLOCATIONS SOURCES heads.cpp)

tautnn_add_wrong_programs(wrong_losses.cpp)
add_library(right_losses OBJECT wrong_losses.cpp)
target_link_libraries(right_losses PRIVATE tautnn::core tautnn_test_settings)
