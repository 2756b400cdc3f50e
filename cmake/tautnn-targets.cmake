# Defines the library's targets over TAUTNN_INCLUDE_DIR, in a source tree and in an installed package
# alike. Dependencies are looked up on the machine that builds the program, and a target whose
# dependencies are missing is left out: tautnn_<component>_MISSING then names them.

find_package(xsimd CONFIG QUIET)
find_package(xtensor CONFIG QUIET)
find_package(xtensor-blas CONFIG QUIET)
find_package(nlohmann_json 3 CONFIG QUIET)
find_library(TAUTNN_OPENBLAS_LIBRARY NAMES openblas libopenblas)

set(tautnn_tautnn_MISSING "")
foreach(_tautnn_package xsimd xtensor xtensor-blas nlohmann_json)
  if(NOT ${_tautnn_package}_FOUND)
    list(APPEND tautnn_tautnn_MISSING ${_tautnn_package})
  endif()
endforeach()
if(NOT TAUTNN_OPENBLAS_LIBRARY)
  list(APPEND tautnn_tautnn_MISSING OpenBLAS)
endif()

if(NOT TARGET tautnn::core)
  add_library(tautnn::core INTERFACE IMPORTED GLOBAL)
  target_include_directories(tautnn::core INTERFACE "${TAUTNN_INCLUDE_DIR}")
  target_compile_features(tautnn::core INTERFACE cxx_std_20)
  # By default, a call of host code from a formula is only a warning, and leaves an empty kernel.
  target_compile_options(tautnn::core INTERFACE
    "$<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:--expt-relaxed-constexpr;--Werror=cross-execution-space-call>")
  if(xsimd_FOUND)
    target_link_libraries(tautnn::core INTERFACE xsimd)
  endif()
endif()

if(NOT TARGET tautnn::tautnn AND NOT tautnn_tautnn_MISSING)
  add_library(tautnn::tautnn INTERFACE IMPORTED GLOBAL)
  target_link_libraries(tautnn::tautnn INTERFACE
    tautnn::core xtensor xtensor-blas nlohmann_json::nlohmann_json "${TAUTNN_OPENBLAS_LIBRARY}")
  target_compile_definitions(tautnn::tautnn INTERFACE $<$<COMPILE_LANGUAGE:CXX>:XTENSOR_USE_XSIMD>)
endif()

# tautnn::cuda needs no OpenBLAS. A program that also runs Cpu batches links tautnn::tautnn as well.
set(tautnn_cuda_MISSING ${tautnn_tautnn_MISSING})
list(REMOVE_ITEM tautnn_cuda_MISSING xsimd OpenBLAS)
if(CMAKE_CUDA_COMPILER_LOADED)
  find_package(CUDAToolkit 12 QUIET)
  if(NOT TARGET CUDA::cublas)
    list(APPEND tautnn_cuda_MISSING "cuBLAS 12 or later")
  endif()
else()
  list(APPEND tautnn_cuda_MISSING "CUDA among the project's languages")
endif()

if(NOT TARGET tautnn::cuda AND NOT tautnn_cuda_MISSING)
  add_library(tautnn::cuda INTERFACE IMPORTED GLOBAL)
  target_link_libraries(tautnn::cuda INTERFACE
    tautnn::core xtensor xtensor-blas nlohmann_json::nlohmann_json CUDA::cublas)
  if("cuda_std_20" IN_LIST CMAKE_CUDA_COMPILE_FEATURES)
    target_compile_features(tautnn::cuda INTERFACE cuda_std_20)
  else() # CMake knows nvcc's C++20 only from 3.25.2 on.
    target_compile_options(tautnn::cuda INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  endif()
endif()
