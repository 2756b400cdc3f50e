# Another project that imports a model as part of its build, for this machine or for the Cortex-M4.
# .ci/importer copies this folder out of the checkout, with a model.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(TAUTNN_SOURCES)
  include(FetchContent)
  FetchContent_Declare(tautnn SOURCE_DIR "${TAUTNN_SOURCES}")
  FetchContent_MakeAvailable(tautnn)
else()
  find_package(tautnn 0.1 REQUIRED COMPONENTS core)
endif()

add_executable(app main.cpp)
target_link_libraries(app PRIVATE tautnn::core)
tautnn_import(app "the model/policy_dynamo.onnx" NAME policy OPTIONS --output value)

if(BOARD)
  target_sources(app PRIVATE "${BOARD}/board.cpp")
  target_compile_options(app PRIVATE -Os)
  target_link_options(app PRIVATE "-T${BOARD}/mps2-an386.ld")
endif()
