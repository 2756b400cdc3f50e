// Stops a build that is older than C++20.
#pragma once

// MSVC leaves __cplusplus at 1997 unless it is given /Zc:__cplusplus.
#if __cplusplus <= 201703L && (!defined(_MSVC_LANG) || _MSVC_LANG <= 201703L)
// A missing file ends the compilation. After #error, g++ and clang go on to hundreds more errors.
#include "tautnn needs C++20. Compile with -std=c++20, or with /std:c++20 in MSVC"
#endif
