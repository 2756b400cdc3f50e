find_package(CLI11 CONFIG REQUIRED)

file(GLOB data_files data/*.csv)
add_custom_command(OUTPUT embedded.cpp DEPENDS ${data_files} support/embed.cmake
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/data -DOUTPUT=embedded.cpp
          -P ${CMAKE_CURRENT_SOURCE_DIR}/support/embed.cmake VERBATIM)

add_library(example_support STATIC
  support/command_line.cpp support/data.cpp support/results.cpp embedded.cpp)
target_include_directories(example_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}")
target_link_libraries(example_support
  PUBLIC tautnn::tautnn tautnn_native tautnn_warnings tautnn_precompiled PRIVATE CLI11::CLI11)
tautnn_compile_once(example_support)
set_source_files_properties(embedded.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
if(NOT MSVC)
  # The kernels unroll themselves, so -O3 gains little and takes much longer to compile.
  target_compile_options(example_support PUBLIC $<$<AND:$<CONFIG:Release>,$<COMPILE_LANGUAGE:CXX>>:-O2>)
endif()

# The programs go beside each other, and a source folder may have a program's name.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/bin")

function(tautnn_add_example name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE example_support)
  target_precompile_headers(${name} REUSE_FROM example_support)
endfunction()

foreach(name pima moons iris ionosphere thyroid custom)
  tautnn_add_example(${name} ${name}.cpp)
endforeach()
tautnn_add_example(tabular tabular/main.cpp tabular/regression.cpp tabular/classification.cpp)
# A library of its own, so that a CUDA build leaves it to the host's compiler.
add_library(any_table OBJECT tabular/any_table/learner.cpp tabular/any_table/run.cpp tabular/any_table/table.cpp)
target_link_libraries(any_table PRIVATE example_support)
target_precompile_headers(any_table REUSE_FROM example_support)
target_link_libraries(tabular PRIVATE any_table)

add_subdirectory(pytorch_import)

add_executable(pole pole.cpp)
target_link_libraries(pole PRIVATE tautnn::core tautnn_native tautnn_warnings)
if(NOT MSVC)
  target_compile_options(pole PRIVATE $<$<CONFIG:Release>:-O2>)
endif()
foreach(seed RANGE 0 4)
  add_test(NAME pole_${seed} COMMAND pole --seed ${seed})
  set_tests_properties(pole_${seed} PROPERTIES PASS_REGULAR_EXPRESSION
    "Round 1: the pole stands for [0-9]?[0-9] of.*Round 50: the pole stands for (4[5-9][0-9]|500) of")
endforeach()

# check_median(NAME METRIC TARGET PROGRAM [ARGUMENT...])
function(check_median name metric target program)
  add_test(NAME median_${name} COMMAND ${CMAKE_COMMAND} "-DCOMMAND=$<TARGET_FILE:${program}>;${ARGN}"
    -DMETRIC=${metric} -DTARGET=${target} -DOUT=${CMAKE_CURRENT_BINARY_DIR}/median-${name}
    -P ${CMAKE_CURRENT_SOURCE_DIR}/checks/median.cmake)
endfunction()

check_median(pima accuracy 0.75 pima)
check_median(moons accuracy 0.88 moons)
check_median(iris accuracy 0.93 iris)
check_median(ionosphere accuracy 0.89 ionosphere)
check_median(regression r2 0.93 tabular regression)
check_median(binary accuracy 0.90 tabular binary)
check_median(multiclass accuracy 0.86 tabular multiclass)
check_median(multilabel label_accuracy 0.91 tabular multilabel)

if(UNIX)
  add_test(NAME command_line
    COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/checks/command_line.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  add_test(NAME any_table COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/checks/any_table.sh
    $<TARGET_FILE:tabular> ${CMAKE_CXX_COMPILER})
endif()

add_subdirectory(signals)
