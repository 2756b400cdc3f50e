add_executable(test_cuda main.cu backend.cu layers.cu ops.cu options.cu several.cu signals.cu train.cu
                         ../testing/allocations.cpp ../testing/fixtures.cpp)
target_link_libraries(test_cuda PRIVATE tautnn_nvcc tautnn_test_settings)
add_test(NAME cuda COMMAND test_cuda)
set_tests_properties(cuda PROPERTIES SKIP_RETURN_CODE 77)
