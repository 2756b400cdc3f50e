# g++ 12 warns of its own AVX-512 intrinsics, and precompiling loses the pragmas that silence it.
function(_tautnn_quiet_precompiled_headers target scope)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    target_compile_options(${target} ${scope}
      "$<$<COMPILE_LANGUAGE:CXX>:-Wno-uninitialized;-Wno-maybe-uninitialized>")
  endif()
endfunction()

# tautnn_compile_once(TARGET) precompiles the headers for TARGET's sources, and gives it one more
# source with the CSV reader and the weight files. An edit then recompiles only the user's own code.
function(tautnn_compile_once target)
  set(source "${CMAKE_CURRENT_BINARY_DIR}/tautnn-once/${target}.cpp")
  file(CONFIGURE OUTPUT "${source}"
    CONTENT "#define TAUTNN_COMPILE_HERE\n#include <tautnn/compiled_once.hpp>\n")
  target_sources(${target} PRIVATE "${source}")
  set_source_files_properties("${source}" TARGET_DIRECTORY ${target} PROPERTIES
    SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
  target_precompile_headers(${target} PRIVATE
    "$<$<COMPILE_LANGUAGE:CXX>:<tautnn/compiled_once.hpp$<ANGLE-R>>")
  _tautnn_quiet_precompiled_headers(${target} PRIVATE)
endfunction()
