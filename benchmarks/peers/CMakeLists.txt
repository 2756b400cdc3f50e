# A project of its own: cmake -DCMAKE_PREFIX_PATH=<where LibTorch is>. benchmarks/run.py does that.
cmake_minimum_required(VERSION 3.21)
project(tautnn_peers LANGUAGES CXX)

find_path(TORCH_INCLUDE torch/library.h REQUIRED)
add_executable(libtorch_peer libtorch.cpp)
target_compile_features(libtorch_peer PRIVATE cxx_std_20)
target_compile_definitions(libtorch_peer PRIVATE TAUTNN_NO_SIMD)
target_compile_options(libtorch_peer PRIVATE -O1)
target_include_directories(libtorch_peer PRIVATE .. ../../include)
target_include_directories(libtorch_peer SYSTEM PRIVATE
  "${TORCH_INCLUDE}" "${TORCH_INCLUDE}/torch/csrc/api/include")
foreach(name torch_cpu c10)
  find_library(TORCH_${name} ${name} REQUIRED)
  target_link_libraries(libtorch_peer PRIVATE "${TORCH_${name}}")
endforeach()

# conda-forge's build needs the libstdc++ that lies beside it.
cmake_path(GET TORCH_c10 PARENT_PATH folder)
target_link_directories(libtorch_peer PRIVATE "${folder}")
