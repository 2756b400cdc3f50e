// Arduino finds a library by a header at its top, so a sketch includes this before any other of ours.
#pragma once

#if defined(__AVR__)
#error "tautnn needs the C++ standard library, which AVR boards lack."
#elif __cplusplus <= 201703L
#error "tautnn needs C++20. Arduino: put compiler.cpp.extra_flags=-std=gnu++20 in platform.local.txt, beside the core's platform.txt. PlatformIO: set build_flags = -std=gnu++20, and name the older -std in build_unflags."
#endif

#include "tautnn/core.hpp"
