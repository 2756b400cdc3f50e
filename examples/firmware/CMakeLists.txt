# A project of its own, because it is built with another compiler than the rest:
#
#   cmake -S examples/firmware -B build-firmware --toolchain cortex-m4.cmake
#   cmake --build build-firmware --target run
#
# The other toolchain files are cortex-m55.cmake and cortex-m0plus.cmake.
# It builds itself a second time, with the host's compiler, for the programs that export weights.
cmake_minimum_required(VERSION 3.21)
project(tautnn_firmware LANGUAGES CXX)

option(FIRMWARE_BUDGETS "Also build the images that measure size and speed" OFF)
set(FIRMWARE_HOST_BUILD "${PROJECT_BINARY_DIR}/host" CACHE PATH
    "Where the host's half is built. Builds for several processors can share it.")

add_subdirectory(../.. tautnn)
set_target_properties(tautnn::core PROPERTIES IMPORTED_NO_SYSTEM ON)
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror)

if(NOT CMAKE_CROSSCOMPILING)
  add_executable(firmware_train train.cpp)
  target_link_libraries(firmware_train PRIVATE tautnn::tautnn)
  add_custom_command(TARGET firmware_train POST_BUILD VERBATIM
    COMMAND firmware_train "${PROJECT_SOURCE_DIR}/../data/pima.csv" "${PROJECT_BINARY_DIR}")

  add_executable(firmware_train_cnn train_cnn.cpp)
  target_link_libraries(firmware_train_cnn PRIVATE tautnn::tautnn)
  target_compile_options(firmware_train_cnn PRIVATE -O1)
  add_custom_command(TARGET firmware_train_cnn POST_BUILD COMMAND firmware_train_cnn)
else()
  include(ExternalProject)
  set(exported "${FIRMWARE_HOST_BUILD}")
  set(headers diabetes_weights filter_weights samples shapes_weights pictures
              budgets/int8/Kws budgets/int8/Vww budgets/int8/ResNet budgets/int8/Autoencoder)
  list(TRANSFORM headers REPLACE ".+" "${exported}/\\0.hpp")
  ExternalProject_Add(host SOURCE_DIR "${PROJECT_SOURCE_DIR}" BINARY_DIR "${exported}"
    CMAKE_ARGS -DFIRMWARE_BUDGETS=${FIRMWARE_BUDGETS} INSTALL_COMMAND "" BUILD_ALWAYS ON
    BUILD_BYPRODUCTS ${headers})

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
  add_executable(cnn cnn.cpp)
  foreach(image firmware stream cnn)
    target_compile_options(${image} PRIVATE -Os)
    target_link_libraries(${image} PRIVATE board)
  endforeach()

  set(emulate "${PROJECT_SOURCE_DIR}/board/emulate")
  add_custom_target(run USES_TERMINAL VERBATIM
    COMMAND "${emulate}" "$<TARGET_FILE:firmware>" ${QEMU_MACHINE}
    COMMAND "${emulate}" "$<TARGET_FILE:stream>" ${QEMU_MACHINE}
    COMMAND "${emulate}" "$<TARGET_FILE:cnn>" ${QEMU_MACHINE})
endif()

if(FIRMWARE_BUDGETS)
  add_subdirectory(budgets)
  add_subdirectory(budgets/int8)
endif()
