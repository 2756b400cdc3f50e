find_package(Threads REQUIRED)

tautnn_add_test(single_sample CORE UNITY ALLOCATIONS
  SOURCES single_sample.cpp lifetimes.cpp several.cpp ../weights/other_formats.cpp)
target_link_libraries(test_single_sample PRIVATE tautnn_native Threads::Threads)

# Under this sanitizer, g++ does not take an address to be other than null in a constant expression.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  add_test(NAME sanitized_constants COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -fsyntax-only
    -fsanitize=undefined -DTAUTNN_NO_SIMD
    "-I$<JOIN:$<TARGET_PROPERTY:test_single_sample,INCLUDE_DIRECTORIES>,;-I>"
    ${CMAKE_CURRENT_SOURCE_DIR}/lifetimes.cpp COMMAND_EXPAND_LISTS)
endif()
