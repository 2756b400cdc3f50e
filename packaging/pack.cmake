# Writes core.hpp and what it includes to the current folder, as an Arduino library and as a
# PlatformIO package. The target firmware_packages runs this, with VERSION and DESCRIPTION.
cmake_minimum_required(VERSION 3.21)
set(here "${CMAKE_CURRENT_LIST_DIR}")
set(library "${CMAKE_CURRENT_BINARY_DIR}/tautnn")
file(REMOVE_RECURSE "${library}")

function(add_header name)
  if(NOT EXISTS "${library}/src/${name}")
    configure_file("${here}/../include/${name}" "${library}/src/${name}" COPYONLY)
    file(STRINGS "${library}/src/${name}" includes REGEX "^#include \"tautnn/")
    list(TRANSFORM includes REPLACE ".*\"(.*)\".*" "\\1")
    foreach(included IN LISTS includes)
      add_header("${included}")
    endforeach()
  endif()
endfunction()

add_header(tautnn/core.hpp)
file(COPY "${here}/tautnn.h" DESTINATION "${library}/src")
file(COPY "${here}/examples" "${here}/../LICENSE" DESTINATION "${library}")
foreach(manifest library.properties library.json)
  configure_file("${here}/${manifest}.in" "${library}/${manifest}" @ONLY)
endforeach()

file(ARCHIVE_CREATE OUTPUT tautnn-${VERSION}-arduino.zip PATHS tautnn FORMAT zip)
file(ARCHIVE_CREATE OUTPUT tautnn-${VERSION}-platformio.tar.gz PATHS tautnn FORMAT gnutar COMPRESSION GZip)
