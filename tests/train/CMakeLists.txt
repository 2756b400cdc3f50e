tautnn_add_test(train SOURCES
  ../testing/allocations.cpp ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp trainer.cpp)
tautnn_add_test(train_core CORE SOURCES
  ../testing/allocations.cpp ../testing/fixtures.cpp check_gradients.cpp schedules.cpp spans.cpp)

# With a precompiled header, g++ 12 wrongly sees an over-read where state_dict keys are compared.
target_compile_options(test_train PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
