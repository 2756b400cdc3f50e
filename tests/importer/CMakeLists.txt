# The models are those of tools/make_onnx_models.py, make_tflite_models.py and
# make_quantized_model.py. command_line.py needs Python, so .ci/run runs it.
enable_language(C)
add_library(c_caller OBJECT caller.c)
set_target_properties(c_caller PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_include_directories(c_caller PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/imported_models_imported")
add_dependencies(c_caller imported_headers)

tautnn_add_test(importer FIXTURES SOURCES classes.cpp headers.cpp integers.cpp text.cpp)
target_compile_definitions(test_importer PRIVATE
  IMPORTED_DIR="${CMAKE_CURRENT_BINARY_DIR}/imported_models_imported")

add_library(imported_models INTERFACE)
target_link_libraries(test_importer PRIVATE imported_models c_caller)

# A whole import compiles a program, so most models become a class alone.
set(whole cnn_script integers quantized)
set(for_c policy_dynamo tcn_script)
file(GLOB models CONFIGURE_DEPENDS models/*.onnx models/*.tflite)
list(FILTER models EXCLUDE REGEX "unsupported[.]tflite$")
foreach(model IN LISTS models)
  cmake_path(GET model STEM name)
  if(name IN_LIST whole)
    tautnn_import(imported_models "${model}")
  elseif(name STREQUAL bytes)
    tautnn_import(imported_models "${model}" OPTIONS --c-api --target cortex_m4)
  elseif(name IN_LIST for_c)
    tautnn_import(imported_models "${model}" OPTIONS --c-api)
  else()
    tautnn_import(imported_models "${model}" OPTIONS --class-only)
  endif()
  list(APPEND steps imported_models_import_${name})
endforeach()

# For .ci/tidy, which needs the headers but not the program.
add_custom_target(imported_headers)
add_dependencies(imported_headers ${steps})
