# tautnn_add_variants(TARGET SOURCE...) compiles each source into TARGET once for each Variant of
# <tautnn/dispatch.hpp>. Elsewhere than on x86-64 with g++ or clang, that is `base` alone.
include(CheckCXXSourceCompiles)

function(tautnn_add_variants target)
  set(CMAKE_REQUIRED_QUIET ON)
  check_cxx_source_compiles("#if defined(__x86_64__) && defined(__GNUC__)\nint main() {}\n#else\n#error\n#endif"
    TAUTNN_HAS_X86_VARIANTS)
  # Of the copies of an inline function, a linker keeps the first. So the plainest variant leads.
  set(variants base)
  if(TAUTNN_HAS_X86_VARIANTS)
    list(APPEND variants avx2 avx512 avx512_vnni)
  endif()
  set(base "")
  set(avx2 -mavx2 -mfma)
  set(avx512 ${avx2} -mavx512f -mavx512cd -mavx512vl -mavx512bw -mavx512dq)
  set(avx512_vnni ${avx512} -mavx512vnni)

  foreach(variant IN LISTS variants)
    foreach(source IN LISTS ARGN)
      cmake_path(ABSOLUTE_PATH source)
      cmake_path(GET source STEM stem)
      string(MD5 unique "${source}")
      string(SUBSTRING ${unique} 0 8 unique)
      set(copy "${CMAKE_CURRENT_BINARY_DIR}/${target}-variants/${stem}-${unique}-${variant}.cpp")
      file(CONFIGURE OUTPUT "${copy}" @ONLY
        CONTENT "#define TAUTNN_VARIANT @variant@\n#include \"@source@\"  // NOLINT\n")
      target_sources(${target} PRIVATE "${copy}")
      set_source_files_properties("${copy}" TARGET_DIRECTORY ${target} PROPERTIES
        COMPILE_OPTIONS "${${variant}}" SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
    endforeach()
  endforeach()
endfunction()
