tautnn_add_test(layers SOURCES ../testing/fixtures.cpp cpu.cpp pure_xtensor.cpp)
tautnn_add_test(initialisation CORE SOURCES initialisation.cpp)

# With a precompiled header, g++ 12 wrongly sees an over-read where state_dict keys are compared.
target_compile_options(test_layers PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread>)
