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
  add_library(sound_file STATIC EXCLUDE_FROM_ALL sound_file.cpp)
  target_include_directories(sound_file SYSTEM PUBLIC "${SNDFILE_INCLUDE_DIR}")
  target_link_libraries(sound_file PUBLIC "${SNDFILE_LIBRARY}" tautnn::core tautnn_native tautnn_warnings)

  tautnn_add_example(audio_effect audio_effect.cpp)
  target_link_libraries(audio_effect PRIVATE signal_options sound_file)
  add_test(NAME audio_effect COMMAND audio_effect)
  set_tests_properties(audio_effect PROPERTIES
    PASS_REGULAR_EXPRESSION "Error-to-signal ratio: 0[.]0[01].*Results are in")
  add_test(NAME audio_effect_refuses COMMAND audio_effect --input "${CMAKE_CURRENT_LIST_FILE}")
  set_tests_properties(audio_effect_refuses PROPERTIES
    PASS_REGULAR_EXPRESSION "^audio_effect: [^\n]*CMakeLists.txt: Format not recognised")

  add_executable(amp_player amp_player.cpp amp/lstms.cpp amp/nam_file.cpp amp/wavenets.cpp)
  target_link_libraries(amp_player PRIVATE signal_options sound_file nlohmann_json::nlohmann_json)
  add_executable(amp_reference ../checks/amp_reference.cpp)
  target_link_libraries(amp_reference PRIVATE sound_file)
  if(NOT MSVC)
    foreach(target sound_file amp_player amp_reference)
      target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O2>)
    endforeach()
    set_source_files_properties(amp/nam_file.cpp PROPERTIES COMPILE_OPTIONS -O0)
  endif()
  if(UNIX)
    add_test(NAME amp_player COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/../checks/amp_player.sh
      ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endif()
else()
  message(STATUS "Skipping the examples audio_effect and amp_player, which need libsndfile")
endif()

if(ZLIB_FOUND)
  tautnn_add_example(fashion_mnist fashion_mnist.cpp)
  target_link_libraries(fashion_mnist PRIVATE signal_options ZLIB::ZLIB)
  add_test(NAME fashion_mnist COMMAND fashion_mnist --limit 3000)
  set_tests_properties(fashion_mnist PROPERTIES
    PASS_REGULAR_EXPRESSION "Test accuracy: 0[.](7[5-9]|[89]).*in int8: 0[.](7[5-9]|[89]).*Results are in"
    SKIP_REGULAR_EXPRESSION "install Debian's dataset-fashion-mnist")
else()
  message(STATUS "Skipping the example fashion_mnist, which needs zlib")
endif()
