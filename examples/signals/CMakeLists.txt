find_package(ZLIB)
find_path(SNDFILE_INCLUDE_DIR sndfile.hh)
find_library(SNDFILE_LIBRARY sndfile)

add_library(signal_options STATIC EXCLUDE_FROM_ALL options.cpp)
target_link_libraries(signal_options PRIVATE CLI11::CLI11 tautnn_warnings)
target_compile_features(signal_options PRIVATE cxx_std_20)
if(NOT MSVC)
  target_compile_options(signal_options PRIVATE -O0)
endif()

if(SNDFILE_INCLUDE_DIR AND SNDFILE_LIBRARY)
  tautnn_add_example(audio_effect audio_effect.cpp)
  target_include_directories(audio_effect SYSTEM PRIVATE "${SNDFILE_INCLUDE_DIR}")
  target_link_libraries(audio_effect PRIVATE signal_options "${SNDFILE_LIBRARY}")
  add_test(NAME audio_effect COMMAND audio_effect)
  set_tests_properties(audio_effect PROPERTIES
    PASS_REGULAR_EXPRESSION "Error-to-signal ratio: 0[.]0[01].*Results are in")
  add_test(NAME audio_effect_refuses COMMAND audio_effect --input "${CMAKE_CURRENT_LIST_FILE}")
  set_tests_properties(audio_effect_refuses PROPERTIES
    PASS_REGULAR_EXPRESSION "^audio_effect: [^\n]*CMakeLists.txt: Format not recognised")
else()
  message(STATUS "Skipping the example audio_effect, which needs libsndfile")
endif()

if(ZLIB_FOUND)
  tautnn_add_example(fashion_mnist fashion_mnist.cpp)
  target_link_libraries(fashion_mnist PRIVATE signal_options ZLIB::ZLIB)
  add_test(NAME fashion_mnist COMMAND fashion_mnist --limit 3000)
  set_tests_properties(fashion_mnist PROPERTIES
    PASS_REGULAR_EXPRESSION "Test accuracy: 0[.](7[5-9]|[89]).*Results are in"
    SKIP_REGULAR_EXPRESSION "install Debian's dataset-fashion-mnist")
else()
  message(STATUS "Skipping the example fashion_mnist, which needs zlib")
endif()
