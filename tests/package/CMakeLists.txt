# Another project's view of tautnn. .ci/package copies this folder out of the checkout and builds it.
cmake_minimum_required(VERSION 3.21)
project(consumer LANGUAGES CXX)

if(TAUTNN_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(tautnn GIT_REPOSITORY "${TAUTNN_GIT_URL}" GIT_TAG "${TAUTNN_GIT_TAG}")
  FetchContent_MakeAvailable(tautnn)
else()
  find_package(tautnn 0.1 REQUIRED COMPONENTS ${TAUTNN_COMPONENTS})
endif()

set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_executable(with_core core.cpp)
target_link_libraries(with_core PRIVATE tautnn::core)

if("tautnn" IN_LIST TAUTNN_COMPONENTS)
  add_executable(with_hosted hosted.cpp)
  target_link_libraries(with_hosted PRIVATE tautnn::tautnn)
  if(NOT TAUTNN_GIT_URL)
    tautnn_compile_once(with_hosted)
  endif()
endif()
