# Link this in place of the CUDA runtime and cuBLAS. The device code must be uncompressed PTX.
add_library(cuda_emulator STATIC
  api/allocations.cpp api/context.cpp api/copies.cpp api/cublas.cpp api/device.cpp api/exit.cpp
  api/kernels.cpp api/log.cpp api/streams.cpp
  device/launch.cpp device/memory.cpp device/printf.cpp device/region.cpp device/streams.cpp
  device/thread.cpp
  ptx/declaration.cpp ptx/decoder.cpp ptx/fatbin.cpp ptx/floats.cpp ptx/integers.cpp ptx/module.cpp
  ptx/names.cpp ptx/opcodes.cpp ptx/tokens.cpp)
# As one file it compiles several times as fast.
set_target_properties(cuda_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(cuda_emulator PRIVATE -O2)
target_include_directories(cuda_emulator PRIVATE ../..)
target_include_directories(cuda_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_link_libraries(cuda_emulator PRIVATE tautnn_warnings)
target_compile_features(cuda_emulator PRIVATE cxx_std_20)

# tautnn_add_emulated(TARGET [LIBRARY...]) links the objects of TARGET again, as TARGET_emulated.
function(tautnn_add_emulated target)
  add_executable(${target}_emulated $<TARGET_OBJECTS:${target}>)
  set_target_properties(${target}_emulated PROPERTIES LINKER_LANGUAGE CXX CUDA_RUNTIME_LIBRARY None)
  target_link_libraries(${target}_emulated PRIVATE ${ARGN} cuda_emulator)
endfunction()

add_executable(test_emulator tests/cublas.cpp tests/instructions.cpp tests/kernel_faults.cu
  tests/programs.cu tests/runtime.cpp tests/support.cpp ../../testing/allocations.cpp)
set_target_properties(test_emulator PROPERTIES CUDA_RUNTIME_LIBRARY None)
target_include_directories(test_emulator SYSTEM PRIVATE ${CUDAToolkit_INCLUDE_DIRS})
target_compile_options(test_emulator PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20 --no-compress>)
target_compile_features(test_emulator PRIVATE cxx_std_20)
target_link_libraries(test_emulator PRIVATE cuda_emulator tautnn_test_settings)
add_test(NAME cuda_emulator COMMAND test_emulator)
