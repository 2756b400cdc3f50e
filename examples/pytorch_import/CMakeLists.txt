add_executable(pytorch_import main.cpp)
target_link_libraries(pytorch_import PRIVATE tautnn::tautnn tautnn_native tautnn_warnings)

# exported/ holds what export.py wrote, so that this needs no Python.
add_test(NAME example_pytorch_import COMMAND pytorch_import ../data/iris.csv exported
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
