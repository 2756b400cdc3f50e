find_package(Protobuf CONFIG QUIET)
if(NOT Protobuf_FOUND) # Debian's has no configuration of its own.
  find_package(Protobuf REQUIRED)
endif()
find_package(ONNX CONFIG REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
find_package(nlohmann_json 3 CONFIG REQUIRED)
find_path(TAUTNN_JSON_HEADERS nlohmann/json.hpp REQUIRED)

find_path(TAUTNN_FLATBUFFERS_HEADERS flatbuffers/flatbuffers.h REQUIRED)
find_program(TAUTNN_FLATC flatc REQUIRED)

# While configuring, so that clang-tidy finds the reader without a build.
set(generated "${CMAKE_CURRENT_BINARY_DIR}/generated")
set(schema "${CMAKE_CURRENT_SOURCE_DIR}/tflite/schema.fbs")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${schema}")
execute_process(COMMAND "${TAUTNN_FLATC}" --cpp --reflect-names -o "${generated}/new" "${schema}"
                COMMAND_ERROR_IS_FATAL ANY)
file(COPY_FILE "${generated}/new/schema_generated.h" "${generated}/schema_generated.h" ONLY_IF_DIFFERENT)

add_library(tautnn_importer STATIC
  convert.cpp exporter.cpp files.cpp
  graph/arithmetic.cpp graph/graph.cpp graph/layers.cpp graph/moves.cpp graph/quantization.cpp
  graph/resize.cpp graph/tensor.cpp graph/value.cpp
  onnx/elementwise.cpp onnx/file.cpp onnx/indexing.cpp onnx/learning.cpp onnx/operators.cpp
  onnx/origin.cpp onnx/quantization.cpp onnx/reductions.cpp onnx/resize.cpp onnx/sequences.cpp
  onnx/shapes.cpp onnx/windows.cpp
  passes/activations.cpp passes/cells.cpp passes/integers.cpp passes/merge.cpp passes/norms.cpp
  passes/simplify.cpp passes/time_series.cpp
  reader/bytes.cpp reader/call.cpp reader/inputs.cpp reader/reader.cpp
  tflite/file.cpp tflite/moves.cpp tflite/operators.cpp tflite/variables.cpp tflite/windows.cpp
  writer/c_interface.cpp writer/forward.cpp writer/header.cpp writer/library.cpp writer/members.cpp
  writer/names.cpp writer/state.cpp)
# These take longer to parse than most of the files take to compile.
target_precompile_headers(tautnn_importer PRIVATE
  <algorithm> <cmath> <filesystem> <functional> <map> <optional> <set> <sstream> <string> <vector>)
target_include_directories(tautnn_importer PUBLIC ..)
target_include_directories(tautnn_importer SYSTEM PRIVATE "${generated}" "${TAUTNN_FLATBUFFERS_HEADERS}")
target_compile_definitions(tautnn_importer PUBLIC TAUTNN_NO_SIMD
  TAUTNN_HOST_COMPILER="${CMAKE_CXX_COMPILER}" TAUTNN_SOURCE_HEADERS="${TAUTNN_INCLUDE_DIR}"
  TAUTNN_JSON_HEADERS="${TAUTNN_JSON_HEADERS}")
target_link_libraries(tautnn_importer
  PUBLIC tautnn::core
  PRIVATE $<IF:$<TARGET_EXISTS:ONNX::onnx_proto>,ONNX::onnx_proto,onnx_proto>
          protobuf::libprotobuf nlohmann_json::nlohmann_json)

add_executable(tautnn-import main.cpp)
target_link_libraries(tautnn-import PRIVATE tautnn_importer CLI11::CLI11)
