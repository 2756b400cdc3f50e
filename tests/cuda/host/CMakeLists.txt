# The Cuda back end without a GPU: Thrust's CPP device system, and OpenBLAS in place of cuBLAS.
find_path(TAUTNN_THRUST_INCLUDE_DIR thrust/device_vector.h REQUIRED)

set(sources ../main.cu ../backend.cu ../layers.cu ../ops.cu ../options.cu ../several.cu ../signals.cu ../train.cu)
set_source_files_properties(${sources} PROPERTIES LANGUAGE CXX)
add_executable(test_cuda_on_host ${sources} ../../testing/allocations.cpp ../../testing/fixtures.cpp)
target_include_directories(test_cuda_on_host SYSTEM PRIVATE "${TAUTNN_THRUST_INCLUDE_DIR}")
target_compile_definitions(test_cuda_on_host PRIVATE
  THRUST_DEVICE_SYSTEM=THRUST_DEVICE_SYSTEM_CPP TAUTNN_NO_SIMD)
target_link_libraries(test_cuda_on_host PRIVATE tautnn::tautnn tautnn_test_settings)
add_test(NAME cuda_on_host COMMAND test_cuda_on_host)
