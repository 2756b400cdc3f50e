# A project of its own, because it is built with another compiler than the rest:
#
#   cmake -S examples/firmware -B build-firmware --toolchain cortex-m4.cmake
#   cmake --build build-firmware --target run
#
# It builds itself a second time, with the host's compiler, for the program that exports weights.
cmake_minimum_required(VERSION 3.21)
project(tautnn_firmware LANGUAGES CXX)

option(FIRMWARE_BUDGETS "Also build the images that measure size and speed" OFF)

add_subdirectory(../.. tautnn)
set_target_properties(tautnn::core PROPERTIES IMPORTED_NO_SYSTEM ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(firmware_train train.cpp)
  target_link_libraries(firmware_train PRIVATE tautnn::tautnn)
  add_custom_command(TARGET firmware_train POST_BUILD VERBATIM
    COMMAND firmware_train "${PROJECT_SOURCE_DIR}/../data/pima.csv" "${PROJECT_BINARY_DIR}")
else()
  include(ExternalProject)
  set(exported "${PROJECT_BINARY_DIR}/host")
  ExternalProject_Add(host SOURCE_DIR "${PROJECT_SOURCE_DIR}" BINARY_DIR "${exported}"
    CMAKE_ARGS -DFIRMWARE_BUDGETS=${FIRMWARE_BUDGETS} INSTALL_COMMAND "" BUILD_ALWAYS ON
    BUILD_BYPRODUCTS "${exported}/diabetes_weights.hpp" "${exported}/filter_weights.hpp"
                     "${exported}/samples.hpp")

  set(linker_script "${PROJECT_SOURCE_DIR}/board/mps2-an386.ld")
  add_library(board OBJECT board/board.cpp)
  target_compile_options(board PRIVATE -Os)
  target_include_directories(board INTERFACE "${PROJECT_SOURCE_DIR}" "${exported}")
  target_link_libraries(board PUBLIC tautnn::core)
  target_link_options(board INTERFACE "-T${linker_script}")
  set_target_properties(board PROPERTIES INTERFACE_LINK_DEPENDS "${linker_script}")
  add_dependencies(board host)

  add_executable(firmware main.cpp)
  add_executable(stream stream.cpp)
  foreach(image firmware stream)
    target_compile_options(${image} PRIVATE -Os)
    target_link_libraries(${image} PRIVATE board)
  endforeach()

  add_custom_target(run USES_TERMINAL VERBATIM
    COMMAND "${PROJECT_SOURCE_DIR}/board/emulate" "$<TARGET_FILE:firmware>"
    COMMAND "${PROJECT_SOURCE_DIR}/board/emulate" "$<TARGET_FILE:stream>")
endif()

if(FIRMWARE_BUDGETS)
  add_subdirectory(budgets)
endif()
