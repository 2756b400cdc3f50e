# Writes OUTPUT, a source file that holds the text of each CSV file in FOLDER.

file(GLOB files "${FOLDER}/*.csv")
set(source "#include \"support/embedded.hpp\"\n\nstd::string_view example::embedded(std::string_view name) {\n")
foreach(file IN LISTS files)
  cmake_path(GET file FILENAME name)
  file(READ "${file}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND source "  if (name == \"${name}\") {\n"
                       "    static const char text[] = {${bytes}};\n"
                       "    return {text, sizeof text};\n  }\n")
endforeach()
file(WRITE "${OUTPUT}" "${source}  return {};\n}\n")
