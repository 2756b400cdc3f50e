find_package(CLI11 CONFIG REQUIRED)

file(GLOB data_files data/*.csv)
add_custom_command(OUTPUT embedded.cpp DEPENDS ${data_files} support/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/data -DOUTPUT=embedded.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/embed.cmake VERBATIM)

add_library(example_support STATIC
  support/command_line.cpp support/data.cpp support/results.cpp embedded.cpp)
target_include_directories(example_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(example_support
  PUBLIC tautnn::tautnn tautnn_native tautnn_warnings PRIVATE CLI11::CLI11)
if(NOT MSVC)
  # None of this code trains, and it compiles in half the time.
  target_compile_options(example_support PRIVATE -O1)
endif()

function(tautnn_add_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE example_support)
endfunction()

foreach(name pima moons iris ionosphere thyroid custom)
  tautnn_add_example(${name} ${name}.cpp)
endforeach()
tautnn_add_example(tabular tabular/main.cpp tabular/regression.cpp tabular/classification.cpp)

add_subdirectory(pytorch_import)
