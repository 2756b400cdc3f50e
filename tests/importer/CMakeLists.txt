# The models are those of tools/make_onnx_models.py. command_line.py needs Python, so .ci/run runs it.
tautnn_add_test(importer SOURCES classes.cpp headers.cpp text.cpp ../testing/fixtures.cpp)
target_compile_definitions(test_importer PRIVATE
  IMPORTED_DIR="${CMAKE_CURRENT_BINARY_DIR}/imported_models_imported")

add_library(imported_models INTERFACE)
target_link_libraries(test_importer PRIVATE imported_models)

# A whole import compiles a program, so most models become a class alone.
set(whole policy_dynamo cnn_script tcn_script)
file(GLOB models CONFIGURE_DEPENDS models/*.onnx)
foreach(model IN LISTS models)
  cmake_path(GET model STEM name)
  if(name IN_LIST whole)
    tautnn_import(imported_models "${model}")
  else()
    tautnn_import(imported_models "${model}" OPTIONS --class-only)
  endif()
  list(APPEND steps imported_models_import_${name})
endforeach()

# For .ci/tidy, which needs the headers but not the program.
add_custom_target(imported_headers)
add_dependencies(imported_headers ${steps})
