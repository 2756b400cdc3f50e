tautnn_add_test(train SOURCES
  ../testing/allocations.cpp ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp trainer.cpp)
tautnn_add_test(train_core CORE SOURCES
  ../testing/allocations.cpp ../testing/fixtures.cpp check_gradients.cpp schedules.cpp spans.cpp)
