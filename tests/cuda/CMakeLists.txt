# nvcc spends most of a small file's time on the library's headers. So the files are compiled in two
# groups of about equal cost. Forced inlining would only slow down the host's unoptimised build.
function(group name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"cuda/\\1\"\n")
  string(CONCAT text "#ifndef __CUDA_ARCH__\n#define TAUTNN_NO_FORCED_INLINING\n#endif\n" ${ARGN})
  file(GENERATE OUTPUT ${name} CONTENT "${text}")
endfunction()
group(first.cu layers.cu ops.cu several.cu)
group(second.cu main.cu backend.cu launches.cu options.cu signals.cu train.cu)

add_library(cuda_suite OBJECT "${CMAKE_CURRENT_BINARY_DIR}/first.cu" "${CMAKE_CURRENT_BINARY_DIR}/second.cu"
  kernel.cu ../testing/allocations.cpp ../testing/fixtures.cpp)
target_link_libraries(cuda_suite PUBLIC tautnn_nvcc tautnn_test_settings)
set_target_properties(cuda_suite PROPERTIES CUDA_ARCHITECTURES 75-virtual)

# add_suite(NAME PROGRAM). The cases named "alone: ..." leave the device unusable.
function(add_suite name program)
  add_test(NAME ${name} COMMAND ${program})
  add_test(NAME ${name}_alone COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/alone.sh" $<TARGET_FILE:${program}>)
  set_tests_properties(${name} ${name}_alone PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

add_executable(test_cuda)
target_link_libraries(test_cuda PRIVATE cuda_suite)
add_suite(cuda test_cuda)

foreach(case HOST_CODE HOST_POINTER)
  string(TOLOWER cuda_refuses_${case} name)
  add_test(NAME ${name}
    COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/wrong_programs.sh" ${case} "${CMAKE_CUDA_COMPILER}")
endforeach()

if(TAUTNN_EMULATES_CUDA)
  add_subdirectory(emulator)
  tautnn_add_emulated(cuda_suite)
  add_suite(cuda_emulated cuda_suite_emulated)
endif()
