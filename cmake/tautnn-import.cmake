# tautnn_import(TARGET FILE [NAME name] [OPTIONS option...])
#
# Imports the model in FILE before TARGET is built, and again when it or its external data
# changes. TARGET's sources can then include "name.hpp", which has the namespace `name`: by default,
# FILE's name up to its first dot. OPTIONS go to tautnn-import. With --c-api among them, TARGET
# also compiles the C interface, and its C sources can include "name.h".
#
# The importer is the first of: the program TAUTNN_IMPORTER; this build's own; one that is built for
# the host from tautnn's sources; the one installed with the package; one on the PATH.

include_guard(GLOBAL)
cmake_policy(VERSION 3.21) # For these functions alone, whatever the caller asks for.

set(TAUTNN_IMPORTER "" CACHE FILEPATH "A tautnn-import that runs on this machine")
set(TAUTNN_IMPORTER_CMAKE_ARGS "" CACHE STRING "CMake arguments for building tautnn-import for the host")

# Builds the importer as a project of its own, which the caller's toolchain and flags do not reach.
function(_tautnn_add_host_importer sources folder program)
  set(settings "")
  set(unset "")
  if(CMAKE_CROSSCOMPILING)
    set(unset --unset=CC --unset=CXX --unset=CMAKE_TOOLCHAIN_FILE)
  else()
    list(JOIN CMAKE_PREFIX_PATH "|" prefixes)
    set(settings "-DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}" "-DCMAKE_PREFIX_PATH=${prefixes}")
  endif()
  include(ExternalProject)
  ExternalProject_Add(tautnn_host_importer
    SOURCE_DIR "${sources}" PREFIX "${folder}" BINARY_DIR "${folder}/build" LIST_SEPARATOR "|"
    CONFIGURE_COMMAND "${CMAKE_COMMAND}" -E env --unset=CXXFLAGS --unset=LDFLAGS ${unset}
      "${CMAKE_COMMAND}" -S <SOURCE_DIR> -B <BINARY_DIR> -G "${CMAKE_GENERATOR}"
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}" -DCMAKE_BUILD_TYPE=Release
      "-DCMAKE_RUNTIME_OUTPUT_DIRECTORY_RELEASE=${folder}" -DTAUTNN_BUILD_IMPORTER=ON
      -DTAUTNN_BUILD_TESTS=OFF -DTAUTNN_BUILD_EXAMPLES=OFF ${settings} ${TAUTNN_IMPORTER_CMAKE_ARGS}
    BUILD_COMMAND "${CMAKE_COMMAND}" --build <BINARY_DIR> --config Release --target tautnn-import
    BUILD_ALWAYS ON BUILD_BYPRODUCTS "${program}" INSTALL_COMMAND "" EXCLUDE_FROM_ALL ON)
endfunction()

# Sets `result` to the importer's path, followed by the target that builds it, if one does.
function(_tautnn_find_importer result)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH sources)
  if(TAUTNN_IMPORTER)
    set(${result} "${TAUTNN_IMPORTER}" PARENT_SCOPE)
  elseif(TARGET tautnn-import AND NOT CMAKE_CROSSCOMPILING)
    set(${result} "$<TARGET_FILE:tautnn-import>" tautnn-import PARENT_SCOPE)
  elseif(EXISTS "${sources}/tools/importer/CMakeLists.txt")
    set(folder "${CMAKE_BINARY_DIR}/tautnn-host")
    set(program "${folder}/tautnn-import")
    if(CMAKE_HOST_WIN32)
      string(APPEND program .exe)
    endif()
    if(NOT TARGET tautnn_host_importer)
      _tautnn_add_host_importer("${sources}" "${folder}" "${program}")
    endif()
    set(${result} "${program}" tautnn_host_importer PARENT_SCOPE)
  else()
    get_property(installed GLOBAL PROPERTY TAUTNN_BIN_DIR)
    find_program(_tautnn_installed_importer tautnn-import
      HINTS "${installed}" NO_CMAKE_PATH NO_CMAKE_FIND_ROOT_PATH NO_CACHE)
    if(NOT _tautnn_installed_importer)
      message(FATAL_ERROR "tautnn_import() needs the program tautnn-import. Build and install tautnn "
                          "with -DTAUTNN_BUILD_IMPORTER=ON, or set TAUTNN_IMPORTER to its path.")
    endif()
    set(${result} "${_tautnn_installed_importer}" PARENT_SCOPE)
  endif()
endfunction()

function(tautnn_import target file)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "NAME" "OPTIONS")
  if(DEFINED arg_UNPARSED_ARGUMENTS OR NOT TARGET ${target})
    message(FATAL_ERROR "Usage, once TARGET exists: "
                        "tautnn_import(TARGET FILE [NAME name] [OPTIONS option...])")
  endif()
  cmake_path(ABSOLUTE_PATH file NORMALIZE)
  if(NOT DEFINED arg_NAME)
    cmake_path(GET file STEM stem)
    string(MAKE_C_IDENTIFIER "${stem}" arg_NAME)
  endif()
  set(step ${target}_import_${arg_NAME})
  if(TARGET ${step})
    message(FATAL_ERROR "${target} already imports a model as ${arg_NAME}. Give ${file} another NAME.")
  endif()

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${target}_imported")
  set(header "${folder}/${arg_NAME}.hpp")
  set(outputs "${header}" "${folder}/${arg_NAME}.safetensors")
  if(NOT "--class-only" IN_LIST arg_OPTIONS)
    list(APPEND outputs "${folder}/${arg_NAME}_weights.hpp")
  endif()

  set(c_source "")
  if("--c-api" IN_LIST arg_OPTIONS)
    set(c_source "${folder}/${arg_NAME}.cpp")
    list(APPEND outputs "${c_source}" "${folder}/${arg_NAME}.h")
  endif()

  _tautnn_find_importer(importer)
  list(GET importer 0 program)
  add_custom_command(OUTPUT ${outputs}
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${folder}"
    COMMAND "${program}" "${file}" -o "${header}" --name ${arg_NAME} --force
            --depfile "${header}.d" ${arg_OPTIONS}
    DEPENDS "${file}" ${importer} DEPFILE "${header}.d"
    COMMENT "Importing ${file}" VERBATIM)
  # A target of its own, because a command reaches only the targets of the folder that declares it.
  add_custom_target(${step} DEPENDS ${outputs})
  add_dependencies(${target} ${step})

  get_target_property(type ${target} TYPE)
  set(scope PUBLIC)
  set(source_scope PRIVATE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
    set(source_scope INTERFACE)
  endif()
  target_sources(${target} ${source_scope} ${c_source})
  target_include_directories(${target} ${scope} "$<BUILD_INTERFACE:${folder}>")
endfunction()
