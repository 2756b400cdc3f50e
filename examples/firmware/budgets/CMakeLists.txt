# An image for each network and optimization level, which .ci/firmware compares with the empty one.
if(NOT CMAKE_CROSSCOMPILING)
  add_executable(export_budgets export.cpp)
  target_link_libraries(export_budgets PRIVATE tautnn::tautnn)
  add_custom_command(TARGET export_budgets POST_BUILD COMMAND export_budgets)
  return()
endif()

add_library(measure OBJECT measure.cpp)
target_compile_options(measure PRIVATE -Os)
target_link_libraries(measure PRIVATE board)

foreach(image Empty-Os Pima-Os Pima-O2 PimaDropout-Os Wide-Os Wide-O2 Deep-Os Deep-O2 Mixed-Os
              Mixed-O2 Large-O2 Depthwise-Os Depthwise-O2 Cnn-Os Cnn-O2)
  string(REGEX MATCH "(.*)(-O.)" _ ${image})
  add_executable(${image} subject.cpp)
  target_compile_options(${image} PRIVATE ${CMAKE_MATCH_2})
  target_link_libraries(${image} PRIVATE board measure)
  if(NOT CMAKE_MATCH_1 STREQUAL "Empty")
    target_compile_definitions(${image} PRIVATE
      NETWORK=${CMAKE_MATCH_1} WEIGHTS="budgets/${CMAKE_MATCH_1}.hpp")
  endif()
endforeach()
