find_package(benchmark CONFIG REQUIRED)
find_package(Eigen3 3.4 CONFIG REQUIRED)

add_library(tautnn_harness STATIC harness.cpp)
target_include_directories(tautnn_harness PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(tautnn_harness PUBLIC
  benchmark::benchmark tautnn::tautnn tautnn_native tautnn_warnings)

add_executable(benchmark_all main.cpp
  dense/tautnn_sample.cpp dense/tautnn_training.cpp dense/xtensor_training.cpp
  dense/calls.cpp dense/eigen_sample.cpp dense/eigen_training.cpp
  signals/tautnn_streams.cpp signals/tautnn_images.cpp signals/eigen_streams.cpp
  signals/tautnn_training.cpp signals/tautnn_voices.cpp
  tiny/batches.cpp tiny/images.cpp transformer/tautnn.cpp)
target_link_libraries(benchmark_all PRIVATE tautnn_harness Eigen3::Eigen)

foreach(name crossover latency share sweep)
  add_executable(benchmark_${name} ${name}.cpp)
  target_link_libraries(benchmark_${name} PRIVATE tautnn_harness)
endforeach()

add_library(tautnn_wavenets STATIC ../examples/signals/amp/wavenets.cpp)
target_link_libraries(tautnn_wavenets PRIVATE tautnn::core tautnn_native tautnn_warnings)
target_link_libraries(benchmark_all PRIVATE tautnn_wavenets)
target_link_libraries(benchmark_latency PRIVATE tautnn_wavenets)

# sweep.py builds the other widths.
target_compile_definitions(benchmark_sweep PRIVATE SWEEP_FIRST=1 SWEEP_LAST=2)

add_subdirectory(csv)
