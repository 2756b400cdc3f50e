tautnn_add_test(train SOURCES
  ../testing/allocations.cpp ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp trainer.cpp)
tautnn_add_test(train_core CORE SOURCES
  ../testing/allocations.cpp ../testing/fixtures.cpp check_gradients.cpp schedules.cpp spans.cpp)
tautnn_add_test(heads SOURCES ../testing/allocations.cpp ../testing/fixtures.cpp heads.cpp)

tautnn_add_wrong_programs(wrong_losses.cpp)
add_library(right_losses OBJECT wrong_losses.cpp)
target_link_libraries(right_losses PRIVATE tautnn::core tautnn_test_settings)
