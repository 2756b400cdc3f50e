// Finds the PTX that nvcc embeds in an object file.
#pragma once

#include <string_view>

namespace emulator {

/// `wrapper` is what nvcc's generated code passes to __cudaRegisterFatBinary.
std::string_view ptx_in(const void* wrapper);

}  // namespace emulator
