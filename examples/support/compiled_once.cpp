// The CSV reader and the weight files, for all examples.
#define TAUTNN_COMPILE_HERE
#include <tautnn/compiled_once.hpp>
