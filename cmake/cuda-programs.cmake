# The project's own programs for the Cuda back end. They come after development.cmake's.

if(NOT TARGET tautnn_test_settings)
  message(FATAL_ERROR "tautnn: the CUDA programs need TAUTNN_BUILD_TESTS. Without OpenBLAS, "
                      "use tools/gpu-check.")
endif()
if(NOT TARGET tautnn::cuda)
  message(FATAL_ERROR "TAUTNN_BUILD_CUDA needs: ${tautnn_cuda_MISSING}")
endif()

add_library(tautnn_nvcc INTERFACE)
target_link_libraries(tautnn_nvcc INTERFACE tautnn::cuda)
target_compile_options(tautnn_nvcc INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)

if(CMAKE_CUDA_COMPILER_VERSION MATCHES "^13[.]" AND CMAKE_CUDA_ARCHITECTURES MATCHES "^75(-virtual)?$")
  set(TAUTNN_EMULATES_CUDA ON)
  target_compile_options(tautnn_nvcc INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--no-compress>)
else()
  message(STATUS "tautnn: the CUDA emulator is left out. It needs nvcc 13 and CMAKE_CUDA_ARCHITECTURES=75.")
endif()

add_subdirectory(tests/cuda)
add_subdirectory(benchmarks/cuda)

if(NOT TAUTNN_BUILD_EXAMPLES)
  return()
endif()

foreach(name pima moons iris ionosphere thyroid custom tabular)
  get_target_property(sources ${name} SOURCES)
  list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/examples/")
  set_source_files_properties(${sources} TARGET_DIRECTORY ${name} PROPERTIES LANGUAGE CUDA)
  target_link_libraries(${name} PRIVATE tautnn_nvcc)
endforeach()

add_executable(pendulums examples/cuda/pendulums.cu)
target_link_libraries(pendulums PRIVATE tautnn_nvcc)
set_target_properties(pendulums PROPERTIES RUNTIME_OUTPUT_DIRECTORY examples/bin)

if(TAUTNN_EMULATES_CUDA)
  tautnn_add_emulated(pima example_support)
  tautnn_add_emulated(pendulums)
endif()
