tautnn_add_test(report UNITY ALLOCATIONS SOURCES history.cpp metrics.cpp plots.cpp progress.cpp)

find_package(Threads REQUIRED)
tautnn_add_test(files CORE SOURCES file.cpp)
target_link_libraries(test_files PRIVATE Threads::Threads)
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  target_sources(test_files PRIVATE file_on_linux.cpp)
  target_link_options(test_files PRIVATE "LINKER:--wrap=fsync,--wrap=fcntl")
  target_compile_definitions(test_files PRIVATE F_FULLFSYNC=51) # As on macOS.
endif()

# tautnn_add_wrong_programs would not know where xtensor is.
if(NOT MSVC)
  foreach(case BARE_TENSOR PROBABILITIES_AS_LOGITS PLAIN_LOSS_OF_PROBABILITIES)
    string(TOLOWER "message.${case}" name)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER}
      -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/wrong_programs.cpp -DCASE=${case}
      "-DFLAGS=-I$<JOIN:$<TARGET_PROPERTY:test_report,INCLUDE_DIRECTORIES>,$<SEMICOLON>-I>"
      -P ${PROJECT_SOURCE_DIR}/tests/diagnostics/check.cmake)
  endforeach()
endif()
