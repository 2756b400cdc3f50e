// Brings back the macros that the latest hide.hpp put away. It is included many times.

#include "tautnn/support/macros/names.hpp"

TAUTNN_EACH_HIDDEN_MACRO(TAUTNN_POP_MACRO)
