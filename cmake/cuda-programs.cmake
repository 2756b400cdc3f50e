# The project's own programs for the Cuda back end. They come after development.cmake's.

if(NOT TARGET tautnn_test_settings)
  message(FATAL_ERROR "tautnn: the CUDA programs need TAUTNN_BUILD_TESTS. Without OpenBLAS, "
                      "use tools/gpu-check.")
endif()

if(TAUTNN_BUILD_CUDA_ON_HOST)
  add_subdirectory(tests/cuda/host)
endif()

if(TAUTNN_BUILD_CUDA)
  if(NOT TARGET tautnn::cuda)
    message(FATAL_ERROR "TAUTNN_BUILD_CUDA needs: ${tautnn_cuda_MISSING}")
  endif()
  # A call of host code from device code is only a warning, and would fail when it runs.
  add_library(tautnn_nvcc INTERFACE)
  target_link_libraries(tautnn_nvcc INTERFACE tautnn::cuda)
  target_compile_options(tautnn_nvcc INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
  add_subdirectory(tests/cuda)
  add_subdirectory(benchmarks/cuda)

  foreach(name pima moons iris ionosphere thyroid custom tabular)
    if(TARGET ${name})
      get_target_property(sources ${name} SOURCES)
      list(TRANSFORM sources PREPEND "${PROJECT_SOURCE_DIR}/examples/")
      set_source_files_properties(${sources} TARGET_DIRECTORY ${name} PROPERTIES LANGUAGE CUDA)
      target_link_libraries(${name} PRIVATE tautnn_nvcc)
    endif()
  endforeach()
endif()
